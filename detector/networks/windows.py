"""Both networks go blind on a very long picture, so a panorama is looked at in overlapping windows."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from detector.networks.rules import Sightings

_WIDEST = 3
_TALLEST = 5
"""More than `_WIDEST`, because a tight crop of one standing person must stay whole."""
_STEP = 1.5
"""From one window to the next, in short sides."""
_OVERLAP = 1 / 3
"""Of a step."""
_MOST = 8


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

    def place(self, seen: Sightings) -> Sightings:
        """The window's own sightings in shares of the whole picture."""
        boxes = seen.boxes.copy()
        boxes[:, self.axis :: 2] *= self.length
        boxes[:, self.axis] += self.start
        centres = boxes[:, self.axis] + boxes[:, self.axis + 2] / 2
        is_own = (self.own[0] <= centres) & (centres < self.own[1])
        return Sightings(boxes, seen.probabilities * is_own[:, None].astype(np.float32))


def windows(width: int, height: int) -> list[Window]:
    """None for a picture of ordinary shape."""
    if width <= _WIDEST * height and height <= _TALLEST * width:
        return []
    count = min(_MOST, math.ceil(max(width, height) / min(width, height) / _STEP - _OVERLAP))
    step = 1 / (count + _OVERLAP)
    borders = [-math.inf, *((number + _OVERLAP / 2) * step for number in range(1, count)), math.inf]
    return [
        Window(
            int(height > width), number * step, (1 + _OVERLAP) * step, (borders[number], borders[number + 1])
        )
        for number in range(count)
    ]
