"""A picture as DETR takes it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.networks.shapes import DETR_STRIDE, DETR_WIDTH

CELLS = 140
"""DETR sees about this many 32-pixel cells whatever the picture's shape, so each costs the same."""


def box_inputs(image: Image.Image, cells: int = CELLS) -> dict[str, NDArray[Any]]:
    elongation = max(image.size) / min(image.size)
    short = max(1, round(math.sqrt(cells / elongation)))
    long = max(short, round(cells / short))
    columns, rows = (long, short) if image.width >= image.height else (short, long)
    pixels = image.resize((columns * DETR_STRIDE, rows * DETR_STRIDE), Image.Resampling.BILINEAR)
    return {"pixels": np.asarray(pixels), "positions": position_code(rows, columns)}


def position_code(rows: int, columns: int) -> NDArray[np.float32]:
    """DETR's sines and cosines of each cell's row and column; shape (rows × columns, 256)."""
    half = DETR_WIDTH // 2
    periods = 10_000 ** (np.arange(0, half, 2) / half)

    def waves(length: int) -> NDArray[np.float64]:
        angles = np.arange(1, length + 1)[:, None] * (2 * math.pi / length) / periods
        return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(length, half)

    code = np.hstack([np.repeat(waves(rows), columns, axis=0), np.tile(waves(columns), (rows, 1))])
    return code.astype(np.float32)
