"""The count in pictures tiled from 20 to 150 people, for benchmarks.accuracy."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from detector import Detector
from devtools import datasets
from devtools.datasets import Labelled
from devtools.figures import percent

PICTURES = 20


def tiled(people: Sequence[Labelled], pictures: int = PICTURES) -> Iterator[tuple[Image.Image, int]]:
    """Each with its count. A tile is cut 1:2 around one person, and is 120 to 400 pixels tall."""
    rng = np.random.default_rng(0)
    for count in np.linspace(20, 150, pictures).astype(int).tolist():
        width, columns = int(rng.integers(60, 200)), round(np.sqrt(count * rng.uniform(1.5, 4)))
        sheet = Image.new("RGB", (columns * width, -(-count // columns) * 2 * width), "grey")
        for place, row in enumerate(rng.permutation(len(people))[:count]):
            x, y, across, down = people[row].people[0]["bbox"]
            middle = np.array([x + across / 2, y + down / 2])
            reach = 0.53 * max(across, down / 2) * np.array([1, 2])
            with Image.open(people[row].path) as image:
                tile = image.crop((*middle - reach, *middle + reach))
            corner = place % columns * width, place // columns * 2 * width
            sheet.paste(tile.resize((width, 2 * width)), corner)
        yield sheet, count


def crowd_figures(data: Path, work: Path) -> dict[str, float]:
    detector, crowds = Detector(), tiled(datasets.load(data / "dressed-test"))
    ratios = [len(detector.detect(image).people) / count for image, count in crowds]
    return {"count within a tenth": percent(abs(ratio - 1) <= 0.1 for ratio in ratios)}
