"""Judging a two-colour picture: a dark shape on a light ground, or a light one on a dark ground."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.findings import Candidate, Findings, Person, Presence
from detector.silhouette.contour import Mask
from detector.silhouette.reading import Reading, read_shape

_MOSTLY = 0.75
_FRAME = 0.98


def find_figure(rgb: NDArray[np.uint8]) -> Mask:
    """The pixels that are not of the ground's colour, which is the one along the border."""
    channel = int(cv2.meanStdDev(rgb)[1].argmax())  # Two colours may be equally bright.
    light: Mask = cv2.threshold(rgb[..., channel], 0, 1, cv2.THRESH_OTSU)[1] > 0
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


def judge_silhouette(rgb: NDArray[np.uint8]) -> Findings:
    """The people in a two-colour picture, in its pixels. Undecided shapes are the candidates."""
    readings = read_shape(find_figure(rgb))
    people = [_person(reading) for reading in readings if reading.verdict == "person"]
    people.sort(key=lambda person: -person.box.width * person.box.height)
    candidates = tuple(
        Candidate(each.box, each.similarity) for each in readings if each.verdict == "undecided"
    )
    presence: Presence = "person" if people else "unsure" if candidates else "clear"
    return Findings(
        rgb.shape[1], rgb.shape[0], presence=presence, people=tuple(people), candidates=candidates
    )


def _person(reading: Reading) -> Person:
    corners = cv2.approxPolyDP(reading.outline.astype(np.float32), 0.5, closed=True)
    return Person(
        box=reading.box,
        score=reading.similarity,
        joints=reading.joints,
        outline=(tuple(corners.ravel().tolist()),),
        parts=tuple(reading.parts),
        view=reading.view,
        similarity=reading.similarity,
    )
