"""From DETR's boxes and the gate's opinion to presence, people, candidates and objects."""

import json
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats, areas, suppress
from detector.findings import Box, Candidate, Findings, Person, Thing
from detector.networks.labels import OBJECTS, PERSON
from detector.networks.models import DATA
from detector.verdict import Thresholds

RULES_FILE = DATA / "rules.json"

_OBJECT_IDS = np.array(list(OBJECTS))
_SAME_BOX = 0.7
"""Boxes that overlap by more than this show the same thing."""
_LEAST_CANDIDATE = 0.2
_SURE = 1e-5


class Sightings(NamedTuple):
    """DETR's hundred guesses: boxes in shares of the picture, and each one's probability for each class."""

    boxes: Floats
    probabilities: Floats

    @classmethod
    def from_centres(cls, boxes: Floats, probabilities: Floats) -> "Sightings":
        starts, ends = ((boxes[:, :2] + sign * boxes[:, 2:] / 2).clip(0, 1) for sign in (-1, 1))
        return cls(np.hstack([starts, ends - starts]), probabilities)

    @property
    def person_odds(self) -> float:
        """The log-odds of the best person box."""
        best = float(self.probabilities[:, PERSON].max().clip(_SURE, 1 - _SURE))
        return float(np.log(best / (1 - best)))


@dataclass(frozen=True)
class Rules:
    """Set by training/presence.py."""

    gate_weight: float
    clear: float
    person: float
    count_score: float
    count_overlap: float
    small_area: float
    small_score: float
    """What a box under `small_area` of the picture must score to be counted."""
    object_score: float

    @staticmethod
    @cache
    def shipped() -> "Rules":
        return Rules(**json.loads(RULES_FILE.read_bytes()))

    def evidence(self, sightings: Sightings, gate_odds: float) -> float:
        return sightings.person_odds + self.gate_weight * gate_odds

    def counted(self, sightings: Sightings) -> list[int]:
        """The rows to count in a `person` picture: at least its best box."""
        boxes, scores = sightings.boxes, sightings.probabilities[:, PERSON]
        rows = np.flatnonzero(
            scores >= np.where(areas(boxes) < self.small_area, self.small_score, self.count_score)
        )
        return _distinct(boxes, scores, rows, self.count_overlap) or [int(scores.argmax())]

    def apply(self, sightings: Sightings, gate_odds: float, size: tuple[int, int]) -> Findings:
        presence = Thresholds(self.clear, self.person).verdict(self.evidence(sightings, gate_odds))
        boxes, scores = sightings.boxes.astype(float) * (size * 2), sightings.probabilities[:, PERSON]
        counted = self.counted(sightings) if presence == "person" else []
        prominence = areas(boxes) * scores
        counted.sort(key=lambda row: -prominence[row])
        # An unsure picture always has a spot to show in review.
        least = min(_LEAST_CANDIDATE, scores.max()) if presence == "unsure" else _LEAST_CANDIDATE
        doubtful = _distinct(boxes, scores, np.flatnonzero(scores >= least), _SAME_BOX)
        return Findings(
            *size,
            presence=presence,
            people=tuple(Person(Box(*boxes[row].tolist()), float(scores[row])) for row in counted),
            candidates=tuple(
                Candidate(Box(*boxes[row].tolist()), float(scores[row]))
                for row in doubtful
                if row not in counted
            ),
            objects=self._objects(boxes, sightings.probabilities),
        )

    def _objects(self, boxes: Floats, probabilities: Floats) -> tuple[Thing, ...]:
        likely = probabilities[:, _OBJECT_IDS] >= self.object_score
        things = [
            Thing(OBJECTS[label], Box(*boxes[row].tolist()), float(probabilities[row, label]))
            for label, column in zip(_OBJECT_IDS.tolist(), likely.T, strict=True)
            if column.any()
            for row in _distinct(boxes, probabilities[:, label], np.flatnonzero(column), _SAME_BOX)
        ]
        return tuple(sorted(things, key=lambda thing: -thing.score))


def _distinct(boxes: Floats, scores: Floats, rows: np.ndarray, overlap: float) -> list[int]:
    kept: list[int] = rows[suppress(boxes[rows], scores[rows], overlap)].tolist()
    return kept
