"""Judging a two-colour picture: a dark shape on a light ground, or a light one on a dark ground."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.findings import Candidate, Findings, Person, Presence
from detector.silhouette.contour import Mask
from detector.silhouette.reading import Reading, read_shape

_CLEAR_GROUND = 0.75  # The share of the border that shows a colour to be the ground.


def read_picture(rgb: NDArray[np.uint8]) -> tuple[Mask, list[Reading]]:
    """The figure of a two-colour picture, and its readings.

    The ground is the colour along the border. A tight crop leaves both colours there; then the one that
    holds the better likeness of a person is the figure.
    """
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    light: Mask = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1] > 0
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]).mean()
    figures = [figure for figure, share in ((light, border), (~light, 1 - border)) if share < _CLEAR_GROUND]
    options = [(figure, read_shape(figure)) for figure in figures]
    return max(options, key=lambda option: option[1][0].similarity if option[1] else 0)


def judge_silhouette(rgb: NDArray[np.uint8]) -> Findings:
    """The people in a two-colour picture, in its pixels. Undecided shapes are the candidates."""
    _, readings = read_picture(rgb)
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
