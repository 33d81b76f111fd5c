"""Whether a file that was written over still shows the same picture."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 48
_LEAST_CORRELATION = 0.8
_NOISE = 0.5  # In levels of grey.


def turn_between(old: Image.Image, new: Image.Image) -> int | None:
    """The clockwise degrees that turn the old picture into the new, or None if it is another or was cropped.

    Size, compression, brightness and colour may differ.
    """
    before, after = _detail(old), _detail(new)
    scores = {}
    for quarters in range(4):
        width, height = old.size[:: -1 if quarters % 2 else 1]
        if abs(width * new.height / (height * new.width) - 1) < 0.02:
            scores[90 * quarters] = float(np.vdot(np.rot90(before, -quarters), after))
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= _LEAST_CORRELATION else None


def _detail(image: Image.Image) -> NDArray[np.float32]:
    """Without the broad shading that different pictures share, and at unit length unless it is blank."""
    grey = np.asarray(image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BOX))
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 2)
    return np.asarray(detail / max(float(np.linalg.norm(detail)), _NOISE * _SIDE), np.float32)
