"""Room for a headline: the thirds of a picture that hold nobody, hardly any object and little detail."""

from collections.abc import Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.findings import Box, Findings, Third
from detector.pixels import filled

_SIDE = 96
_THIRDS: Mapping[Third, tuple[slice, slice]] = {
    "left": np.s_[:, : _SIDE // 3],
    "right": np.s_[:, -_SIDE // 3 :],
    "top": np.s_[: _SIDE // 3, :],
}
_SURFACES = {"dining table", "bed", "couch", "bench"}
_EDGE = 24
"""The difference of levels between neighbours that would disturb lettering."""
_BUSY = 0.21
"""The most for the share that edges and objects take of a third, plus twice that of its calmest half."""
_INTRUSION = 0.08
"""A hand or a foot may reach into a third: this share of the smaller of the third and the person."""


def empty_thirds(rgb: NDArray[np.uint8], found: Findings) -> tuple[Third, ...]:
    # The median removes grass, sand and ripples, on which lettering can still be read.
    small = cv2.medianBlur(cv2.resize(rgb, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), 3)
    busy = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(axis=2) > _EDGE
    scale = _SIDE / found.width, _SIDE / found.height
    for thing in found.objects:
        if thing.name not in _SURFACES:
            busy |= filled(_ring(thing.box), busy.shape, scale) > 0
    people = [filled(each.outline or _ring(each.box), busy.shape, scale) for each in found.people]
    return tuple(
        name
        for name, third in _THIRDS.items()
        if _is_calm(busy[third].mean(axis=int(name != "top")))
        and all(mask[third].sum() <= _INTRUSION * min(mask.sum(), mask.size / 3) for mask in people)
    )


def _is_calm(shares: NDArray[np.float64]) -> bool:
    """From the busy share of each line across a third."""
    halves = np.convolve(shares, np.full(_SIDE // 2, 2 / _SIDE), "valid")
    return bool(shares.mean() + 2 * halves.min() < _BUSY)


def _ring(box: Box) -> list[list[float]]:
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    return [[left, top, right, top, right, bottom, left, bottom]]
