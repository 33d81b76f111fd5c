"""The colours of a person's clothes, above and below the waist."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.clothes import COLOUR_NAMES
from detector.findings import Colours, Person
from detector.networks.body.sight import BodySight
from detector.skeleton import SIDES

_TOP, _BOTTOM, _NEITHER = np.eye(3, 2, dtype=np.float32)
_LIMBS = (
    ("shoulder", "shoulder", (0,), _TOP),
    ("shoulder", "hip", (0.3, 0.6), _TOP),
    ("shoulder", "hip", (0.95,), _NEITHER),
    ("shoulder", "elbow", (0.5, 1), _TOP),
    ("elbow", "wrist", (0.5,), _TOP),
    ("elbow", "wrist", (1.1,), _NEITHER),
    ("hip", "knee", (0.2, 0.5, 0.8), _BOTTOM),
    ("knee", "ankle", (0.1, 0.5), _BOTTOM / 2),
    ("knee", "ankle", (1,), _NEITHER),
)
"""Places along each bone, and how much the pixels nearest to them count for the top and for the bottom."""
_BONES = (
    ("neck", "head_top", (0.2, 0.7), _NEITHER),
    *((f"{side}_{near}", f"{side}_{far}", at, part) for near, far, at, part in _LIMBS for side in SIDES),
)
_LEAST_CELLS = 24
_LEAST_SHARE = 0.3
_SALIENCE = np.array([1, 0.8, 1.1, 1, 1] + [1.5] * 7)
"""Shadows and highlights pale any cloth, so a hue names it before it covers most of it."""


def colour_shares(rgb: NDArray[np.uint8], person: Person, sight: BodySight) -> Floats:
    """Of the top and of the bottom, the share that has each of `COLOUR_NAMES`. Bare skin has none."""
    at = {name: np.array(joint[:2]) for name, joint in person.joints.items()}
    anchors = [
        (at[near] + share * (at[far] - at[near]), counts_for)
        for near, far, shares, counts_for in _BONES
        if near in at and far in at
        for share in shares
    ]
    cells = np.argwhere(sight.mask[::2, ::2]) * 2
    if not (anchors and len(cells)):
        return np.zeros((2, len(COLOUR_NAMES)), np.float32)
    places, counts_for = map(np.array, zip(*anchors, strict=True))
    points = sight.grid_to_picture(cells[:, ::-1].astype(float))
    weights = counts_for[(np.square(places).sum(axis=1) - 2 * points @ places.T).argmin(axis=1)].T
    x, y = points.astype(int).clip(0, (rgb.shape[1] - 1, rgb.shape[0] - 1)).T
    names, clothed = _names()[*(rgb[y, x] >> 3).T], weights * (sight.skin[*cells.T] < 0.5)
    counts = np.array([np.bincount(names, row, len(COLOUR_NAMES)) for row in clothed])
    # A sliver of cloth on a bare chest, or of a part that is out of view, says little.
    wholes = np.maximum(counts.sum(axis=1), 0.35 * weights.sum(axis=1)).clip(min=_LEAST_CELLS)
    return np.asarray(counts / wholes[:, None], np.float32)


def named(shares: Floats) -> Colours:
    scores = shares * _SALIENCE
    return Colours(*(COLOUR_NAMES[row.argmax()] if row.max() >= _LEAST_SHARE else None for row in scores))


@cache
def _names() -> NDArray[np.uint8]:
    """Each colour's place in `COLOUR_NAMES`, in steps of 8 of red, green and blue."""
    cube = (np.indices((32,) * 3, np.float32).reshape(3, 1, -1).transpose(1, 2, 0) + 0.5) / 32
    hue, saturation, value = cv2.cvtColor(np.ascontiguousarray(cube), cv2.COLOR_RGB2HSV)[0].T
    is_pale, is_warm = saturation < 0.16, (hue >= 12) & (hue < 45)
    is_reddish = (hue < 12) | (hue >= 335)
    rules = {
        "black": (value < 0.16) | ((value < 0.3) & (saturation * value < 0.11)),
        "white": (saturation < 0.2) & (value > 0.68),
        "grey": is_pale | (saturation * value < 0.07),
        "beige": (hue >= 12) & (hue < 65) & (saturation < 0.36) & (value > 0.55),
        "orange": is_warm & (hue < 38) & (saturation > 0.6) & (value > 0.72),
        "yellow": (hue >= 38) & (hue < 68) & (value > 0.55),
        "brown": is_warm | (is_reddish & (saturation < 0.45) & (value < 0.55)),
        "pink": (is_reddish & (saturation < 0.45)) | ((hue >= 305) & (hue < 342) & (value > 0.6)),
        "red": is_reddish,
        "green": hue < 175,
        "blue": hue < 255,
    }
    places = [COLOUR_NAMES.index(name) for name in rules]
    return (
        np.select([*rules.values()], places, COLOUR_NAMES.index("purple")).astype(np.uint8).reshape((32,) * 3)
    )
