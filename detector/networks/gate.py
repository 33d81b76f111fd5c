"""A second opinion on presence, from the patches of the picture tower that runs anyway."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from detector.networks.models import DATA
from detector.perceptron import Perceptron

GATE_FILE = DATA / "gate.npz"
BEST_PATCHES = 3


@dataclass(frozen=True)
class Gate:
    patch_odds: Perceptron

    def __call__(self, features: NDArray[np.float32]) -> float:
        """The log-odds that the picture shows a person: the mean over its most person-like patches."""
        return float(np.sort(self.patch_odds(features))[-BEST_PATCHES:].mean())

    @staticmethod
    @cache
    def shipped() -> "Gate":
        with np.load(GATE_FILE) as arrays:
            return Gate(Perceptron.from_arrays({name: arrays[name].astype(np.float32) for name in arrays}))
