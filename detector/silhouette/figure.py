"""The figure in a two-colour picture: dark on a light ground, or light on a dark one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.silhouette.contour import Outline, mask_outline
from detector.silhouette.geometry import Mask

GROUND = "#4bc08a"
"""What to lay a transparent picture on: a middle tone that is unlikely to be the figure's own."""

_MOSTLY = 0.75
_FRAME = 0.98
_FLAT = 0.1  # How far a pixel may stray from its colour, as a share of the contrast.
_PURE = 0.95  # The share of each colour's pixels that must not stray further.
_THIN = 0.2  # A colour with less than this share of its pixels clear of the other is drawn in lines.
_HOLLOW = 2.5  # A line encloses at least so many times its own area.
_GAP = 0.015  # The widest gap in a line that is closed, as a share of the figure's extent.
_DETAIL = 0.3  # Up to this share of a line's extent, what lies inside it is a detail, such as an eye.


def is_two_colour(rgb: NDArray[np.uint8]) -> bool:
    """Whether a picture is a drawn shape and no photograph: two flat colours, but for where they meet."""
    step = 1 + max(rgb.shape[:2]) // 512
    rgb = np.ascontiguousarray(rgb[::step, ::step])
    light = _lighter(rgb)
    sides = light, ~light
    inner = [cv2.erode(each.view(np.uint8), np.ones((3, 3), np.uint8)) > 0 for each in sides]
    if light.all() or not light.any() or np.count_nonzero(inner) < light.size / 2:
        return False
    colours = [np.median(rgb[side], axis=0) for side in sides]
    tolerance = _FLAT * np.abs(colours[0] - colours[1]).max()
    return all(
        np.mean(np.abs(rgb[clear] - colour).max(axis=1) <= tolerance) >= _PURE
        for side, clear, colour in zip(sides, inner, colours, strict=True)
        if clear.sum() > _THIN * side.sum()
    )


def figure_outline(rgb: NDArray[np.uint8]) -> Outline:
    """The outline of a two-colour picture's largest shape, be it a person or not. A blank has none."""
    return mask_outline(find_figure(rgb))


def find_figure(rgb: NDArray[np.uint8]) -> Mask:
    """The pixels that are not of the ground's colour, which is the one along the border or inside a frame."""
    light = _lighter(rgb)
    figure = light if _border_share(light) < 0.5 else ~light
    if _border_share(figure) > 1 - _MOSTLY:
        # A tight crop leaves both colours on the border, but it cuts only the ground into pieces.
        return max(figure, ~figure, key=_largest_piece)
    return _unframed(_without_lines(figure))


def _lighter(rgb: NDArray[np.uint8]) -> Mask:
    channel = int(cv2.meanStdDev(rgb)[1].argmax())  # Two colours may be equally bright.
    light: Mask = cv2.threshold(rgb[..., channel], 0, 1, cv2.THRESH_OTSU)[1] > 0
    return light


def _unframed(figure: Mask) -> Mask:
    """If the figure is a large rectangle, it is the ground, and what looked like the ground is its frame."""
    x, y, width, height = cv2.boundingRect(figure.astype(np.uint8))
    inside, held = np.s_[y : y + height, x : x + width], np.zeros_like(figure)
    if 2 * width * height > figure.size and _border_share(figure[inside]) > _FRAME:
        held[inside] = ~figure[inside]
    return held if held.any() else figure


def _without_lines(figure: Mask) -> Mask:
    """A line that goes round something large is a frame, and is dropped. Any other sketches a shape."""
    if not figure.any():
        return figure
    pixels = figure.astype(np.uint8)
    brush = np.ones((int(_GAP / 2 * max(cv2.boundingRect(pixels)[2:])) * 2 + 1,) * 2, np.uint8)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(pixels, brush))
    extents = stats[1:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1)
    line = pieces == 1 + extents.argmax()
    borders, _ = cv2.findContours(line.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    enclosed = cv2.erode(cv2.drawContours(np.zeros_like(pixels), borders, 0, (1,), cv2.FILLED), brush) > 0
    if enclosed.sum() < _HOLLOW * (figure & line).sum():
        return figure
    is_frame = extents[pieces[figure & enclosed & ~line] - 1].max(initial=0) > _DETAIL * extents.max()
    return figure & ~line if is_frame else figure | enclosed


def _border_share(mask: Mask) -> float:
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())


def _largest_piece(mask: Mask) -> float:
    areas = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return float(areas.max() / areas.sum())
