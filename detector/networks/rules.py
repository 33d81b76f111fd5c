"""From a picture's detections to presence, people, candidates and objects."""

import json
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from detector.boxes import Floats, areas, suppress
from detector.findings import Box, Candidate, Findings, Person, Thing
from detector.networks import DATA
from detector.networks.detections import LEAST_OBJECT, Detections
from detector.networks.labels import OBJECTS, PERSON
from detector.verdict import Thresholds

RULES = DATA / "rules.json"
THOROUGH_SHIFTS = DATA / "thorough.json"
"""How far each threshold lies from the ordinary one, so that both follow a retrained gate."""
_SAME_BOX = 0.7
"""Boxes that overlap by more than this show the same thing."""
_LEAST_CANDIDATE = 0.05
_SPECK, _SPECK_SURCHARGE = 0.004, 0.2
"""A box under this share of the picture needs so much more to count, since few would miss such a figure."""


@dataclass(frozen=True)
class Rules:
    clear: float
    person: float
    """This and `clear` are thresholds on the picture's evidence."""
    counted: float
    """The score from which a box of a `person` picture is counted. Its best box always is."""

    @property
    def unsure(self) -> float:
        return (self.clear + self.person) / 2

    def apply(self, seen: Detections, size: tuple[int, int]) -> Findings:
        presence = Thresholds(self.clear, self.person).verdict(seen.evidence)
        boxes, scores = (
            seen.boxes.astype(float) * (size * 2),
            np.where(seen.labels == PERSON, seen.scores, -1),
        )
        # An unsure picture always has a spot to show in review.
        least = _LEAST_CANDIDATE if presence == "clear" else min(_LEAST_CANDIDATE, scores.max())
        rows = _distinct(boxes, scores, least)
        is_enough = scores >= self.counted + _SPECK_SURCHARGE * (areas(seen.boxes) < _SPECK)
        counted = [row for row in rows if presence == "person" and (is_enough[row] or row == rows[0])]
        prominence = areas(boxes) * scores
        counted.sort(key=lambda row: -prominence[row])

        def scored_box(row: int) -> tuple[Box, float]:
            return Box(*boxes[row].tolist()), float(seen.scores[row])

        things = [
            Thing(OBJECTS[label], *scored_box(row))
            for label in sorted(OBJECTS.keys() & seen.labels.tolist())
            for row in _distinct(boxes, seen.scores * (seen.labels == label), LEAST_OBJECT)
        ]
        return Findings(
            *size,
            presence=presence,
            people=tuple(Person(*scored_box(row)) for row in counted),
            candidates=tuple(Candidate(*scored_box(row)) for row in rows if row not in counted),
            objects=tuple(sorted(things, key=lambda thing: -thing.score)),
        )


@cache
def shipped_rules(monochrome: bool = False, thorough: bool = False) -> Rules:
    """As training.presence and training.thorough have set them."""
    rules = Rules(**json.loads(RULES.read_bytes())["monochrome" if monochrome else "colour"])
    shifts = json.loads(THOROUGH_SHIFTS.read_bytes()) if thorough else {}
    return replace(rules, **{name: getattr(rules, name) + shift for name, shift in shifts.items()})


def _distinct(boxes: Floats, scores: Floats, least: float) -> list[int]:
    """The rows that score `least` or more and repeat no better box, best first."""
    rows = np.flatnonzero(scores >= least)
    kept: list[int] = rows[suppress(boxes[rows], scores[rows], _SAME_BOX)].tolist() if len(rows) else []
    return kept
