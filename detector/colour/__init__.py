"""What a picture's colours alone can tell: skin statistics, monochrome, a fingerprint."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from detector.colour.fingerprint import fingerprint
from detector.colour.monochrome import is_monochrome
from detector.colour.planes import working_planes
from detector.colour.skin import shipped_filter, skin_statistics
from detector.findings import Skin


@dataclass(frozen=True)
class Colour:
    """`skin` and `skin_mask` are None for a monochrome or toned picture."""

    monochrome: bool
    skin: Skin | None
    fingerprint: int
    skin_mask: NDArray[np.bool_] | None = field(compare=False, repr=False)
    """Covers the whole picture at the working size, whatever size the picture has."""


def read_colour(rgb: NDArray[np.uint8]) -> Colour:
    """Read an sRGB picture of shape (height, width, 3)."""
    planes = working_planes(rgb)
    if is_monochrome(planes):
        return Colour(True, None, fingerprint(planes), None)
    mask = shipped_filter().mask(planes)
    return Colour(False, skin_statistics(mask), fingerprint(planes), mask)
