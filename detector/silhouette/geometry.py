"""Points, polygons and closed rings, as small arrays."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats

Complexes = NDArray[np.complexfloating[Any, Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def as_complex(points: Floats) -> Complexes:
    """Points as x + iy. On arrays this small the number of calls sets the time, and these need fewer."""
    return np.ascontiguousarray(points, dtype=float).view(complex)[..., 0]


def as_points(numbers: Complexes) -> Floats:
    return numbers[..., None].view(float)


def shifted(ring: NDArray[Any], steps: int) -> NDArray[Any]:
    """What lies some steps further along a closed ring. `np.roll` takes ten times as long."""
    return np.concatenate([ring[steps:], ring[:steps]])


def cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def norm(vectors: Floats) -> Floats:
    lengths: Floats = np.hypot(vectors[..., 0], vectors[..., 1])
    return lengths


def direction(vectors: Floats) -> Floats:
    return vectors / (norm(vectors)[..., None] + 1e-9)


def signed_area(polygon: Floats) -> float:
    return float(cross(polygon, shifted(polygon, 1)).sum() / 2)


def fill(canvas: NDArray[np.uint8], polygon: Floats) -> None:
    cv2.fillPoly(canvas, [np.rint(polygon * 16).astype(np.int32)], (1,), shift=4)
