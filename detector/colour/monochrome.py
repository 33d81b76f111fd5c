"""Telling monochrome and toned pictures from colour ones.

In a toned print, chroma is a smooth function of luma: the tone curve. Age adds stains, which change slowly
across the picture, and JPEG adds weak noise. A colour picture, even of one hue, has things in it that leave
the curve, and they have edges.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from detector.boxes import Floats
from detector.colour.planes import Planes
from detector.perceptron import Perceptron
from detector.pixels import local_mean

WEIGHTS = Path(__file__).with_name("monochrome.npz")
_KNOTS = 7
_BASIS = np.maximum(0, 1 - np.abs(np.linspace(0, _KNOTS - 1, 256)[:, None] - np.arange(_KNOTS)))
_STEPS = np.diff(np.eye(_KNOTS), axis=0)
_QUANTILES = np.array([0.5, 0.9, 0.99, 0.999])
_NO_COLOUR = 2.5
"""Chroma that rounding alone can produce."""


def is_monochrome(planes: Planes) -> bool:
    if max(np.abs(planes.red).max(), np.abs(planes.blue).max()) < _NO_COLOUR:
        return True
    return bool(_shipped()(tone_features(planes)[None])[0] > 0)


def tone_features(planes: Planes) -> Floats:
    """How far the picture strays from its own tone curve, and what that curve looks like."""
    size = [(side + 1) // 2 for side in planes.luma.shape[::-1]]
    luma, red, blue = (np.asarray(cv2.resize(p, size, interpolation=cv2.INTER_AREA)) for p in planes)
    levels = luma.astype(np.uint8)
    counts = np.bincount(levels.ravel(), minlength=256)
    curve = _tone_curve(levels, counts, red, blue)
    off_red, off_blue = red - curve[0].take(levels), blue - curve[1].take(levels)
    sharp = cv2.magnitude(off_red - local_mean(off_red, 9), off_blue - local_mean(off_blue, 9))
    tones = _quantiles(luma, np.array([0.01, 0.1, 0.5, 0.9, 0.99]))
    tints = curve[:, tones.astype(np.intp)]
    strays = [_quantiles(stray, _QUANTILES) for stray in (cv2.magnitude(off_red, off_blue), sharp)]
    spreads = np.concatenate([*strays, _quantiles(cv2.magnitude(red, blue), _QUANTILES)])
    return np.concatenate(
        [np.log(spreads + 0.3), tones / 255, np.arcsinh(tints.ravel() / 8)], dtype=np.float32
    )


def _tone_curve(levels: np.ndarray, counts: np.ndarray, *chromas: np.ndarray) -> Floats:
    """Each chroma at each of the 256 levels: a least-squares polyline, level where no pixel holds it."""
    sums = np.stack([np.bincount(levels.ravel(), chroma.ravel(), 256) for chroma in chromas], axis=1)
    normal = (_BASIS.T * counts) @ _BASIS + 1e-4 * levels.size * _STEPS.T @ _STEPS
    return np.asarray((_BASIS @ np.linalg.solve(normal, _BASIS.T @ sums)).T, np.float32)


def _quantiles(plane: np.ndarray, shares: np.ndarray) -> Floats:
    return np.asarray(np.sort(plane, axis=None)[(shares * plane.size).astype(np.intp)], np.float32)


@cache
def _shipped() -> Perceptron:
    return Perceptron.load(WEIGHTS)
