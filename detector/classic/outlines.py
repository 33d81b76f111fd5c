"""Outlines, and what the dressed human model reads in them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.assembly.segments import Flags, Points, Segments
from detector.classic.figures import Figure
from detector.findings import Box
from detector.pixels import resize_mask, resize_to_side
from detector.silhouette import Reading, find_edges, read_shape
from detector.silhouette.contour import as_outline

_CUT_SIDE = 96
"""The size at which GrabCut works; its time grows faster than the area."""


@dataclass(frozen=True, eq=False)
class Outline:
    """A reading, with its polygon in the picture's pixels."""

    reading: Reading
    polygon: NDArray[np.float32]

    @property
    def box(self) -> Box:
        return Box(*map(float, cv2.boundingRect(self.polygon)))

    def depth(self, point: complex) -> float:
        """How far inside the outline the point lies; negative outside."""
        return cv2.pointPolygonTest(self.polygon, (float(point.real), float(point.imag)), measureDist=True)

    def frames(self, points: Points) -> Flags:
        """Which points lie within the outline's box."""
        x, y, width, height = self.box
        return (abs(points.real - x - width / 2) <= width / 2) & (
            abs(points.imag - y - height / 2) <= height / 2
        )


def read_figure(rgb: NDArray[np.uint8], figure: Figure) -> list[Outline]:
    """One outline for each person that the figure may hold.

    The model sees the whole picture's edges, since a part that the figure lacks may lie outside its window.
    """
    mask = np.zeros(rgb.shape[:2], bool)
    mask[figure.window] = figure.mask
    return [
        Outline(reading, np.array(as_outline(reading.outline)[0], np.float32).reshape(-1, 2))
        for reading in read_shape(mask, find_edges(rgb))
    ]


def cut_outline(rgb: NDArray[np.uint8], segments: Segments) -> Outline | None:
    """Segment a body out of a cluttered picture by GrabCut, starting from its rectangles."""
    x, y, width, height = box_around(segments, rgb.shape, margin=0.25)
    window = slice(int(y), int(y + height)), slice(int(x), int(x + width))
    crop = rgb[window]
    if not crop.size:
        return None
    small = resize_to_side(crop, _CUT_SIDE)
    local = segments.moved(1, -complex(x, y)).moved(max(small.shape[:2]) / max(crop.shape[:2]))
    rows, columns = np.indices(small.shape[:2])
    points = (columns + 1j * rows).astype(np.complex64).ravel()
    labels = np.full(len(points), cv2.GC_BGD, np.uint8)
    for longer, wider, label in (1.8, 2.5, cv2.GC_PR_BGD), (1.1, 1.1, cv2.GC_PR_FGD), (0.8, 0.3, cv2.GC_FGD):
        half = local.axis * np.float32(longer / 2)
        grown = Segments(local.middle - half, local.middle + half, local.width * np.float32(wider))
        labels[grown.hold(points).any(axis=0)] = label
    # Each side needs pixels for its five colour clusters.
    if not 5 <= (labels & 1).sum() <= len(labels) - 5:
        return None
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cut = cv2.grabCut(small, labels.reshape(rows.shape), (0, 0, 0, 0), *models, 1, cv2.GC_INIT_WITH_MASK)[0]
    mask = cv2.morphologyEx(np.asarray(cut, np.uint8) & 1, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0
    outlines = read_figure(rgb, Figure(window, resize_mask(mask, crop.shape)))
    return max(outlines, key=lambda outline: outline.depth(segments.middle[0]), default=None)


def box_around(segments: Segments, shape: tuple[int, ...], margin: float = 0) -> Box:
    """In whole pixels, within a picture of the given array shape. The margin is a share of each side."""
    corners = segments.corners().ravel()
    points = np.stack([corners.real, corners.imag], axis=1)
    room = margin * np.ptp(points, axis=0)
    low, high = np.rint([points.min(axis=0) - room, points.max(axis=0) + room]).clip(0, shape[1::-1])
    return Box(*low.tolist(), *(high - low).tolist())
