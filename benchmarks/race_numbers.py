"""Race numbers: the share that are read, and given to the person who wears them.

    python -m benchmarks.race_numbers DATA [--set dressed-train]

Each person of the set gets a bib on the chest, tilted by up to 15°, and stands in a line-up of three.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from detector import Detector
from devtools import datasets

_HEIGHT = 800


def with_bib(scene: datasets.Labelled, number: str, chance: random.Random) -> Image.Image:
    """Cut to 1:2 around the person. The bib is as wide as a fifth of a metre on someone of 1.7 m."""
    x, y, width, height = scene.noticeable[0]["bbox"]
    left, top = x + width / 2 - 0.275 * height, y - 0.05 * height
    image = Image.open(scene.path).convert("RGB").crop((left, top, left + 0.55 * height, top + 1.1 * height))
    image = image.resize((_HEIGHT // 2, _HEIGHT))
    bib = Image.new("RGBA", (344, 240), "white")
    ImageDraw.Draw(bib).text((172, 120), number, "black", ImageFont.load_default(130), "mm", stroke_width=3)
    bib = bib.rotate(chance.uniform(-15, 15), Image.Resampling.BICUBIC, expand=True).reduce(4)
    image.paste(bib, ((image.width - bib.width) // 2, round(0.33 * _HEIGHT) - bib.height // 2), bib)
    return image


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--set", default="dressed-test")
    options.add_argument("--most", type=int, default=150)
    arguments = options.parse_args()
    scenes = datasets.load(arguments.data / arguments.set)[: arguments.most]
    detector, chance, read, worn = Detector(text=True, threads=1), random.Random(0), 0, 0
    for start in range(0, len(scenes), 3):
        three = scenes[start : start + 3]
        numbers = [str(each) for each in chance.sample(range(10, 10_000), len(three))]
        found = detector.detect(
            np.hstack([with_bib(*each, chance) for each in zip(three, numbers, strict=True)])
        )
        for place, number in enumerate(numbers):
            texts = [each for each in found.texts if number in each.text.split()]
            boxes = [found.people[each.person - 1].box for each in texts if each.person]
            read += bool(texts)
            worn += any(
                (box.x + box.width / 2) // (_HEIGHT / 2) == place and box.height > 0.7 * _HEIGHT
                for box in boxes
            )
    print(
        f"{len(scenes)} numbers: {read / len(scenes):.1%} read, {worn / len(scenes):.1%} on the right person"
    )


if __name__ == "__main__":
    main()
