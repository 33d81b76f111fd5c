"""The count in pictures tiled from 20 to 150 people, for benchmarks.accuracy."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from detector import Detector
from devtools import datasets
from devtools.datasets import Labelled
from devtools.figures import percent
from devtools.pictures import category_mask, read_rgb

PICTURES = 20


def tiled(people: Sequence[Labelled], pictures: int = PICTURES) -> Iterator[tuple[Image.Image, int]]:
    """Each with its count. People are up to 400 pixels tall, and cut out, or passers-by would count."""
    rng = np.random.default_rng(0)
    for count in np.linspace(20, 150, pictures).astype(int).tolist():
        width, columns = int(rng.integers(60, 200)), round(np.sqrt(count * rng.uniform(1.5, 4)))
        ground = tuple(rng.integers(90, 230, 3).tolist())
        sheet = Image.new("RGB", (columns * width, -(-count // columns) * 2 * width), ground)
        for place, row in enumerate(rng.permutation(len(people))[:count]):
            mask = category_mask(people[row]) * np.uint8(255)
            figure = Image.fromarray(np.dstack([read_rgb(people[row].path), mask]))
            tile = ImageOps.pad(figure.crop(figure.getbbox()), (width, round(1.9 * width)))
            sheet.paste(tile, (place % columns * width, place // columns * 2 * width), tile)
        yield sheet, count


def crowd_figures(data: Path, work: Path) -> dict[str, float]:
    detector, crowds = Detector(), tiled(datasets.load(data / "dressed-test"))
    ratios = [len(detector.detect(image).people) / count for image, count in crowds]
    return {"count within a tenth": percent(abs(ratio - 1) <= 0.1 for ratio in ratios)}
