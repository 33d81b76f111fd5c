"""What DETR says about a picture."""

from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.networks.labels import PERSON

WORTH_A_LOOK = 0.1
"""The chance of being a person from which a box is refined and rescored."""
_SURE = 1e-5
_DETR_WEIGHT = 0.75
"""Against the gate's 1. DETR has a hundred chances to see a person in nothing."""


class Predictions(NamedTuple):
    """A hundred guesses: boxes in shares of the picture, and each one's probability for each class."""

    boxes: Floats
    probabilities: Floats
    fits: Floats
    """How well the refiner expects each box to overlap the true one; 0 where it has not looked."""

    @classmethod
    def from_centres(cls, boxes: Floats, probabilities: Floats) -> "Predictions":
        starts, ends = ((boxes[:, :2] + sign * boxes[:, 2:] / 2).clip(0, 1) for sign in (-1, 1))
        return cls(np.hstack([starts, ends - starts]), probabilities, np.zeros(len(boxes), np.float32))

    @property
    def person_odds(self) -> Floats:
        """The log-odds that each box is a person."""
        chances = self.probabilities[:, PERSON].clip(_SURE, 1 - _SURE)
        return np.asarray(np.log(chances / (1 - chances)))

    def evidence(self, gate_odds: float) -> float:
        """For the picture's presence. The two networks err on different pictures, so their odds add."""
        return _DETR_WEIGHT * float(self.person_odds.max()) + gate_odds
