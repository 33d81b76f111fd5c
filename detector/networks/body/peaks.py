"""From a joint's map to its likeliest places."""

import numpy as np

from detector.boxes import Floats

PEAKS = 3
_REACH = 3
"""A peak is the cells within this many of the best one."""
_STEPS = np.arange(-_REACH, _REACH + 1)


def find_peaks(maps: Floats) -> Floats:
    """For each map of probabilities, the column, row and mass of `PEAKS` peaks, the heaviest first."""
    count, height, width = maps.shape
    stride = width + 2 * _REACH
    left = np.zeros((count, height + 2 * _REACH, stride), np.float32)
    left[:, _REACH:-_REACH, _REACH:-_REACH] = maps + 1e-12  # So that no peak is found in the padding.
    flat, each = left.reshape(count, -1), np.arange(count)[:, None, None]
    window = _STEPS[:, None] * stride + _STEPS
    best, cells = np.empty((count, PEAKS), int), np.empty((count, PEAKS, *window.shape))
    for rank in range(PEAKS):
        best[:, rank] = flat.argmax(axis=1)
        around = best[:, rank, None, None] + window
        cells[:, rank] = flat[each, around]
        flat[each, around] = 0
    masses = cells.sum(axis=(2, 3))
    # Squaring keeps the flank of a neighbouring peak from pulling at this one.
    weights = np.square(cells / masses[..., None, None])
    weights /= weights.sum(axis=(2, 3), keepdims=True)
    rows, columns = np.divmod(best, stride)
    across, down = weights.sum(axis=2) @ _STEPS, weights.sum(axis=3) @ _STEPS
    peaks = np.stack([columns + across - _REACH, rows + down - _REACH, masses.clip(max=1)], axis=2)
    return peaks[each[:, 0], np.argsort(-masses, axis=1, kind="stable")]
