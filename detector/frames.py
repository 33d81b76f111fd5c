"""Whether two thumbnails are frames of one shot: the same view, but for a shift, a zoom or a blur."""

import cv2
import numpy as np
from numpy.typing import NDArray

_AREA = 72 * 54
_ZOOMS = 1.06 ** np.array([0, 1, 2, 3, 4])
_MARGIN = 0.16
"""Of each side: how far the view may shift."""

Sketch = NDArray[np.float32]


def sketch(thumbnail: bytes) -> Sketch | None:
    """Its middling detail. Blur takes the fine away, and the coarse is shared by all pictures of a kind."""
    grey = cv2.imdecode(np.frombuffer(thumbnail or b"-", np.uint8), cv2.IMREAD_REDUCED_GRAYSCALE_2)
    if grey is None or min(grey.shape) < 8:
        return None
    scale = (_AREA / grey.size) ** 0.5
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = cv2.GaussianBlur(small, (0, 0), 1) - cv2.GaussianBlur(small, (0, 0), 4)
    # The root keeps one strong edge, such as a horizon, from deciding alone.
    return np.asarray(np.sign(detail) * np.sqrt(np.abs(detail)), np.float32) if detail.std() > 0.5 else None


def correlation(one: Sketch | None, other: Sketch | None) -> float:
    """Of the middle of either with the part of the other that fits it best; at most 1."""
    if one is None or other is None:
        return 0
    best = 0.0
    for closer, wider in ((one, other), (other, one)):
        down, across = (round(side * _MARGIN) for side in closer.shape)
        middle = closer[down : closer.shape[0] - down, across : closer.shape[1] - across]
        for zoom in _ZOOMS:
            part = cv2.resize(middle, None, fx=1 / zoom, fy=1 / zoom)
            if part.shape[0] <= wider.shape[0] and part.shape[1] <= wider.shape[1] and part.std() > 0.1:
                best = max(best, float(cv2.matchTemplate(wider, part, cv2.TM_CCOEFF_NORMED).max()))
    return best
