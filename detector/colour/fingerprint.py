"""A 64-bit perceptual hash from the picture's lowest spatial frequencies."""

import cv2
import numpy as np

from detector.colour.planes import Planes

_SIDE = 32
_FREQUENCIES = np.add.outer(np.arange(_SIDE) ** 2, np.arange(_SIDE) ** 2).ravel()
_LOWEST = np.argsort(_FREQUENCIES, kind="stable")[1:65]
_DEAD_ZONE = 1.0
"""Flat and symmetric pictures have many coefficients of zero, whose signs would be those of the noise."""


def fingerprint(planes: Planes) -> int:
    """One bit a cosine coefficient, set where it is above the median. Signed, as SQLite's integers are."""
    coefficients = cv2.dct(cv2.resize(planes.luma, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))
    lowest = coefficients.ravel()[_LOWEST]
    bits = lowest > np.sort(lowest)[31:33].mean() + _DEAD_ZONE
    return int.from_bytes(np.packbits(bits).tobytes(), signed=True)
