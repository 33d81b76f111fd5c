"""Array helpers for the methods that work on pixels."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T", np.uint8, np.float32)


def resize_to_side(image: NDArray[T], side: int) -> NDArray[T]:
    """Reduce or enlarge a picture until its long side is `side`."""
    height, width = image.shape[:2]
    scale = side / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=method), image.dtype)


def working_copy(image: NDArray[T], side: int) -> NDArray[T]:
    """The picture with a long side of `side`; a panorama keeps the area that a 2:1 picture would have."""
    aspect = max(image.shape[:2]) / min(image.shape[:2])
    return resize_to_side(image, round(side * max(1, aspect / 2) ** 0.5))


def resize_mask(mask: NDArray[np.bool_], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Stretch a mask over a picture of the given array shape."""
    return np.asarray(cv2.resize(mask.astype(np.float32), (shape[1], shape[0])) >= 0.5)


def local_mean(plane: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    return np.asarray(cv2.blur(plane, (side, side)), np.float32)


def filled(
    outline: Sequence[Sequence[float]], shape: tuple[int, ...], scale: ArrayLike = 1, shift: ArrayLike = 0
) -> NDArray[np.uint8]:
    """A mask with 1 inside the polygons, once they are scaled and then shifted."""
    rings = [
        np.rint((np.reshape(ring, (-1, 2)) * scale + shift - 0.5) * 8).astype(np.int32) for ring in outline
    ]
    return np.asarray(cv2.fillPoly(np.zeros(shape, np.uint8), rings, 1, shift=3), np.uint8)
