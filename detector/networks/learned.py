"""What training/presence.py has learned, and its files."""

import json
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from detector.networks.models import DATA
from detector.networks.rules import Rules
from detector.perceptron import Perceptron


class Learned(NamedTuple):
    gate: Perceptron
    rescorer: Perceptron
    rules: Rules
    monochrome_rules: Rules

    @classmethod
    def load(cls) -> "Learned":
        def perceptron(name: str) -> Perceptron:
            with np.load(DATA / f"{name}.npz") as arrays:
                return Perceptron.from_arrays({key: arrays[key].astype(np.float32) for key in arrays})

        rules = json.loads((DATA / "rules.json").read_bytes())
        return cls(
            perceptron("gate"), perceptron("rescorer"), Rules(**rules["colour"]), Rules(**rules["monochrome"])
        )

    def save(self) -> None:
        for name, perceptron in (("gate", self.gate), ("rescorer", self.rescorer)):
            halves = {key: layer.astype(np.float16) for key, layer in perceptron.arrays().items()}
            np.savez(DATA / f"{name}.npz", allow_pickle=False, **halves)
        rules = {"colour": asdict(self.rules), "monochrome": asdict(self.monochrome_rules)}
        (DATA / "rules.json").write_text(json.dumps(rules, indent=2) + "\n")
