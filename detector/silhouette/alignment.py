"""Context reasoning, third step: aligning a predicted part's outline to the picture's edges."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.silhouette.contour import Contour
from detector.silhouette.geometry import Complexes, Indices, Mask, as_complex, as_points, fill
from detector.silhouette.prediction import Predicted

_ORIENTATIONS = 8
_TOLERANCE = 0.014  # Of the contour's unit.
_SURROUNDINGS = 1.4  # Likewise.
_LARGEST_UNIT = 110  # Pixels.
_OUTSIDE = 0.6  # The share of an outline that must lie outside the shape.
_STUMP = 2  # Contour points to either side of where a part joins on,
_BARE = 0.8  # and the share of them that must lie along no edge.
_GAP = 0.14  # Between a part and the shape, in the contour's units.
_PULL = 0.2  # How much a barer stump counts against more edges on the outline.

# Outlines as complex numbers, along the real axis from 0 to 1 and 1 wide. Neither is closed at its joint.
_ARC = np.linspace(-0.75, 0.75, 24) * np.pi
_OVAL = 0.42 + 0.58 * np.cos(_ARC) + 0.48j * np.sin(_ARC)
_BAR = np.concatenate([np.linspace(0, 1, 12) - 0.5j, np.linspace(1, 0, 12) + 0.5j])


def find_edges(rgb: NDArray[np.uint8]) -> Mask:
    """The kind of edge map that the thresholds of alignment were set on."""
    edges: Mask = cv2.Canny(cv2.GaussianBlur(rgb, (0, 0), 1.0), 40, 100, L2gradient=True) > 0
    return edges


def edges_around(rgb: NDArray[np.uint8], contour: Contour) -> Mask:
    """`find_edges` only where a part that the contour lacks could lie."""
    edges, window = np.zeros(rgb.shape[:2], bool), _surroundings(contour)
    edges[window] = find_edges(rgb[window])
    return edges


def _surroundings(contour: Contour) -> tuple[slice, slice]:
    outline, margin = contour.in_pixels(contour.points), _SURROUNDINGS * contour.unit
    left, top = np.maximum(outline.min(axis=0) - margin, 0).astype(int)
    right, bottom = (outline.max(axis=0) + margin).astype(int)
    return slice(top, bottom), slice(left, right)


@dataclass(frozen=True)
class Aligned:
    """A part's outline where most edges lie on it, in the picture's pixels."""

    name: str
    outline: Floats
    joint: Floats
    end: Floats
    support: float
    """The share of the outline that lies on edges, from 0 for what chance gives here to 1 for all."""


def outline_of(part: Predicted) -> Floats:
    """The outline as predicted, in the contour's coordinates."""
    return as_points(complex(*part.joint.point) + complex(*part.axis) * _template(part))


def _template(part: Predicted) -> Complexes:
    unit = _OVAL if part.name == "head" else _BAR
    return np.asarray(unit.real * part.length + 1j * unit.imag * part.width)


def _orientation(tangents: Complexes) -> Indices:
    bins: Indices = np.rint(np.angle(tangents) / np.pi * _ORIENTATIONS).astype(int) % _ORIENTATIONS
    return bins


class EdgeMap:
    """The edges around a shape that nothing has explained yet, by orientation."""

    def __init__(self, edges: Mask, contour: Contour) -> None:
        outline, (rows, columns) = contour.in_pixels(contour.points), _surroundings(contour)
        self._corner = np.array([columns.start, rows.start])
        window = edges[rows, columns].astype(np.float32)
        self._scale = min(1.0, _LARGEST_UNIT / contour.unit)
        size = [max(1, round(side * self._scale)) for side in window.shape[::-1]]
        window = np.asarray(cv2.resize(window, size, interpolation=cv2.INTER_AREA), np.float32)

        # The structure tensor gives the direction across each edge.
        blurred = cv2.GaussianBlur(window, (0, 0), 0.8)
        dx, dy = cv2.Sobel(blurred, cv2.CV_32F, 1, 0), cv2.Sobel(blurred, cv2.CV_32F, 0, 1)
        sine, cosine = (cv2.blur(each, (5, 5)) for each in (2 * dx * dy, dx * dx - dy * dy))
        self._on = (window > 0) & (np.abs(sine) + np.abs(cosine) > 1e-6)  # A solid patch runs no way.
        self._turns = (
            np.arctan2(sine[self._on], cosine[self._on]) / (2 * np.pi) * _ORIENTATIONS + _ORIENTATIONS / 2
        )
        reach = max(1, round(_TOLERANCE * contour.unit * self._scale))
        self._brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
        self._explained: NDArray[np.uint8] = np.zeros(window.shape, dtype=np.uint8)

        # Where a part was lost, the contour runs across the body, and so along no edge.
        self._sort_by_orientation()
        self._contour = as_complex(outline)
        x, y, framed = self._pixels(self._contour)
        bare = ~self._near[_orientation(np.gradient(self._contour)), y, x] & framed
        self._bare = np.mean([np.roll(bare, step) for step in range(-_STUMP, _STUMP + 1)], axis=0)
        self.remove(outline)

    def remove(self, outline: Floats) -> None:
        """Takes away the edges on and inside an outline, so that no other part can claim them."""
        area = np.zeros_like(self._explained)
        fill(area, (outline - self._corner) * self._scale)
        self._explained[cv2.dilate(area, self._brush) > 0] = 1
        self._sort_by_orientation()

    def _pixels(self, points: Complexes) -> tuple[Indices, Indices, Mask]:
        """The points' columns and rows in the window, and whether they lie in it at all."""
        at = (points - complex(*self._corner)) * self._scale
        x, y = np.rint(at.real).astype(int), np.rint(at.imag).astype(int)
        height, width = self._explained.shape
        framed = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        return x * framed, y * framed, framed

    def _sort_by_orientation(self) -> None:
        rows, columns = np.nonzero(self._on)
        free = self._explained[rows, columns] == 0
        layers = np.zeros((_ORIENTATIONS, *self._on.shape), dtype=np.uint8)
        for rounded in (np.floor, np.ceil):
            layers[rounded(self._turns[free]).astype(int) % _ORIENTATIONS, rows[free], columns[free]] = 1
        self._near = np.array([cv2.dilate(layer, self._brush) for layer in layers], dtype=bool)

    def align(self, part: Predicted, contour: Contour, parent: Aligned | None) -> Aligned | None:
        """The best of the outline's turns about its joint, and of the places and sizes that the prediction's
        uncertainty allows. None if none of them sticks out of the shape from a stretch of contour
        that follows no edge."""
        head = part.name == "head"
        if parent:
            joints = np.array([complex(*parent.end)])
            axis = complex(*(parent.end - parent.joint))
        else:
            steps = np.linspace(-1.5, 1.5, 7) if head else np.linspace(-1, 1, 3)
            spread = np.linalg.cholesky(part.joint.covariance + 1e-9 * np.eye(2))
            offsets = np.array([*product(steps, steps)]) @ spread.T
            joints = as_complex(contour.in_pixels(part.joint.point + offsets))
            axis = complex(*part.axis)
        limit = 0.4 if head else 2.8 if "arm" in part.name else 1.4
        turns = axis / abs(axis) * np.exp(1j * np.linspace(-limit, limit, 3 if head else int(14 * limit)))
        change = np.clip(1.5 * part.length_spread / part.length, 0.15, 0.3)
        poses = np.outer(turns, [1 - change, 1, 1 + change]).ravel() * contour.unit

        template = _template(part)
        outlines = joints[:, None, None] + poses[:, None] * template
        tangents = np.gradient(template) if head else np.ones(len(template))
        x, y, framed = self._pixels(outlines)
        outside = (self._explained[y, x] == 0) & framed
        shares = (self._near[_orientation(poses[:, None] * tangents), y, x] & outside).mean(axis=2)
        free = possible = outside.mean(axis=2) >= _OUTSIDE
        bare = np.zeros(shares.shape)
        if not parent:
            gaps = np.abs((joints[:, None] + poses * part.length / 5)[..., None] - self._contour[::2])
            bare = self._bare[::2][gaps.argmin(axis=2)]
            possible = free & (gaps.min(axis=2) < _GAP * contour.unit) & (bare >= _BARE)
        if not possible.any():
            return None
        place, pose = np.unravel_index(((shares + _PULL * bare + 1) * possible).argmax(), shares.shape)
        chance = shares[free].mean()
        joint, end = joints[place], joints[place] + poses[pose] * part.length
        points = as_points(np.append(outlines[place, pose], [joint, end]))
        support = float((shares[place, pose] - chance) / (1 - chance + 1e-9))
        return Aligned(part.name, points[:-2], points[-2], points[-1], support)
