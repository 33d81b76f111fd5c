"""Statues, dolls and toys look like people to a box detector. SigLIP 2 can tell them apart."""

from functools import cache

import numpy as np

from detector.boxes import Floats
from detector.networks import DATA
from detector.networks.engine import ImageFeatures
from detector.networks.windows import Window
from detector.work import Work

WEIGHTS = DATA / "effigies.npz"


def lifelessness(embedding: Floats, effigies: Floats, people: Floats) -> Floats:
    """By how much the best description of an effigy fits better than the best one of living people."""
    return np.asarray((embedding @ effigies.T).max(axis=-1) - (embedding @ people.T).max(axis=-1))


def shows_effigy(work: Work, figure: Floats | None) -> bool:
    """Whether the picture is of an effigy. `figure` is the box, in shares, of what seems to be a person.

    It must look half as lifeless by itself, since people stand beside sculptures and toys.
    """
    if not _is_lifeless(Work.features([work])[0], 1):
        return False
    if figure is None:
        return True
    window = Window(figure[:2], figure[:2] + figure[2:].clip(min=0.01))
    return _is_lifeless(work.networks.look(window.cut(work.decoded.image)), 0.5)


def _is_lifeless(look: ImageFeatures, share: float) -> bool:
    effigies, people, level = _learned()
    return bool(lifelessness(look.embedding, effigies, people) > share * level)


@cache
def _learned() -> list[Floats]:
    with np.load(WEIGHTS) as arrays:
        return [arrays[name].astype(np.float32) for name in ("effigies", "people", "level")]
