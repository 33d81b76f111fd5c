"""A picture as each network takes it, before it joins a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.networks.shapes import GRID, PATCH


def picture_inputs(image: Image.Image, grid: int = GRID) -> dict[str, NDArray[Any]]:
    """Squashed, not cropped, so that nobody at the edge is cut off."""
    return {"pixels": np.asarray(image.resize((grid * PATCH,) * 2, Image.Resampling.BILINEAR))}
