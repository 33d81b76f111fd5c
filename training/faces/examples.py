"""Mosaics of training pictures at every scale and slant, with the maps that the network should give."""

from collections.abc import Sequence
from itertools import pairwise, product

import cv2
import numpy as np

from detector.boxes import Floats
from detector.faces import maps
from detector.networks.body.crops import warp
from devtools.pictures import Rgb
from training.augmenting import degraded, pixels_of, relit, turning
from training.faces.labels import Head, Marked

SIDE = 192
_CELLS = SIDE // maps.STRIDE
_GRID = (np.stack(np.mgrid[:_CELLS, :_CELLS][::-1], axis=2) + 0.5) * maps.STRIDE
_SMALLEST, _LARGEST = 7, 160
_MIRRORED = [0, 2, 1, 4, 3]
_UNLABELLED = 0.1
"""The weight of "no head here" in a picture of which only one person is labelled."""


class Mosaics:
    def __init__(self, pictures: Sequence[Marked]) -> None:
        self._heads = [(each, head) for each in pictures for head in each.heads]
        # Large heads can be shown at more scales, those of LSP are many and alike, and backs are rare.
        worth = [
            min(head.size[1], 60) * {0: 2.5, 1: 1}.get(head.is_face, 1 if each.is_complete else 0.4)
            for each, head in self._heads
        ]
        self._bounds = np.cumsum(worth) / np.sum(worth)
        self._complete = [each for each in pictures if each.is_complete]
        self._empty = [each.picture for each in self._complete if not each.picture.people]

    def __call__(self, rng: np.random.Generator) -> tuple[Rgb, Floats, Floats]:
        """Pixels, the target of each cell (NaN where none is known), and the cell's three weights."""
        pixels = np.zeros((SIDE, SIDE, 3), np.uint8)
        targets = np.full((_CELLS, _CELLS, maps.CHANNELS), np.nan, np.float32)
        weights = np.ones((_CELLS, _CELLS, 3), np.float32)
        targets[..., :2] = weights[..., 2] = 0
        across, down = (_cuts(count, rng) for count in [rng.choice([1, 2, 3], p=[0.2, 0.55, 0.25])] * 2)
        for (left, right), (top, bottom) in product(pairwise(across), pairwise(down)):
            cells = np.s_[top:bottom, left:right]
            size = (right - left) * maps.STRIDE, (bottom - top) * maps.STRIDE
            source, matrix = self._choose(size, rng)
            tile = relit(self._backed(warp(pixels_of(source.picture.path), matrix, size), rng), rng)
            pixels[top * maps.STRIDE :, left * maps.STRIDE :][: size[1], : size[0]] = tile
            _paint(source, matrix, targets[cells], weights[cells])
        return degraded(pixels, rng), targets, weights

    def _backed(self, tile: Rgb, rng: np.random.Generator) -> Rgb:
        """Most of the time, a picture without people shows where the tile's own has ended."""
        outside = cv2.inRange(tile, (0, 0, 0), (0, 0, 0))
        if rng.random() < 0.2 or cv2.countNonZero(outside) < 0.1 * outside.size:
            return tile
        backing = pixels_of(self._empty[rng.integers(len(self._empty))].path)
        top, left = (rng.random(2) * backing.shape[:2] / 2).astype(int)
        return cv2.copyTo(cv2.resize(backing[top:, left:][:SIDE, :SIDE], outside.shape[::-1]), outside, tile)

    def _choose(self, size: tuple[int, int], rng: np.random.Generator) -> tuple[Marked, Floats]:
        if rng.random() < 0.75:
            source, head = self._heads[min(np.searchsorted(self._bounds, rng.random()), len(self._heads) - 1)]
            largest = max(_SMALLEST + 1, min(_LARGEST, 1.1 * min(size), 3.5 * head.size[1]))
            scale = np.exp(rng.uniform(np.log(_SMALLEST), np.log(largest))) / head.size[1]
            anchor, place = head.centre, rng.uniform(0.05, 0.95, 2) * size
        else:
            source = self._complete[rng.integers(len(self._complete))]
            extent = source.picture.entry["width"], source.picture.entry["height"]
            scale = np.exp(rng.uniform(np.log(0.25), np.log(2.5)))
            anchor, place = rng.uniform(0.2, 0.8, 2) * extent, np.divide(size, 2)
        linear = turning(rng, (0.5, 0.38, 0.12)) * scale * np.exp(rng.normal(0, 0.05, 2))
        return source, np.column_stack([linear, place - linear @ anchor])


def _cuts(count: int, rng: np.random.Generator) -> list[int]:
    inner = (np.arange(1, count) + rng.uniform(-0.3, 0.3, count - 1)) * _CELLS / count
    return [0, *inner.astype(int).tolist(), _CELLS]


def _corners(box: Floats, matrix: Floats) -> tuple[Floats, Floats]:
    middle, reach = matrix[:, :2] @ (box[:2] + box[2:] / 2) + matrix[:, 2], abs(matrix[:, :2]) @ box[2:] / 2
    return middle - reach, middle + reach


def _paint(source: Marked, matrix: Floats, targets: Floats, weights: Floats) -> None:
    """The weights are those of face, of head, and of all that describes a head."""
    grid = _GRID[: targets.shape[0], : targets.shape[1]]
    size = np.array(targets.shape[1::-1]) * maps.STRIDE
    if not source.is_complete:
        weights[..., 0], weights[..., 1] = 0.5, _UNLABELLED
    for boxes, channels in (source.unknown, slice(2)), (source.turned_away, maps.HEAD):
        for box in boxes:
            corners = np.rint(np.divide(_corners(box, matrix), maps.STRIDE)).clip(0).astype(int)
            (left, top), (right, bottom) = corners
            weights[top : bottom + 1, left : right + 1, channels] *= right == 0 or bottom == 0
    for head in sorted(source.heads, key=lambda head: -head.size[1]):
        centre = matrix[:, :2] @ head.centre + matrix[:, 2]
        sides = np.sqrt(np.square(matrix[:, :2]) @ np.square(head.size))
        if (abs(centre - size / 2) > (size + sides) / 2).any():
            continue
        gaps = np.linalg.norm(grid - centre, axis=2)
        weights[(gaps < 0.3 * sides.max() + 5) & (weights[..., 2] == 0), int(head.is_face == 0) : 2] = 0
        if (abs(centre - size / 2) > size / 2).any() or not _SMALLEST - 1 < sides.max() < 1.3 * _LARGEST:
            continue
        middle = gaps <= max(gaps.min() + 0.7, 0.16 * sides.max())
        targets[middle] = _described(head, matrix, centre, sides, grid[middle])
        weights[middle] = np.array([not np.isnan(head.is_face), 1, 1]) / np.sqrt(middle.sum())


def _described(head: Head, matrix: Floats, centre: Floats, sides: Floats, cells: Floats) -> Floats:
    linear, unit = matrix[:, :2], sides[1]
    order = _MIRRORED if cv2.determinant(linear) < 0 else slice(None)
    rows = np.full((len(cells), maps.CHANNELS), np.nan)
    rows[:, :2] = head.is_face == 1, 1
    rows[:, maps.SIZE] = np.log(sides / maps.STRIDE)
    rows[:, maps.CENTRE] = (centre - cells) / unit
    points = head.points[order] @ linear.T + matrix[:, 2]
    rows[:, maps.PLACES] = ((points - cells[:, None]) / unit).reshape(len(cells), -1)
    rows[:, maps.VISIBLE] = head.visible[order]
    if abs(linear[0, 1]) < 0.2 * abs(linear[0, 0]):  # The box of a turned box is too wide.
        start, end = _corners(head.body, matrix)
        rows[:, maps.BODY] = np.log((np.concatenate([centre - start, end - centre]) / unit).clip(0.3, 12))
    return rows
