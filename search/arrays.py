"""Arrays with one place for each picture id, which is how a search holds its sets and scores."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ids = NDArray[np.int64]
Vector = NDArray[np.float32]
Scores = NDArray[np.float32]

NUMBER_BITS = 16
"""A key is a picture's id, shifted by so many bits, plus a person's number in it or 0."""

_Item = TypeVar("_Item", bound=np.generic)


def mask_of(ids: NDArray[np.integer[Any]], size: int) -> Mask:
    """Ids past `size` are left out: a scan added their pictures after this search began."""
    mask = np.zeros(size, bool)
    mask[ids if ids.max(initial=-1) < size else ids[ids < size]] = True
    return mask


def resized(array: NDArray[_Item], size: int, fill: float = 0) -> NDArray[_Item]:
    """The array cut or filled up to `size`; not a copy unless it had to grow."""
    if len(array) >= size:
        return array[:size]
    return np.concatenate([array, np.full(size - len(array), fill, array.dtype)])


def ids_from_text(joined: str | None) -> Ids:
    """What SQL's `group_concat` made of a column of ids."""
    return np.fromstring(joined, np.int64, sep=",") if joined else np.zeros(0, np.int64)
