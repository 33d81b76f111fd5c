"""Segmentation: the closed contours of whatever stands out from a plain background."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.pixels import resize_mask, working_copy

Mask = NDArray[np.bool_]
_SIDE = 256
_PLAIN_BORDER = 0.6
"""The share of the border that must fit one smooth background."""
_TOLERANCE = 7
"""In levels of the channel that differs most; above what JPEG leaves on a flat colour."""
_MOST_FIGURES = 6
_LEAST_AREA = 0.003
_MARGIN = 0.06


@dataclass(frozen=True)
class Figure:
    """A window on the picture, and the figure's pixels within it."""

    window: tuple[slice, slice]
    mask: Mask


def find_figures(rgb: NDArray[np.uint8]) -> list[Figure]:
    """The largest figures, largest first; none if the background is not plain."""
    distance = _distance_from_background(working_copy(rgb, _SIDE).astype(np.float32))
    if distance is None:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(_foreground(distance).view(np.uint8))
    figures = []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:_MOST_FIGURES]:
        width, height, area = stats[label, 2:]
        if area > 0.9 * width * height and area > 0.3 * labels.size:
            return []  # A photograph in a mount, not a figure.
        if area >= max(_LEAST_AREA * labels.size, 0.1 * stats[1:, cv2.CC_STAT_AREA].max()):
            figures.append(_framed(resize_mask(labels == label, rgb.shape)))
    return [figure for figure in figures if figure.mask.any()]


def _distance_from_background(picture: NDArray[np.float32]) -> NDArray[np.float32] | None:
    """The background is a plane of colour through the border, so that a backdrop may be lit unevenly."""
    border = np.ones(picture.shape[:2], bool)
    border[2:-2, 2:-2] = False
    colours, places = picture[border], np.c_[np.argwhere(border), np.ones(border.sum())]
    errors = np.abs(colours - np.median(colours, axis=0)).max(axis=1)
    for tolerance in (3 * _TOLERANCE, _TOLERANCE):
        near = errors <= tolerance
        plane = np.linalg.lstsq(places[near], colours[near])[0].astype(np.float32)
        errors = np.abs(colours - places @ plane).max(axis=1)
    if np.mean(errors <= _TOLERANCE) < _PLAIN_BORDER:
        return None
    rows, columns = (np.arange(size, dtype=np.float32) for size in picture.shape[:2])
    channels = (
        np.abs(picture[..., channel] - (rows[:, None] * down + columns * across + level))
        for channel, (down, across, level) in enumerate(plane.T)
    )
    return np.asarray(np.maximum.reduce(list(channels)))


def _foreground(distance: NDArray[np.float32]) -> Mask:
    # Next to a strong edge, blur and ringing reach past the tolerance.
    halo = 0.2 * cv2.dilate(distance, np.ones((5, 5), np.uint8))
    mask = cv2.medianBlur((distance > np.maximum(_TOLERANCE, halo)).view(np.uint8), 3)
    # A hole is background only if it is as flat as the background; otherwise it is pale clothing.
    _, holes = cv2.connectedComponents(1 - mask, connectivity=4)
    flat = np.bincount(holes.ravel(), (distance < _TOLERANCE / 2).ravel())
    background = flat > np.maximum(0.4 * np.bincount(holes.ravel()), 12)
    background[0] = False
    return np.asarray(~background[holes])


def _framed(mask: Mask) -> Figure:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    size = max(width, height)

    def widened(start: int, extent: int) -> slice:
        # A thin figure still gets room at its sides, for the edges of its segments.
        margin = round(max(_MARGIN * size, (size / 2 - extent) / 2))
        return slice(max(0, start - margin), start + extent + margin)

    window = widened(y, height), widened(x, width)
    return Figure(window, mask[window])
