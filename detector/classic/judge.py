"""From the evidence for a body to its score, and from a picture's scores to its verdict."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from detector.classic.sightings import Sighting
from detector.findings import Presence, Skin
from detector.perceptron import Perceptron
from detector.verdict import Thresholds

WEIGHTS = Path(__file__).with_name("judge.npz")
PERSON = 0.5
"""Training shifts both models so that their thresholds fall on this score."""


@dataclass(frozen=True)
class Judge:
    """Two logistic models: for figures on a plain background, and for bodies in clutter."""

    figure: Perceptron
    clutter: Perceptron
    clear: float

    def score(self, sighting: Sighting) -> float:
        model = self.figure if sighting.outline else self.clutter
        return float(0.5 + 0.5 * np.tanh(model(sighting.evidence[None])[0] / 2))

    def verdict(self, best_score: float, skin: Skin | None) -> Presence:
        return Thresholds(self.clear, PERSON).verdict(picture_evidence(best_score, skin))


def picture_evidence(best_score: float, skin: Skin | None) -> float:
    """Finding no body proves little, so skin is a doubt too, though never enough for a person.

    A monochrome picture might be all skin.
    """
    return max(best_score, 0.9 * PERSON * (1 if skin is None else skin.share))


@cache
def shipped_judge() -> Judge:
    with np.load(WEIGHTS) as arrays:
        return Judge(
            Perceptron((arrays["figure"],)), Perceptron((arrays["clutter"],)), float(arrays["clear"])
        )
