"""Colour spaces that a file names by number (ITU-T H.273) instead of embedding a profile."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ADOBE_RGB = (-1, -1)
"""It has no code points of its own."""

_SRGB, _LINEAR, _PQ, _HLG = 1, 8, 16, 18
_WHITE = (0.3127, 0.3290)
_PRIMARIES = {
    _SRGB: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060)),
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
    ADOBE_RGB[0]: ((0.640, 0.330), (0.210, 0.710), (0.150, 0.060)),
}
_PAPER_WHITE = 203
"""Of an HDR picture, in cd/m² (ITU-R BT.2408)."""
_KNEE = 0.3
"""HDR light above this share of paper white is compressed to fit."""
_STEPS = 4095


def convert(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    primaries = primaries if primaries in _PRIMARIES else _SRGB
    if primaries == _SRGB and transfer not in (_LINEAR, _PQ, _HLG):
        return image
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(primaries)).astype(np.float32)
    light = _light(np.linspace(0, 1, 256), transfer).astype(np.float32)[np.asarray(image)] @ matrix.T
    if transfer in (_PQ, _HLG):
        excess = np.maximum(light - _KNEE, 0)
        light += excess / (1 + excess / (1 - _KNEE)) - excess
    steps = np.linspace(0, 1, _STEPS + 1)
    signal = np.where(steps <= 0.0031308, 12.92 * steps, 1.055 * steps ** (1 / 2.4) - 0.055)
    levels = (255 * signal + 0.5).astype(np.uint8)
    return Image.fromarray(levels[(light.clip(0, 1) * _STEPS + 0.5).astype(np.uint16)])


def _to_xyz(primaries: int) -> NDArray[np.float64]:
    *colours, white = (np.array([x / y, 1, (1 - x - y) / y]) for x, y in (*_PRIMARIES[primaries], _WHITE))
    columns = np.stack(colours, axis=1)
    return np.asarray(columns * np.linalg.solve(columns, white), np.float64)


def _light(signal: NDArray[np.float64], transfer: int) -> NDArray[np.float64]:
    """Linear light, where 1 is white."""
    if transfer == _LINEAR:
        return signal
    if transfer == ADOBE_RGB[1]:
        return signal ** (563 / 256)
    if transfer == _PQ:
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        return np.asarray(ratio ** (8192 / 1305) * 10_000 / _PAPER_WHITE)
    if transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2 * 1000 / _PAPER_WHITE
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
