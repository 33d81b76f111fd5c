"""People in their own scenes and pasted into others, and their crops. Only their outlines are labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from devtools import datasets
from devtools.pictures import Rgb, annotation_mask, read_rgb

SCENES, COMPOSED = 600, 1200
_LEAST_AREA = 1500


class Figure(NamedTuple):
    """One person's crop, with other people painted grey, and their mask in it."""

    rgb: Rgb
    mask: np.ndarray


class Scene(NamedTuple):
    rgb: Rgb
    owners: np.ndarray
    """For each pixel, the row of its person among the figures, or -1."""


def taught(folder: Path) -> list[datasets.Labelled]:
    """A fifth is left out, for benchmarks and thresholds."""
    return [each for each in datasets.load(folder) if each.entry["id"] % 5]


def examples(data: Path) -> tuple[list[Figure], Iterator[Scene]]:
    figures: list[Figure] = []
    dressed = [_read(each, figures) for each in taught(data / "dressed-train")]
    whole = len(figures)
    assert whole == len(dressed), "Their garments are matched to them by their rows."
    masked = [
        each for each in taught(data / "scenes-train") if "masks" in each.entry["has"] and each.noticeable
    ]
    scenes = [_read(each, figures) for each in masked[:SCENES]]

    def shown() -> Iterator[Scene]:
        rng = np.random.default_rng(0)
        yield from scenes + dressed[::2]
        for _ in range(COMPOSED):
            rows = rng.integers(rng.choice([whole, whole, len(figures)], rng.choice([1, 2, 3, 3, 4])))
            yield _compose(scenes[rng.integers(len(scenes))], {row: figures[row] for row in rows}, rng)

    return figures, shown()


def _read(picture: datasets.Labelled, figures: list[Figure]) -> Scene:
    """Adds the picture's people to `figures`, unless they are small or mostly hidden."""
    rgb = read_rgb(picture.path)
    masks = [annotation_mask(picture, each) for each in picture.people if not each["iscrowd"]]
    owners, anyone = np.full(rgb.shape[:2], -1, np.int16), np.any(masks, axis=0)
    for mask in masks:
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        if mask.sum() > max(_LEAST_AREA, 0.25 * width * height):
            across, down = round(max(0.08 * width, (0.5 * height - width) / 2)), round(0.04 * height)
            place = np.s_[max(0, y - down) : y + height + down, max(0, x - across) : x + width + across]
            owners[mask] = len(figures)
            figures.append(Figure(np.where((anyone & ~mask)[place][..., None], 128, rgb[place]), mask[place]))
    return Scene(rgb, owners)


def _compose(scene: Scene, guests: dict[int, Figure], rng: np.random.Generator) -> Scene:
    """The guests stand side by side, each in a light of their own, with or without their backgrounds."""
    rgb, owners = scene.rgb[:, ::-1].copy(), scene.owners[:, ::-1].copy()
    tall, is_framed = rng.uniform(0.45, 1.2), rng.random() < 0.4
    for number, (row, (person, mask)) in enumerate(guests.items()):
        scale = min(np.divide(owners.shape, mask.shape) * (min(1, tall * rng.uniform(0.85, 1.15)), 0.6))
        width, height = size = [max(1, int(side * scale)) for side in mask.shape[::-1]]
        flip, light = slice(None, None, rng.choice([1, -1])), rng.uniform(0.7, 1.25) * rng.normal(1, 0.04, 3)
        person = cv2.transform(cv2.resize(person, size), np.diag(light))[:, flip]
        mask = cv2.resize(mask.astype(np.uint8), size)[:, flip] > 0
        centre = (number + rng.uniform(0.4, 0.6)) / len(guests) * owners.shape[1]
        left = int(np.clip(centre - width / 2, 0, owners.shape[1] - width))
        top = rng.integers(len(owners) - height + 1)
        place = np.s_[top : top + height, left : left + width]
        np.copyto(rgb[place], person, where=is_framed or mask[..., None])
        np.copyto(owners[place], np.where(mask, row, -1), where=is_framed or mask)
    hidden = [
        row for row in np.unique(scene.owners) if (owners == row).sum() < 0.6 * (scene.owners == row).sum()
    ]
    return Scene(rgb, np.where(np.isin(owners, hidden), -1, owners))
