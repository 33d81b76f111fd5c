"""Step 2: the significant negative curvature minima, where parts meet."""

import numpy as np

from detector.boxes import Floats
from detector.silhouette.geometry import Indices, as_complex, shifted

_REACH = 3  # Contour points to either side.
_SIGNIFICANT = 0.13  # Radians.
_MOST = 28


def curvature(points: Floats) -> Floats:
    """The angle by which the contour turns around each point: negative where it is concave."""
    ring = as_complex(points)
    ahead = shifted(ring, _REACH) - ring
    turns: Floats = np.angle(ahead * shifted(ahead, -_REACH).conj())
    return turns


def negative_curvature_minima(turns: Floats) -> Indices:
    """The points at which `curvature` has a minimum too deep to be noise, deepest first."""
    around = np.concatenate([turns[-2:], turns, turns[:2]])
    before, after = np.minimum(around[:-4], around[1:-3]), np.minimum(around[3:-1], around[4:])
    minima: Indices = ((turns < np.minimum(before, -_SIGNIFICANT)) & (turns <= after)).nonzero()[0]
    return minima.take(np.argsort(turns[minima])[:_MOST])
