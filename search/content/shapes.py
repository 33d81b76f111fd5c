"""How far one outline is from many, by the Euclidean distance between their shape vectors."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.silhouette.vector import Polygons, mirrored_shape, shape_vectors
from search.arrays import Vector

_STEPS = 127
_CHUNK = 2048  # People at a time, whose widened numbers stay in the CPU's cache.


def pack(outlines: Sequence[Polygons]) -> Mapping[str, NDArray[Any]]:
    """A byte for each number of a vector, with the size of its steps and its squared length."""
    vectors = shape_vectors(outlines)
    usable = np.isfinite(vectors).all(axis=1)
    vectors[~usable] = 1
    steps = np.abs(vectors).max(axis=1) / _STEPS
    codes = np.rint(vectors / steps[:, None])
    squares = np.where(usable, np.square(codes).sum(axis=1) * steps**2, np.float32(np.inf))
    return {"codes": codes.astype(np.int8), "steps": steps, "squares": squares}


def distances(packed: Mapping[str, NDArray[Any]], example: Vector, mirror: bool) -> Vector:
    """For each packed person; infinite if their outline has no extent."""
    sides = np.stack([example, mirrored_shape(example)][: 1 + mirror]) * -2
    squares: Vector = np.empty(len(packed["codes"]), np.float32)
    for start in range(0, len(squares), _CHUNK):
        piece = slice(start, start + _CHUNK)
        wide = packed["codes"][piece].astype(np.float32)
        # Two products with a vector are twice as quick as one with a narrow matrix.
        squares[piece] = reduce(np.minimum, [wide @ side for side in sides])
    squares *= packed["steps"]
    squares += packed["squares"]
    squares += example @ example
    return np.sqrt(squares.clip(0, out=squares), out=squares)
