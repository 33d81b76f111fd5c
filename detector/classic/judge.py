"""From the evidence for a body to its score, and from a picture's scores to its verdict."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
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


def judge(sighting: Sighting) -> float:
    """By one of two logistic models: for figures on a plain background, or for bodies in clutter."""
    model = Perceptron((_shipped()["figure" if sighting.outline else "clutter"],))
    return float(0.5 + 0.5 * np.tanh(model(sighting.evidence[None])[0] / 2))


def verdict(evidence: float) -> Presence:
    return Thresholds(float(_shipped()["clear"]), PERSON).verdict(evidence)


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
def _shipped() -> dict[str, Floats]:
    with np.load(WEIGHTS) as arrays:
        return dict(arrays)
