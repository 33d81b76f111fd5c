"""The turn step: a picture that lies on its side is set upright before anything else reads it."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from detector.boxes import Floats
from detector.findings import Findings
from detector.networks import DATA
from detector.networks.engine import ImageFeatures
from detector.networks.shapes import GRID
from detector.perceptron import Perceptron
from detector.work import Work

WEIGHTS = DATA / "turning.npz"
"""Scores for 0 to 3 clockwise quarter turns, scaled so that a lead of 1 is enough to overrule the file."""
_FOR_THE_SIDECAR = 0.5
_HALVES = np.repeat(np.eye(2, dtype=np.float32), GRID // 2, axis=1) / (GRID // 2)
_QUARTERS = np.kron(_HALVES, _HALVES)


def set_upright(batch: Sequence[Work]) -> list[Findings]:
    for work, look in zip(batch, Work.features(batch), strict=True):
        if not work.is_turned_by_user:
            _turn_if_sideways(work, look)
    return [work.found for work in batch]


def _turn_if_sideways(work: Work, look: ImageFeatures) -> None:
    looks = {0: look}

    def scores(turns: int) -> Floats:
        looks[turns] = looks.get(turns) or work.networks.look(work.decoded.turned(90 * turns).image)
        return _shipped().outputs(quarter_means(looks[turns]))

    turns, lead = likeliest_turn(scores)
    degrees = (work.found.turned + 90 * turns) % 360
    # Some programs write a wrong sidecar, so less is needed to go back to what the file itself says.
    if lead > (1 if degrees else _FOR_THE_SIDECAR):
        work.turn(degrees, looks[turns])


def likeliest_turn(scores: Callable[[int], Floats]) -> tuple[int, float]:
    """Clockwise quarter turns, and their lead: the sum of their margins in two looks.

    `scores` looks at the picture after so many turns. An upright picture rarely needs the second look.
    """
    first = scores(0)
    if not (turns := int(first.argmax())):
        return 0, 0
    second = scores(turns)
    return turns, float(first[turns] - first[0] + second[0] - second[1:].max())


def quarter_means(look: ImageFeatures) -> Floats:
    return np.asarray(_QUARTERS @ look.features).ravel()


@cache
def _shipped() -> Perceptron:
    return Perceptron.load(WEIGHTS)
