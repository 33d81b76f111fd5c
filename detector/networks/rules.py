"""From rescored boxes and the picture's evidence to presence, people, candidates and objects."""

from dataclasses import dataclass

import numpy as np

from detector.boxes import Floats, areas, suppress
from detector.findings import Box, Candidate, Findings, Person, Thing
from detector.networks.labels import OBJECTS, PERSON
from detector.networks.sightings import Sightings
from detector.verdict import Thresholds

_SAME_BOX = 0.7
"""Boxes that overlap by more than this show the same thing."""
_LEAST_CANDIDATE = 0.05
_LEAST_OBJECT = 0.5


@dataclass(frozen=True)
class Rules:
    clear: float
    person: float
    """This and `clear` are thresholds on the picture's evidence."""
    counted: float
    """The score from which a box of a `person` picture is counted. Its best box always is."""

    def apply(self, sightings: Sightings, evidence: float, size: tuple[int, int]) -> Findings:
        presence = Thresholds(self.clear, self.person).verdict(evidence)
        boxes, scores = sightings.boxes.astype(float) * (size * 2), sightings.probabilities[:, PERSON]
        # An unsure picture always has a spot to show in review.
        least = _LEAST_CANDIDATE if presence == "clear" else min(_LEAST_CANDIDATE, scores.max())
        rows = _distinct(boxes, scores, least)
        count = max(1, int((scores[rows] >= self.counted).sum())) if presence == "person" else 0
        prominence = areas(boxes) * scores
        counted = sorted(rows[:count], key=lambda row: -prominence[row])

        def scored_box(row: int, label: int = PERSON) -> tuple[Box, float]:
            return Box(*boxes[row].tolist()), float(sightings.probabilities[row, label])

        things = [
            Thing(name, *scored_box(row, label))
            for label, name in OBJECTS.items()
            for row in _distinct(boxes, sightings.probabilities[:, label], _LEAST_OBJECT)
        ]
        return Findings(
            *size,
            presence=presence,
            people=tuple(Person(*scored_box(row)) for row in counted),
            candidates=tuple(Candidate(*scored_box(row)) for row in rows[count:]),
            objects=tuple(sorted(things, key=lambda thing: -thing.score)),
        )


def _distinct(boxes: Floats, scores: Floats, least: float) -> list[int]:
    """The rows that score `least` or more and repeat no better box, best first."""
    rows = np.flatnonzero(scores >= least)
    kept: list[int] = rows[suppress(boxes[rows], scores[rows], _SAME_BOX)].tolist() if len(rows) else []
    return kept
