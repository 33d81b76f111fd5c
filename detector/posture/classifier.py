"""The learned step from a person's appearance and geometry to words."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.networks.body.sight import OUT_OF_VIEW
from detector.perceptron import Perceptron
from detector.posture.words import POSES, SHOTS, VIEWS
from detector.skeleton import JOINTS

WEIGHTS = Path(__file__).with_name("classifier.npz")
_FRAMINGS = tuple(shot for shot in SHOTS if shot != "distant")
WORDS = (*POSES, *_FRAMINGS, *VIEWS)
"""The order of the classifier's outputs."""
_RIVALS = (("standing", "sitting", "lying", "bending", "crouching", "upside-down"), _FRAMINGS, VIEWS)
"""A person has at most one word of each group."""
_EVIDENCE = {
    "standing": ("knee", "ankle"),
    "sitting": ("knee", "ankle"),
    "crouching": ("knee", "ankle"),
    "striding": ("knee", "ankle"),
    "bending": ("hip",),
    "arms-raised": ("elbow", "wrist"),
    "arms-out": ("elbow", "wrist"),
}
"""One of these joints must be in view, whatever the surroundings suggest."""
_SHOWS = np.array([[joint.endswith(_EVIDENCE.get(word, "")) for word in WORDS] for joint in JOINTS])


def has_evidence(absent: Floats) -> NDArray[np.bool_]:
    """For each of `WORDS`, from the probability that each joint is out of view."""
    return np.asarray((absent < OUT_OF_VIEW) @ _SHOWS, np.bool_)


def chosen_words(margins: Floats) -> Collection[str]:
    """`margins` are the log-odds of `WORDS`, less their thresholds."""
    likely = {word: margin for word, margin in zip(WORDS, margins.tolist(), strict=True) if margin > 0}
    for rivals in _RIVALS:
        for loser in sorted(likely.keys() & rivals, key=lambda word: (likely[word], word))[:-1]:
            del likely[loser]
    return likely.keys() - (() if "standing" in likely else ("striding",))


@dataclass(frozen=True)
class Classifier:
    """What training.posture.fit learns."""

    hints: Perceptron
    """Linear: from the appearance alone to a score for each word."""
    verdict: Perceptron
    """From the geometry and the hints to each word's margin."""

    def words(self, appearance: Floats, geometry: Floats, absent: Floats) -> Collection[str]:
        margins = self.verdict.outputs(np.concatenate([geometry, self.hints.outputs(appearance)]))
        return chosen_words(margins * has_evidence(absent))

    def save(self) -> None:
        np.savez(WEIGHTS, allow_pickle=False, hints=self.hints.layers[0], **self.verdict.arrays())


@cache
def shipped_classifier() -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier(Perceptron((arrays["hints"],)), Perceptron.from_arrays(arrays))
