"""Step 2: the significant negative curvature minima, where parts meet."""

import numpy as np

from detector.silhouette.contour import Floats, Indices, cross

_REACH = 3  # Contour points to either side.
_SIGNIFICANT = 0.13  # Radians.
_MOST = 28


def curvature(points: Floats) -> Floats:
    """The angle by which the contour turns around each point: negative where it is concave."""
    ahead = np.roll(points, -_REACH, axis=0) - points
    behind = np.roll(ahead, _REACH, axis=0)
    turns: Floats = np.arctan2(cross(behind, ahead), (behind * ahead).sum(axis=1))
    return turns


def negative_curvature_minima(turns: Floats) -> Indices:
    """The points at which `curvature` has a minimum too deep to be noise, deepest first."""
    around = turns[(np.arange(len(turns))[:, None] + np.arange(-2, 3)) % len(turns)]
    minima = np.flatnonzero((around.argmin(axis=1) == 2) & (turns < -_SIGNIFICANT))
    return minima[np.argsort(turns[minima])[:_MOST]]
