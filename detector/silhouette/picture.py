"""Judging a two-colour picture: a dark shape on a light ground, or a light one on a dark ground."""

import numpy as np
from numpy.typing import NDArray

from detector.findings import Candidate, Findings, Person, Presence
from detector.silhouette.contour import as_outline
from detector.silhouette.figure import find_figure
from detector.silhouette.reading import Reading, read_shape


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
    return Person(
        box=reading.box,
        score=reading.similarity,
        joints=reading.joints,
        outline=as_outline(reading.outline),
        parts=tuple(reading.parts),
        inferred=tuple(sorted(reading.inferred)),
        view=reading.view,
        similarity=reading.similarity,
    )
