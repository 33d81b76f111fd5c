"""From a mask to polygons."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats

_INSIDE = 0.42
"""Under a half, since a contour runs through the centres of the outermost cells, short of the border."""
_TOLERANCE = 0.45
"""How far a polygon may stray from the mask's border, in cells."""


def trace(mask: NDArray[np.float32] | NDArray[np.bool_], least: float = 0) -> list[Floats]:
    """A polygon for each piece, largest first, as columns and rows that are whole at a cell's centre.

    `mask` may hold probabilities. A piece under the share `least` of the largest is left out. A polygon
    cannot have a hole, so one is let in by a slit.
    """
    # On the mask's own grid, a contour would thin every limb.
    fine = cv2.resize(mask.astype(np.float32, copy=False), None, fx=2, fy=2) > _INSIDE
    contours, family = cv2.findContours(fine.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(each) for each in contours]
    smallest = max(4, least * max(areas, default=0))
    rings: dict[int, Floats] = {}
    for row in sorted(range(len(contours)), key=lambda row: -areas[row]):
        parent = int(family[0, row, 3])
        if areas[row] >= (smallest if parent < 0 else smallest / 4):
            ring = cv2.approxPolyDP(contours[row], 2 * _TOLERANCE, closed=True)[:, 0].astype(float)
            if parent < 0:
                rings[row] = ring
            elif parent in rings:
                rings[parent] = _slit(rings[parent], ring)
    return [ring / 2 - 0.25 for ring in rings.values() if len(ring) > 2]


def _slit(ring: Floats, hole: Floats) -> Floats:
    """One polygon that goes round both, joined where they are nearest."""
    gaps = np.square(ring[:, None] - hole).sum(axis=2)
    at, to = divmod(int(gaps.argmin()), len(hole))
    return np.vstack([ring[: at + 1], hole[to:], hole[: to + 1], ring[at:]])
