"""Room for a headline: the thirds of a picture that hold no person or object and little detail."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import areas, intersections
from detector.findings import Findings, Third

_THIRDS: Mapping[Third, tuple[float, float, float, float]] = {
    "left": (0, 0, 1 / 3, 1),
    "right": (2 / 3, 0, 1 / 3, 1),
    "top": (0, 0, 1, 1 / 3),
}
_SIDE = 96
_EDGE = 24
"""The difference of grey levels between neighbours that would disturb lettering."""
_BUSY = 0.06
"""The share of edge pixels from which a third has too much detail. A horizon stays below it."""
_INTRUSION = 0.05
"""A box may reach into a third by this share of the smaller of the two, since boxes are loose."""


def empty_thirds(rgb: NDArray[np.uint8], found: Findings) -> tuple[Third, ...]:
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _EDGE
    listed = [each.box for each in found.people] + [each.box for each in found.objects]
    boxes = np.array(listed, np.float64).reshape(-1, 4) / ((found.width, found.height) * 2)
    thirds = np.array(list(_THIRDS.values()))
    taken = (intersections(thirds, boxes) > _INTRUSION * np.minimum(areas(boxes), 1 / 3)).any(axis=1)
    calm = [edges[y : y + h, x : x + w].mean() < _BUSY for x, y, w, h in np.rint(thirds * _SIDE).astype(int)]
    return tuple(name for name, is_free in zip(_THIRDS, ~taken & np.array(calm), strict=True) if is_free)
