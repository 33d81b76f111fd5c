"""Step 1: from a mask to smooth closed contours.

Every later step works on a contour of unit area, so none of them depends on the shape's size.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.silhouette.geometry import (
    Complexes,
    Mask,
    as_complex,
    as_points,
    fill,
    norm,
    shifted,
    signed_area,
)

Outline = tuple[tuple[float, ...], ...]
"""As a `Person` has it: polygons, each as x1, y1, x2, y2, ..."""

SPACING = 0.03
"""The distance between a contour's points, in units of the square root of its area."""
SMALLEST = 50
"""The fewest pixels in which a shape can show parts."""

_MOST_POINTS = 420
_SMOOTHING = 0.025
_REACH = 8  # Of the smoothing kernel, in thirds of the spacing.
_KERNEL = cv2.getGaussianKernel(2 * _REACH + 1, _SMOOTHING / (SPACING / 3))[:, 0]
_TRACING_SIDE = 110  # A shape is traced with the area of a square of this side.
_SPECK = 0.05  # Of the largest region.
_GAP = 0.12
_SMALLEST_HOLE = 0.004
_MOST_HOLES = 6


@dataclass(frozen=True)
class Contour:
    """A closed outline of unit area. Its points are evenly spaced and their signed area is positive."""

    points: Floats
    origin: Floats
    unit: float

    def in_pixels(self, points: Floats) -> Floats:
        return points * self.unit + self.origin

    def from_pixels(self, points: Floats) -> Floats:
        return (points - self.origin) / self.unit


def find_contours(mask: Mask) -> Iterator[Contour]:
    """The contours of a mask, largest first. A fragment beside a larger region, such as a pictogram's
    head, is joined to it; specks are left out."""
    if not mask.any():
        return
    pixels = np.ascontiguousarray(mask, dtype=np.uint8)
    left, top, width, height = cv2.boundingRect(pixels)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(pixels[top : top + height, left : left + width])
    areas = stats[1:, cv2.CC_STAT_AREA]
    waiting = np.concatenate([[False], areas >= 0.01 * areas.max()])
    for label in np.argsort(-areas, kind="stable") + 1:
        x, y, w, h, area = stats[label]
        if area < max(SMALLEST, _SPECK * areas.max()):
            break
        if not waiting[label]:
            continue
        waiting[label] = False
        margin = int(np.sqrt(area)) if waiting.any() else 0
        x0, y0 = max(x - margin, 0), max(y - margin, 0)
        window = labels[y0 : y + h + margin, x0 : x + w + margin]
        region = (window == label).astype(np.uint8)
        if margin:
            fragments = waiting & (stats[:, cv2.CC_STAT_AREA] < 0.3 * area)
            waiting[_join_fragments(region, window, fragments)] = False
        if contour := _trace(region, np.array([left + x0, top + y0], dtype=float)):
            yield contour


def as_outline(polygon: Floats) -> Outline:
    """With only the corners that it takes to stay within half a pixel."""
    corners = cv2.approxPolyDP(polygon.astype(np.float32), 0.5, closed=True)
    return (tuple(corners.ravel().tolist()),)


def mask_outline(mask: Mask) -> Outline:
    """The outline of a mask's largest contour, if it has one."""
    contour = next(find_contours(mask), None)
    return as_outline(contour.in_pixels(contour.points)) if contour else ()


def outline_contour(outline: Outline) -> Contour | None:
    """The contour of an outline. One in several pieces is painted first, to join those that nearly touch."""
    polygons = [np.reshape(polygon, (-1, 2)) for polygon in outline if len(polygon) > 4]
    if len(polygons) < 2:
        return smooth(polygons[0]) if polygons else None
    return united(polygons, np.sqrt(sum(abs(signed_area(polygon)) for polygon in polygons)))


def united(polygons: list[Floats], unit: float, link: Floats | None = None) -> Contour | None:
    """The largest contour of some polygons, whose area is about `unit` squared, and a thick line."""
    points = np.vstack(polygons)
    scale = _TRACING_SIDE / max(unit, np.ptp(points, axis=0).max() / 8, 1)
    corner = points.min(axis=0) - 2 / scale
    canvas = np.zeros(((points.max(axis=0) - corner) * scale + 3).astype(int)[::-1], dtype=np.uint8)
    for polygon in polygons:
        fill(canvas, (polygon - corner) * scale)
    if link is not None:
        cv2.polylines(canvas, [((link - corner) * scale).astype(np.int32)], False, (1,), _TRACING_SIDE // 10)
    found = next(find_contours(canvas > 0), None)
    return found and Contour(found.points, found.origin / scale + corner, found.unit / scale)


def _join_fragments(region: NDArray[np.uint8], labels: NDArray[Any], fragments: Mask) -> list[int]:
    """Adds to the region the fragments that nearly touch it, and returns their labels."""
    nearby = fragments[labels]
    if not nearby.any():
        return []
    unit = np.sqrt(np.count_nonzero(region))
    gaps = cv2.distanceTransform(1 - region, cv2.DIST_L2, 5)
    joined: list[int] = np.unique(labels[nearby & (gaps < _GAP * unit)]).tolist()
    border = _borders(region)[0]
    for label in joined:
        fragment = (labels == label).astype(np.uint8)
        region |= fragment
        _link(region, border, _borders(fragment)[0], 1, max(2, round(0.08 * unit)))
    return joined


def _borders(region: NDArray[np.uint8]) -> list[NDArray[Any]]:
    """A region's outer border and those of its holes, by falling area."""
    borders, _ = cv2.findContours(region, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return [border[:, 0] for border in sorted(borders, key=cv2.contourArea, reverse=True)]


def _link(region: NDArray[np.uint8], one: NDArray[Any], other: NDArray[Any], value: int, width: int) -> None:
    """Draws the shortest line between two borders."""
    one, other = one[:: 1 + len(one) // 300], other[:: 1 + len(other) // 100]
    i, j = np.unravel_index(norm(one[:, None] - other).argmin(), (len(one), len(other)))
    cv2.line(region, one[i].tolist(), other[j].tolist(), (value,), width)


def _trace(region: NDArray[np.uint8], corner: Floats) -> Contour | None:
    x, y, width, height = cv2.boundingRect(region)
    # A hairline has little area for its extent, and must not be enlarged without bound.
    scale = min(_TRACING_SIDE / np.sqrt(np.count_nonzero(region)), 8 * _TRACING_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    grey = cv2.resize(region[y : y + height, x : x + width] * np.uint8(255), size, interpolation=method)
    border = _open_holes((grey > 110).astype(np.uint8))
    if border is None:
        return None
    return smooth((border + 0.5) * (width / size[0], height / size[1]) - 0.5 + corner + (x, y))


def _open_holes(region: NDArray[np.uint8]) -> NDArray[Any] | None:
    """The outer border, once each large hole is slit open where its wall is thinnest.

    A hand on a hip or two feet that touch enclose background; the slit gives the limb back its outline.
    """
    borders = _borders(region)
    for _ in range(_MOST_HOLES):
        holes = [
            border
            for border in borders[1:]
            if cv2.contourArea(border, oriented=True) > _SMALLEST_HOLE * _TRACING_SIDE**2
        ]
        if not holes:
            break
        _link(region, borders[0], holes[0], 0, 2)
        borders = _borders(region)
    return borders[0] if borders else None


def smooth(polygon: Floats) -> Contour | None:
    """The contour of a polygon in pixels, or None if it encloses next to nothing."""
    area = signed_area(polygon)
    if abs(area) < SMALLEST / 2:
        return None
    points = as_complex(polygon)[:: 1 if area > 0 else -1]
    unit, origin = float(np.sqrt(abs(area))), points.sum() / len(points)
    # Pixel steps lengthen a slanted border, so the spacing is set only after smoothing them away.
    fine = _resample((points - origin) / unit, SPACING / 3, 3 * _MOST_POINTS)
    fine = np.convolve(np.concatenate([fine[-_REACH:], fine, fine[:_REACH]]), _KERNEL, "valid")
    # Starting at the outermost point makes the sampling the same however the shape is turned.
    fine = shifted(fine, int(np.abs(fine - fine.sum() / len(fine)).argmax()))
    return Contour(
        as_points(_resample(fine, SPACING, _MOST_POINTS)), np.array([origin.real, origin.imag]), unit
    )


def _resample(ring: Complexes, spacing: float, most: int) -> Complexes:
    closed = np.concatenate([ring, ring[:1]])
    along = np.concatenate([[0], np.abs(closed[1:] - ring).cumsum()])
    count = min(round(along[-1] / spacing), most)
    even: Complexes = np.interp(np.arange(count) * (along[-1] / count), along, closed)
    return even
