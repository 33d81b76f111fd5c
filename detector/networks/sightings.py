"""What DETR says about a picture."""

from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.networks.labels import PERSON

_SURE = 1e-5


class Sightings(NamedTuple):
    """A hundred guesses: boxes in shares of the picture, and each one's probability for each class."""

    boxes: Floats
    probabilities: Floats

    @classmethod
    def from_centres(cls, boxes: Floats, probabilities: Floats) -> "Sightings":
        starts, ends = ((boxes[:, :2] + sign * boxes[:, 2:] / 2).clip(0, 1) for sign in (-1, 1))
        return cls(np.hstack([starts, ends - starts]), probabilities)

    @property
    def person_odds(self) -> Floats:
        """The log-odds that each box is a person."""
        chances = self.probabilities[:, PERSON].clip(_SURE, 1 - _SURE)
        return np.asarray(np.log(chances / (1 - chances)))

    def evidence(self, gate_odds: float) -> float:
        """For the picture's presence. The two networks err on different pictures, so their odds add."""
        return float(self.person_odds.max()) + gate_odds
