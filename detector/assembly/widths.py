"""The widths of segments, measured on a person's mask."""

import cv2
import numpy as np

from detector.assembly.segments import Flags, Floats, Indices, Points, Segments, sample

_WIDEST = np.array([1.0, 0.6, 0.3, 0.3, 0.25, 0.25, 0.42, 0.42, 0.32, 0.32], np.float32)
"""For each label, in torso lengths. A limb in front of the body has the body's width on the mask."""
_NARROWEST = 0.3
"""As a share of the widest."""
_ALONG, _ACROSS = np.repeat([0.3, 0.5, 0.7], 3), np.tile([-0.2, 0, 0.2], 3)


def widths_on_mask(mask: Flags, start: Points, end: Points, labels: Indices, torso_length: float) -> Floats:
    """Twice the depth of each axis inside the mask. Everything is in the mask's pixels."""
    framed = cv2.copyMakeBorder(mask.astype(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = np.asarray(cv2.distanceTransform(framed, cv2.DIST_L2, 3), np.float32)
    widest = _WIDEST[labels] * np.float32(torso_length)
    depths = sample(depth, Segments(start, end, widest).points(_ALONG, _ACROSS) + np.complex64(1 + 1j))
    median = np.sort(depths.reshape(-1, 3, 3).max(axis=2))[:, 1]
    return np.asarray(np.minimum(np.maximum(2 * median, _NARROWEST * widest), widest))
