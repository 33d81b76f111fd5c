"""Scales deep samples to eight bits. Pillow's own conversion clips them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def white_level(samples: NDArray[Any]) -> float:
    """The value that means white: given by the type for 16 bits, else the first usual one that fits."""
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        return 65535
    highest = float(np.max(samples, where=np.isfinite(samples), initial=0))
    if samples.dtype.kind in "bf" and highest < 2:  # Filters overshoot 1 a little.
        return 1
    return next((level for level in (255, 65535) if highest <= level), highest)


def eight_bits(samples: NDArray[Any], white: float) -> NDArray[np.uint8]:
    scaled = np.nan_to_num(samples.astype(np.float32) * np.float32(255 / white), copy=False)
    result: NDArray[np.uint8] = (scaled.clip(0, 255) + 0.5).astype(np.uint8)
    return result
