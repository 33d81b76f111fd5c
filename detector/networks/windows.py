"""Overlapping windows on a picture that the networks cannot take in whole: a panorama, or a crowd."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats
from detector.networks.detections import Detections

_WIDEST = 3
_TALLEST = 5
"""More than `_WIDEST`, because a tight crop of one standing person must stay whole."""
_MOST = 10
_EDGE = 0.02


class Window(NamedTuple):
    """Each field is an x and a y, in shares of the picture."""

    start: Floats
    end: Floats
    own_start: Floats | float = -math.inf
    own_end: Floats | float = math.inf
    """It reports the boxes centred between these two, so that the overlaps hold nobody twice."""

    def cut(self, image: Image.Image) -> Image.Image:
        """Rounded outwards, so that it is never empty."""
        (left, top), (right, bottom) = np.floor(self.start * image.size), np.ceil(self.end * image.size)
        return image.crop((left, top, right, bottom))

    def place(self, seen: Detections) -> Detections:
        """The window's own detections in shares of the whole picture."""
        boxes = seen.boxes * np.tile(self.end - self.start, 2) + (*self.start, 0, 0)
        return seen._replace(boxes=boxes, scores=seen.scores * self.owns(boxes))

    def owns(self, boxes: Floats) -> NDArray[np.bool_]:
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        return np.asarray(((self.own_start <= centres) & (centres < self.own_end)).all(axis=1))

    def holds(self, boxes: Floats) -> NDArray[np.bool_]:
        """Which boxes keep clear of its edges, other than those that are the picture's own."""
        edge = _EDGE * (self.end - self.start)
        start = np.where(self.start > 0, self.start + edge, -math.inf)
        end = np.where(self.end < 1, self.end - edge, math.inf)
        return np.asarray(((boxes[:, :2] >= start) & (boxes[:, :2] + boxes[:, 2:] <= end)).all(axis=1))


def windows(width: int, height: int) -> list[Window]:
    """Those of a panorama; none for a picture of ordinary shape.

    Each is about 2:1 and shares half of itself with the next, so whoever it owns is whole in it.
    """
    if width <= _WIDEST * height and height <= _TALLEST * width:
        return []
    count = min(_MOST, round(max(width, height) / min(width, height)) - 1)
    margin = 0.5 / (count + 1)
    return grid((count, 1) if width > height else (1, count), (margin, margin))


def grid(counts: tuple[int, int], margins: tuple[float, float]) -> list[Window]:
    """Columns and rows of equal windows, each reaching `margins` into what its neighbours own."""
    axes = []
    for count, margin in zip(counts, margins, strict=True):
        cuts = np.linspace(margin, 1 - margin, count + 1)
        borders = [-math.inf, *cuts[1:-1], math.inf]
        ends = [*(cuts[1:-1] + margin), 1]
        axes.append(list(zip(cuts[:-1] - margin, ends, borders[:-1], borders[1:], strict=True)))
    return [Window(*np.transpose(pair)) for pair in product(*axes)]
