"""The classifier: a bounding box, then boosted stumps, regrouped as one step function a feature.

The paper accepts a labeling when the stumps that vote for it hold over half of the weight. Here a stump adds
its weight or takes it away, which puts the same decision at 0 and lets the sum be read as log-odds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from detector.assembly.features import Group, measure
from detector.assembly.labels import LABELS
from detector.assembly.segments import Indices, Segments
from detector.boxes import Floats

WEIGHTS = Path(__file__).with_name("classifier.npz")
STEPS = 32
"""Stumps split a feature on a grid of this many steps across the box."""


@dataclass(frozen=True)
class Check:
    """The part of the classifier that depends on one group of labels. Each array has a row a feature."""

    labels: Group
    low: Floats
    high: Floats
    weights: Floats
    """The summed votes of the stumps, for each step."""
    cost: float = 0
    """Paid when one of the parts is missing: how far real people fall short of `best`, on average."""
    outside: float = -np.inf
    """What a feature outside the box adds to the weight of its nearest step. The paper's box rejects."""

    def steps(self, features: Floats) -> Indices:
        """From 1 to STEPS inside the box; 0 below it and STEPS + 1 above."""
        return _steps(features, self.low, STEPS / (self.high - self.low))

    def weigh(self, *parts: Segments) -> Floats:
        """The summed weight of the group's features for each row of parts."""
        table, rows = self.table
        return np.asarray(table.take(self.steps(measure(*parts)) + rows).sum(axis=0))

    @cached_property
    def best(self) -> float:
        return float(self.weights.max(axis=1).sum())

    @cached_property
    def table(self) -> tuple[Floats, Indices]:
        """The weights with those outside the box at both ends, and where each feature's row starts."""
        table = np.pad(self.weights, ((0, 0), (1, 1)), "edge")
        table[:, [0, -1]] += self.outside
        return table, np.arange(0, table.size, STEPS + 2)[:, None]


def _steps(features: Floats, low: Floats, density: Floats) -> Indices:
    return np.asarray(np.minimum(np.maximum((features - low) * density + 1, 0), STEPS + 1), np.intp)


class PairChecks:
    """All checks on two labels side by side, so that one pass weighs pairs of parts for any of them."""

    def __init__(self, checks: Sequence[Check]) -> None:
        self.places = np.full((len(LABELS), len(LABELS)), -1)
        """The check of each two labels; -1 where there is none."""
        for place, check in enumerate(checks):
            self.places[check.labels] = place
        self.costs = np.array([*(check.cost for check in checks), 0], np.float32)
        self._best = np.array([check.best for check in checks], np.float32)
        self._low = np.array([check.low[:, 0] for check in checks]).T.copy()
        self._density = np.asarray(
            STEPS / (np.array([check.high[:, 0] for check in checks]).T - self._low), np.float32
        )
        self._table = np.array([check.table[0] for check in checks])
        self._rows = np.arange(0, self._table.size, STEPS + 2).reshape(self._low.shape[::-1]).T.copy()

    def shortfalls(self, checks: Indices, *parts: Segments) -> Floats:
        """How far each row of parts falls short of its check's best."""
        low, density = self._low.take(checks, axis=1), self._density.take(checks, axis=1)
        weights = self._table.take(_steps(measure(*parts), low, density) + self._rows.take(checks, axis=1))
        return np.asarray(self._best.take(checks) - weights.sum(axis=0))


@dataclass(frozen=True)
class Classifier:
    checks: tuple[Check, ...]
    """Of the checks that a new label makes possible, those on pairs run first, and the rest in this order."""
    missing_costs: Floats
    """What each missing part pays on top of the costs of the checks that need it; inf if it is required."""
    order: tuple[int, ...] = tuple(LABELS)
    """In which labels are added to a labeling."""
    least_parts: int = 0
    bar: float = 0
    """A labeling is accepted above this score."""

    @cached_property
    def best(self) -> float:
        return sum(check.best for check in self.checks)

    @cached_property
    def pair_checks(self) -> PairChecks:
        return PairChecks([check for check in self.checks if len(check.labels) == 2])

    @cached_property
    def other_checks(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if len(check.labels) != 2)

    def arrays(self) -> dict[str, np.ndarray]:
        checks = {"-".join(map(str, c.labels)): np.hstack([c.low, c.high, c.weights]) for c in self.checks}
        fields = {
            name: np.array(getattr(self, name)) for name in ("missing_costs", "order", "least_parts", "bar")
        }
        return {"check_costs": np.array([(c.cost, c.outside) for c in self.checks]), **fields, **checks}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier":
        tables = [(name, arrays[name]) for name in arrays if name[0].isdigit()]
        checks = (
            Check(tuple(map(int, name.split("-"))), table[:, :1], table[:, 1:2], table[:, 2:], *costs)
            for (name, table), costs in zip(tables, arrays["check_costs"].tolist(), strict=True)
        )
        order, least_parts, bar = (arrays[name].tolist() for name in ("order", "least_parts", "bar"))
        return cls(tuple(checks), arrays["missing_costs"], tuple(order), least_parts, bar)


@cache
def shipped_classifier() -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier.from_arrays(arrays)
