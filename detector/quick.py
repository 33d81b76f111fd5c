"""The first look's people step: `person` where that is plain, from the small tower's patches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from detector.boxes import Floats
from detector.findings import Findings
from detector.networks import DATA
from detector.networks.gate import gate_odds, shipped_gates
from detector.work import Work

GATES = DATA / "quick_gate.npz"
"""Gates for single patches, and as `overall` the weights and the bias for the mean of all."""


def presence(batch: Sequence[Work]) -> list[Findings]:
    """Never `clear`: at this size a distant figure leaves no trace."""
    return [
        replace(work.found, presence="person" if _odds(look.features) > 0 else "unsure")
        for work, look in zip(batch, Work.features(batch), strict=True)
    ]


def _odds(features: Floats) -> float:
    return gate_odds(features, shipped_gates(GATES)) + float(np.append(features.mean(axis=0), 1) @ _overall())


@cache
def _overall() -> Floats:
    with np.load(GATES) as arrays:
        return np.asarray(arrays["overall"])
