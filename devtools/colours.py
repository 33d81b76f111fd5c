"""Measures of labelled skin and of a picture's hues, for training the colour step and for scoring it."""

from collections.abc import Sequence

import cv2
import numpy as np

from detector.colour.planes import working_planes
from devtools.pictures import Mask, Rgb


def skin_lightness(rgb: Rgb, skin: Mask) -> float:
    """The median CIE L* of the labelled skin."""
    return float(np.median(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)[skin][:, 0])) / 2.55


def quarter_recalls(lightness: Sequence[float], recalls: Sequence[float]) -> list[float]:
    """The mean recall of each quarter of the people, darkest first."""
    ordered = np.asarray(recalls)[np.argsort(lightness, kind="stable")]
    return [float(quarter.mean()) for quarter in np.array_split(ordered, 4)]


def _chroma(rgb: Rgb) -> np.ndarray:
    planes = working_planes(rgb)
    return (planes.red + 1j * planes.blue).ravel()


def is_neutral(rgb: Rgb) -> bool:
    return bool(np.quantile(np.abs(_chroma(rgb)), 0.999) < 4)


def has_one_hue(rgb: Rgb) -> bool:
    """Whether nine tenths of the picture's chroma lie within 20 degrees of one hue."""
    chroma = _chroma(rgb)
    near = np.abs(np.angle(chroma * chroma.sum().conjugate(), deg=True)) <= 20
    return bool(np.abs(chroma[near]).sum() >= 0.9 * np.abs(chroma).sum())
