"""A picture as luma and chroma at one fixed size, so that its own size changes neither cost nor result."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.pixels import working_copy

WORKING_SIDE = 176


class Planes(NamedTuple):
    """Arrays of one shape. Luma runs from 0 to 255; both chromas are 0 for grey."""

    luma: NDArray[np.float32]
    red: NDArray[np.float32]
    blue: NDArray[np.float32]


def working_planes(rgb: NDArray[np.uint8]) -> Planes:
    small = working_copy(rgb, WORKING_SIDE)
    luma, red, blue = (p.astype(np.float32) for p in cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb)))
    return Planes(luma, red - np.float32(128), blue - np.float32(128))
