"""Whether `outfit-like:` finds someone who is mirrored, resized, lit anew and pasted into another scene.

    python -m benchmarks.outfits DATA WORK [--copies 140]

The originals are the 701 people of dressed-train, and the copies are of those that the networks have not
learned from. WORK keeps the index, as for benchmarks.accuracy.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from devtools import datasets, masks
from devtools.cutouts import own_pixels
from devtools.figures import percent
from devtools.scans import scanned
from search import QueryError
from search.query.values import quote_always


def pasted(shape: masks.Shape, scene: Path, draw: np.random.Generator) -> Image.Image:
    light = draw.uniform(0.7, 1.25) * draw.uniform(0.92, 1.08, 3)
    pixels = (255 * light * (own_pixels(shape) / 255) ** draw.uniform(0.8, 1.25)).clip(0, 255)
    person = ImageOps.mirror(Image.fromarray(np.dstack([pixels, 255 * shape.mask]).astype(np.uint8)))
    picture = Image.open(scene).convert("RGB")
    person = ImageOps.contain(person, (picture.width, round(picture.height * draw.uniform(0.5, 0.9))))
    corner = draw.integers(np.subtract(picture.size, person.size) + 1)
    picture.paste(person, tuple(corner.tolist()), person)
    return picture


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--copies", type=int)
    given = parser.parse_args()
    folder, draw, found = given.data / "dressed-train", np.random.default_rng(0), []
    index = scanned(folder / "images", given.work / "dressed-train.index")
    unseen = {each.path for each in datasets.load(folder) if each.entry["id"] % 5 == 0}
    shapes = [shape for shape in masks.dressed(folder) if shape.picture in unseen][: given.copies]
    copy = given.work / "outfit.jpg"
    for shape, scene in zip(shapes, datasets.load(given.data / "empty-train"), strict=False):
        pasted(shape, scene.path, draw).save(copy, quality=90)
        try:
            first = index.search(f"outfit-like:{quote_always(str(copy))}")[:3].paths()
            found.append(shape.picture.name in {Path(each).name for each in first})
        except QueryError:  # Nobody was found in the copy.
            found.append(False)
    print(f"{percent(found):.1f}% of {len(found)} copies have their original in the top 3")
