"""A second opinion on presence, from the patches of the picture tower that runs anyway."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detector.networks import DATA
from detector.perceptron import Perceptron

WEIGHTS = DATA / "gate.npz"
BEST_PATCHES = 3
_SHORTLIST = 16


@cache
def shipped_gates(weights: Path = WEIGHTS) -> tuple[Perceptron, ...]:
    """Those of the cross-validation that set the thresholds. One trained anew would have odds of its own."""
    return tuple(map(Perceptron, zip(*Perceptron.load(weights).layers, strict=True)))


def gate_odds(features: NDArray[np.float32], gates: Sequence[Perceptron] = ()) -> float:
    """The log-odds that the picture shows a person: the mean over each gate's most person-like patches.

    The first gate picks the few patches that all of them read.
    """
    gates = gates or shipped_gates()
    likely = features[np.argsort(gates[0](features))[-_SHORTLIST:]]
    return float(np.mean([np.sort(gate(likely))[-BEST_PATCHES:] for gate in gates]))
