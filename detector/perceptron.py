"""A perceptron too small to be worth an inference runtime."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from detector.boxes import Floats


@dataclass(frozen=True)
class Perceptron:
    """Each layer is a matrix of shape (inputs + 1, outputs) whose last row is the bias."""

    layers: tuple[Floats, ...]

    def __call__(self, features: Floats) -> Floats:
        """The log-odds of each row of `features`."""
        return self.outputs(features)[:, 0]

    def outputs(self, features: Floats) -> Floats:
        values = features
        for layer in self.layers:
            values = values @ layer[:-1]
            values += layer[-1]
            if layer is not self.layers[-1]:
                np.maximum(values, 0, out=values)
        return values

    def shifted(self, threshold: float) -> "Perceptron":
        """The same perceptron with its decision moved from `threshold` to 0."""
        last = self.layers[-1].copy()
        last[-1] -= threshold
        return Perceptron((*self.layers[:-1], last))

    def arrays(self) -> dict[str, Floats]:
        return {f"layer{number}": layer for number, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "Perceptron":
        names = takewhile(arrays.__contains__, (f"layer{number}" for number in count()))
        return cls(tuple(arrays[name] for name in names))

    @classmethod
    def load(cls, path: Path) -> "Perceptron":
        with np.load(path) as arrays:
            return cls.from_arrays({name: each.astype(np.float32) for name, each in arrays.items()})
