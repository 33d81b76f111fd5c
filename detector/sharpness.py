"""Sharpness, as how much a further blur would weaken the strongest edges (after Crete and others, 2007)."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.findings import Person
from detector.pixels import filled, working_copy

_SIDE = 400
"""Pictures are judged at this size, so that a larger file of one is neither sharper nor softer."""
_BLUR = 1.2
_CORNERS = np.s_[1:, 1:], np.s_[:-1, 1:], np.s_[1:, :-1], np.s_[:-1, :-1]
_NEIGHBOURS = [(_CORNERS[a], _CORNERS[b]) for a, b in ((0, 1), (0, 2), (0, 3), (1, 2))]


def sharpnesses(rgb: NDArray[np.uint8], people: Sequence[Person]) -> list[float]:
    """From 0 to 1, of the whole picture and then of each person."""
    grey = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
    grey = working_copy(grey, _SIDE) if max(grey.shape) > _SIDE else grey
    scale = len(grey) / len(rgb)
    values = [_sharpness(grey)]
    for person in people:
        left, top, width, height = (round(each * scale) for each in person.box)
        left, top = max(left, 0), max(top, 0)
        crop = grey[top : top + height, left : left + width]
        if min(crop.shape) < 8:
            values.append(values[0])
        else:
            mask = filled(person.outline, crop.shape, scale, (-left, -top)) if person.outline else None
            values.append(_sharpness(crop, mask))
    return values


def _sharpness(grey: NDArray[np.uint8], mask: NDArray[np.uint8] | None = None) -> float:
    """In the worst of four directions, since a shake blurs along only one."""
    plain = grey.astype(np.float32)
    planes, losses = (plain, cv2.GaussianBlur(plain, (7, 7), _BLUR)), []
    if min(grey.shape) < 2:
        return 1.0
    for a, b in _NEIGHBOURS:
        steps = (cv2.subtract(plane[a], plane[b]) for plane in planes)
        before, after = (
            cv2.norm(step * step, cv2.NORM_L2, None if mask is None else mask[a]) for step in steps
        )
        if before:
            losses.append(1 - (after / before) ** 0.5)
    return max(0.0, min(losses, default=1.0))
