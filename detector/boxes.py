"""Geometry on arrays of boxes, a row being x, y, width, height."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def areas(boxes: Floats) -> Floats:
    return boxes[:, 2] * boxes[:, 3]


def intersections(a: Floats, b: Floats) -> Floats:
    """The area that each box of `a` shares with each of `b`."""
    starts = np.maximum(a[:, None, :2], b[None, :, :2])
    ends = np.minimum((a[:, :2] + a[:, 2:])[:, None], (b[:, :2] + b[:, 2:])[None])
    shared: Floats = (ends - starts).clip(min=0).prod(axis=2)
    return shared


def overlaps(a: Floats, b: Floats) -> Floats:
    """Intersection over union of each box of `a` with each of `b`."""
    shared = intersections(a, b)
    return np.asarray(shared / (areas(a)[:, None] + areas(b)[None] - shared).clip(min=1e-12))


def suppress(boxes: Floats, scores: Floats, limit: float) -> list[int]:
    """The rows that no better, kept box overlaps by more than `limit`, best first."""
    close = overlaps(boxes, boxes) > limit
    kept: list[int] = []
    for row in np.argsort(-scores, kind="stable").tolist():
        if not close[row, kept].any():
            kept.append(row)
    return kept
