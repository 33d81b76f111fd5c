"""A person as the body network takes them."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Box

SHAPES = ((160, 256), (224, 224), (256, 160))
"""Width and height. A crop that follows its box's shape spends few pixels on the background."""
JOINT_STRIDE = 4
MASK_STRIDE = 2
MARK_STRIDE = 8
_MARGIN = 1.2


class Frame(NamedTuple):
    """Where a crop lies: a point of the picture is at `point * scale + shift` in the crop."""

    size: tuple[int, int]
    scale: float
    shift: Floats

    @classmethod
    def around(cls, box: Box) -> "Frame":
        extent = np.maximum(box[2:], 1) * _MARGIN
        fits = (np.array(SHAPES) / extent).min(axis=1)
        best = int(np.argmax(fits / np.sqrt(np.prod(SHAPES, axis=1))))
        centre = np.add(box[:2], np.divide(box[2:], 2))
        return cls(SHAPES[best], float(fits[best]), np.divide(SHAPES[best], 2) - centre * fits[best])

    @property
    def matrix(self) -> Floats:
        return np.column_stack([self.scale * np.eye(2), self.shift])

    def to_picture(self, points: Floats) -> Floats:
        return (points - self.shift) / self.scale

    def mark(self, box: Box) -> NDArray[np.float32]:
        """The share of each cell that the box covers. It tells the network which person is meant."""
        starts = (np.multiply(box[:2], self.scale) + self.shift) / MARK_STRIDE
        ends = starts + np.multiply(box[2:], self.scale / MARK_STRIDE)
        across, down = (
            np.diff(np.arange(side // MARK_STRIDE + 1).clip(start, end))
            for side, start, end in zip(self.size, starts, ends, strict=True)
        )
        return np.outer(down, across).astype(np.float32)


def warp(image: NDArray[np.uint8], matrix: Floats, size: tuple[int, int]) -> NDArray[np.uint8]:
    """Black outside the picture. Our coordinates count from a pixel's corner, OpenCV's from its centre."""
    linear, shift = matrix[:, :2], matrix[:, 2]
    scale = float(np.hypot(*linear[0]))
    if scale < 0.6:  # Only the part that shows is worth reducing.
        corners = (np.array([(0, 0), (size[0], 0), (0, size[1]), size]) - shift) @ np.linalg.inv(linear).T
        left, top = (corners.min(axis=0) - 4 / scale).clip(0, np.subtract(image.shape[1::-1], 1)).astype(int)
        right, bottom = (corners.max(axis=0) + 4 / scale).clip(min=1).astype(int)
        image, shift = image[top:bottom, left:right], shift + linear @ (left, top)
    while scale < 0.6 and min(image.shape[:2]) > 1:  # Sampling any sparser would alias.
        height, width = (side // 2 for side in image.shape[:2])
        halved = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        image, linear, scale = np.asarray(halved, np.uint8), linear * 2, scale * 2
    centred = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    return np.asarray(cv2.warpAffine(image, centred, size), np.uint8)
