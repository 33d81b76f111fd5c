"""The skin filter: colour first, then texture and surroundings, as in Ioffe and Forsyth's segment finder.

A lookup table gives each pixel the log-odds that its colour is skin. Only pixels that pass it go on to a
perceptron, which also sees how rough the neighbourhood is and how it stands out from what is around it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.colour.planes import Planes
from detector.findings import Skin
from detector.perceptron import Perceptron
from detector.pixels import local_mean

WEIGHTS = Path(__file__).with_name("skin.npz")
TABLE_SHAPE = (16, 64, 64)
"""Luma in steps of 16 and each chroma, from -64 to 64, in steps of 2."""
LEAST_ODDS = -2.5
"""A colour with lower log-odds is never skin."""
_SMALLEST_REGION = 0.0004
"""As a share of the picture. Smaller specks come and go with resizing and compression."""


@dataclass(frozen=True)
class SkinFilter:
    table: Floats
    perceptron: Perceptron

    def odds(self, planes: Planes) -> Floats:
        """The log-odds of skin at each pixel, smoothed so that regions hold together."""
        passed, features = pixel_features(planes, self.table)
        odds = np.full(planes.luma.shape, -5, np.float32)
        odds.ravel()[passed] = np.clip(self.perceptron(features), -5, 5)
        return np.asarray(cv2.GaussianBlur(odds, (3, 3), 0.5), np.float32)

    def mask(self, planes: Planes) -> NDArray[np.bool_]:
        return self.odds(planes) > 0


@cache
def shipped_filter() -> SkinFilter:
    with np.load(WEIGHTS) as arrays:
        return SkinFilter(arrays["table"].astype(np.float32), Perceptron.from_arrays(arrays))


def colour_cells(planes: Planes) -> NDArray[np.int32]:
    """Each pixel's index into the flattened table."""
    red, blue = (np.clip(chroma + 64, 0, 127).astype(np.int32) >> 1 for chroma in planes[1:])
    return np.asarray(planes.luma.astype(np.int32) >> 4 << 12 | red << 6 | blue, np.int32)


def pixel_features(planes: Planes, table: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The flat indices of the pixels whose colour may be skin, and a row of features for each."""
    odds = table.take(colour_cells(planes))
    passed = np.flatnonzero(odds > LEAST_ODDS)
    # Logarithms and ratios make texture and hue the same for dark and light skin, in sun and shade.
    lifted = planes.luma + np.float32(16)
    brightness, red, blue = np.log(lifted), planes.red / lifted, planes.blue / lifted
    roughness = np.abs(brightness - cv2.medianBlur(brightness, 3))
    shading = np.abs(brightness - local_mean(brightness, 5))
    likely = np.clip(odds, -2, 2)
    maps = [
        odds,
        brightness,
        red,
        blue,
        shading,
        *(local_mean(roughness, side) for side in (3, 9)),
        *(local_mean(shading, side) for side in (5, 21)),
        *(local_mean(likely, side) for side in (3, 9, 31)),
        *(local_mean(plane, side) for plane in (brightness, red, blue) for side in (5, 41)),
    ]
    return passed, np.stack([each.take(passed) for each in maps]).T


def skin_statistics(mask: NDArray[np.bool_]) -> Skin:
    """Specks count towards the share but are not regions."""
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    areas = np.bincount(labels[mask]) / mask.size
    regions = areas[areas >= _SMALLEST_REGION]
    return Skin(float(areas.sum()), len(regions), float(regions.max(initial=0)))
