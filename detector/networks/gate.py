"""A second opinion on presence, from the patches of the picture tower that runs anyway."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from detector.perceptron import Perceptron

BEST_PATCHES = 3
_SHORTLIST = 16


def gate_odds(features: NDArray[np.float32], gates: Sequence[Perceptron]) -> float:
    """The log-odds that the picture shows a person: the mean over each gate's most person-like patches.

    The first gate picks the few patches that all of them read.
    """
    likely = features[np.argsort(gates[0](features))[-_SHORTLIST:]]
    return float(np.mean([np.sort(gate(likely))[-BEST_PATCHES:] for gate in gates]))
