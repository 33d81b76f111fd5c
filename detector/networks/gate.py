"""A second opinion on presence, from the patches of the picture tower that runs anyway."""

import numpy as np
from numpy.typing import NDArray

from detector.perceptron import Perceptron

BEST_PATCHES = 3


def gate_odds(features: NDArray[np.float32], gate: Perceptron) -> float:
    """The log-odds that the picture shows a person: the mean over its most person-like patches."""
    return float(np.sort(gate(features))[-BEST_PATCHES:].mean())
