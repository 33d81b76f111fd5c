"""The figure in a two-colour picture: dark on a light ground, or light on a dark one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.silhouette.contour import Mask, Outline, mask_outline

GROUND = "#4bc08a"
"""What to lay a transparent picture on: a middle tone that is unlikely to be the figure's own."""

_MOSTLY = 0.75
_FRAME = 0.98
_FLAT = 0.1  # How far a pixel may stray from its colour, as a share of the contrast.
_PURE = 0.95  # The share of each colour's pixels that must not stray further.


def is_two_colour(rgb: NDArray[np.uint8]) -> bool:
    """Whether a picture is a drawn shape and no photograph: two flat colours, but for where they meet."""
    step = 1 + max(rgb.shape[:2]) // 512
    rgb = np.ascontiguousarray(rgb[::step, ::step])
    light = _lighter(rgb)
    inner = [cv2.erode(each.view(np.uint8), np.ones((3, 3), np.uint8)) > 0 for each in (light, ~light)]
    sides = [rgb[each].astype(np.int16) for each in inner]
    if not all(map(len, sides)) or sum(map(len, sides)) < light.size / 2:
        return False
    colours = [np.median(side, axis=0) for side in sides]
    tolerance = _FLAT * np.abs(colours[0] - colours[1]).max()
    strays = (np.abs(side - colour).max(axis=1) for side, colour in zip(sides, colours, strict=True))
    return all(np.mean(each <= tolerance) >= _PURE for each in strays)


def figure_outline(rgb: NDArray[np.uint8]) -> Outline:
    """The outline of a two-colour picture's largest shape, be it a person or not. A blank has none."""
    return mask_outline(find_figure(rgb))


def _lighter(rgb: NDArray[np.uint8]) -> Mask:
    channel = int(cv2.meanStdDev(rgb)[1].argmax())  # Two colours may be equally bright.
    light: Mask = cv2.threshold(rgb[..., channel], 0, 1, cv2.THRESH_OTSU)[1] > 0
    return light


def find_figure(rgb: NDArray[np.uint8]) -> Mask:
    """The pixels that are not of the ground's colour, which is the one along the border."""
    light = _lighter(rgb)
    figure = light if _border_share(light) < 0.5 else ~light
    if _border_share(figure) > 1 - _MOSTLY:
        # A tight crop leaves both colours on the border, but it cuts only the ground into pieces.
        return max(figure, ~figure, key=_largest_piece)

    x, y, width, height = cv2.boundingRect(figure.astype(np.uint8))
    inside = np.s_[y : y + height, x : x + width]
    if 2 * width * height > figure.size and _border_share(figure[inside]) > _FRAME:
        # What looked like the ground is a frame around it.
        framed = np.zeros_like(figure)
        framed[inside] = ~figure[inside]
        return framed if framed.any() else figure
    return figure


def _border_share(mask: Mask) -> float:
    return float(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean())


def _largest_piece(mask: Mask) -> float:
    areas = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return float(areas.max() / areas.sum())
