"""Both networks go blind on a very long picture, so a panorama is looked at in overlapping windows."""

import math
from itertools import pairwise
from typing import NamedTuple

from PIL import Image

from detector.networks.detections import Detections

_WIDEST = 3
_TALLEST = 5
"""More than `_WIDEST`, because a tight crop of one standing person must stay whole."""
_MOST = 10


class Window(NamedTuple):
    """A stretch of a picture's long side, in shares of it."""

    axis: int
    start: float
    length: float
    own: tuple[float, float]
    """It reports the boxes centred in here, so that the overlaps hold nobody twice."""

    def cut(self, image: Image.Image) -> Image.Image:
        corners = [0, 0, *image.size]
        side = image.size[self.axis]
        corners[self.axis :: 2] = round(self.start * side), round((self.start + self.length) * side)
        return image.crop((corners[0], corners[1], corners[2], corners[3]))

    def place(self, seen: Detections) -> Detections:
        """The window's own detections in shares of the whole picture."""
        boxes = seen.boxes.copy()
        boxes[:, self.axis :: 2] *= self.length
        boxes[:, self.axis] += self.start
        centres = boxes[:, self.axis] + boxes[:, self.axis + 2] / 2
        is_own = (self.own[0] <= centres) & (centres < self.own[1])
        return seen._replace(boxes=boxes, scores=seen.scores * is_own)


def windows(width: int, height: int) -> list[Window]:
    """Empty for a picture of ordinary shape.

    Each is about 2:1 and shares half of itself with the next, so whoever it owns is whole in it.
    """
    if width <= _WIDEST * height and height <= _TALLEST * width:
        return []
    count = min(_MOST, round(max(width, height) / min(width, height)) - 1)
    step = 1 / (count + 1)
    borders = [-math.inf, *((number + 0.5) * step for number in range(1, count)), math.inf]
    axis = int(height > width)
    return [Window(axis, number * step, 2 * step, own) for number, own in enumerate(pairwise(borders))]
