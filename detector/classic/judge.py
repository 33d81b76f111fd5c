"""From the evidence for a body to its score, and from a picture's scores to its verdict."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.classic.sightings import Sighting
from detector.colour import Colour
from detector.colour.planes import working_planes
from detector.findings import Presence
from detector.perceptron import Perceptron
from detector.verdict import Thresholds

WEIGHTS = Path(__file__).with_name("judge.npz")
CANDIDATE = 0.2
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

    def verdict(self, best_score: float, doubt: float) -> Presence:
        return Thresholds(self.clear, PERSON).verdict(max(best_score, doubt))


def doubt(rgb: NDArray[np.uint8], colour: Colour) -> float:
    """The evidence that a picture holds people although no body was assembled, up to a candidate's score.

    Any skin is full doubt, and so is monochrome, which hides skin. Without skin, any sharp detail may still
    be a distant person.
    """
    if colour.skin is None or colour.skin.share > 0:
        return CANDIDATE
    contrast = cv2.morphologyEx(working_planes(rgb).luma, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return CANDIDATE * float(contrast.max()) / 255


@cache
def shipped_judge() -> Judge:
    with np.load(WEIGHTS) as arrays:
        return Judge(
            Perceptron((arrays["figure"],)), Perceptron((arrays["clutter"],)), float(arrays["clear"])
        )
