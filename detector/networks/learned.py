"""What training/presence.py has learned, and its files."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from detector.networks.models import DATA
from detector.networks.rules import Rules
from detector.perceptron import Perceptron


class Learned(NamedTuple):
    gates: tuple[Perceptron, ...]
    """Those of the cross-validation that set the thresholds. One trained anew would have odds of its own."""
    rescorer: Perceptron
    rules: Rules
    monochrome_rules: Rules

    @classmethod
    def load(cls) -> "Learned":
        gates, [rescorer] = _load("gate"), _load("rescorer")
        rules = json.loads((DATA / "rules.json").read_bytes())
        return cls(gates, rescorer, Rules(**rules["colour"]), Rules(**rules["monochrome"]))

    def save(self) -> None:
        _save("gate", self.gates)
        _save("rescorer", [self.rescorer])
        rules = {"colour": asdict(self.rules), "monochrome": asdict(self.monochrome_rules)}
        (DATA / "rules.json").write_text(json.dumps(rules, indent=2) + "\n")


def _load(name: str) -> tuple[Perceptron, ...]:
    with np.load(DATA / f"{name}.npz") as stacks:
        layers = [stack.astype(np.float32) for stack in stacks.values()]
    return tuple(map(Perceptron, zip(*layers, strict=True)))


def _save(name: str, perceptrons: Sequence[Perceptron]) -> None:
    """An array for each layer, with a row for each perceptron."""
    layers = zip(*(each.layers for each in perceptrons), strict=True)
    np.savez(DATA / f"{name}.npz", *(np.array(stack, np.float16) for stack in layers), allow_pickle=False)
