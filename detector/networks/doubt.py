"""A second look, from closer, for a picture whose evidence lies near a threshold.

The two looks err in different ways, so the mean of their odds is surer than either.
"""

from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image, ImageOps

from detector.boxes import Floats
from detector.networks.windows import Window

_NEAR = 1.75
"""In log-odds. About one picture in eight lies so near."""
_LEAST_SIDE = 0.4
"""Of a square as large as the picture."""


def reconsidered(odds: float, thresholds: Iterable[float], second_look: Callable[[], float]) -> float:
    return (odds + second_look()) / 2 if any(abs(odds - each) < _NEAR for each in thresholds) else odds


def closer_view(image: Image.Image, box: Floats) -> Image.Image:
    """A box, given in shares of the picture, with its surroundings. A mirror makes even a large one new."""
    side = max(2 * (box[2:] * image.size).max(), _LEAST_SIDE * np.sqrt(image.width * image.height))
    extent = np.divide(side, image.size).clip(max=1)
    start = (box[:2] + (box[2:] - extent) / 2).clip(0, 1 - extent)
    return ImageOps.mirror(Window(start, start + extent).cut(image))
