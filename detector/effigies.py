"""Statues, dolls and toys look like people to a box detector. SigLIP 2 can tell them apart."""

from functools import cache

import numpy as np

from detector.boxes import Floats
from detector.networks import DATA

WEIGHTS = DATA / "effigies.npz"


def lifelessness(embedding: Floats, effigies: Floats, people: Floats) -> Floats:
    """By how much the best description of an effigy fits better than the best one of living people."""
    return np.asarray((embedding @ effigies.T).max(axis=-1) - (embedding @ people.T).max(axis=-1))


def shows_effigy(embedding: Floats, surely: bool = True) -> bool:
    """Whether the picture is of an effigy. If it only may be, its people count, but it is not about them."""
    effigies, people, levels = _learned()
    return bool(lifelessness(embedding, effigies, people) > levels[int(surely)])


@cache
def _learned() -> list[Floats]:
    with np.load(WEIGHTS) as arrays:
        return [arrays[name].astype(np.float32) for name in ("effigies", "people", "levels")]
