"""The first look: an embedding, and `person` where that is plain, from a small picture tower."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from detector.findings import Findings
from detector.networks import DATA
from detector.networks.engine import unit
from detector.networks.gate import gate_odds
from detector.perceptron import Floats, Perceptron
from detector.work import Work

GATE = DATA / "quick_gate.npz"
SPREAD = DATA / "quick_spread.npy"
"""A row to multiply embeddings by and a row to add, so that they rank with full ones on equal terms."""


def embedding(batch: Sequence[Work]) -> list[Findings]:
    _, (gain, shift) = _shipped()
    pairs = zip(batch, Work.features(batch), strict=True)
    return [replace(work.found, embedding=unit(look.embedding * gain + shift)) for work, look in pairs]


def presence(batch: Sequence[Work]) -> list[Findings]:
    """Never `clear`: at this size a distant figure leaves no trace."""
    gate, _ = _shipped()
    return [
        replace(work.found, presence="person" if gate_odds(look.features, [gate]) > 0 else "unsure")
        for work, look in zip(batch, Work.features(batch), strict=True)
    ]


@cache
def _shipped() -> tuple[Perceptron, Floats]:
    return Perceptron.load(GATE), np.load(SPREAD)
