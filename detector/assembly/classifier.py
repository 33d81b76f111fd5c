"""The classifier: a bounding box, then boosted stumps, regrouped as one step function a feature.

The paper accepts a labeling when the stumps that vote for it hold over half of the weight. Here a stump adds
its weight or takes it away, which puts the same decision at 0 and lets the sum be read as log-odds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from detector.assembly.features import Group, measure
from detector.assembly.labels import LABELS, LEAST_PARTS, MISSING, TORSO
from detector.assembly.segments import Candidates, Floats, Indices, Segments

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

    def steps(self, features: Floats) -> Indices:
        """From 1 to STEPS inside the box; 0 below it and STEPS + 1 above."""
        place = (features - self.low) * (STEPS / (self.high - self.low)) + 1
        return np.asarray(np.minimum(np.maximum(place, 0), STEPS + 1), np.intp)

    def weigh(self, *parts: Segments) -> Floats:
        """The summed weight of the group's features for each row of parts; -inf outside the box."""
        table, rows = self._table
        return np.asarray(table.take(self.steps(measure(*parts)) + rows).sum(axis=0))

    @cached_property
    def best(self) -> float:
        return float(self.weights.max(axis=1).sum())

    @cached_property
    def _table(self) -> tuple[Floats, Indices]:
        table = np.pad(self.weights, ((0, 0), (1, 1)), constant_values=-np.inf)
        return table, np.arange(0, table.size, STEPS + 2)[:, None]


@dataclass(frozen=True)
class Classifier:
    checks: tuple[Check, ...]
    """Of the checks that a new label makes possible, the earlier ones run first."""
    missing_costs: Floats
    """What each missing part pays on top of the costs of the checks that need it."""
    order: tuple[int, ...] = tuple(LABELS)
    """In which labels are added to a labeling."""

    def score(self, candidates: Candidates, labelings: Indices) -> Floats:
        """Score complete labelings, rows of a segment for each label, from scratch. Above 0 is a person.

        A feature that needs a missing part is projected away, which assumes its best value; the costs
        pay for that.
        """
        present = labelings != MISSING
        looks = candidates.appearance[labelings, LABELS]
        total = np.where(present, looks, -self.missing_costs).sum(axis=1)
        for check in self.checks:
            weights = check.weigh(*(candidates.segments[labelings[:, label]] for label in check.labels))
            total += np.where(present[:, check.labels].all(axis=1), weights, check.best - check.cost)
        return np.where(present[:, TORSO] & (present.sum(axis=1) >= LEAST_PARTS), total, -np.inf)

    def arrays(self) -> dict[str, np.ndarray]:
        checks = {"-".join(map(str, c.labels)): np.hstack([c.low, c.high, c.weights]) for c in self.checks}
        costs = {"missing_costs": self.missing_costs, "check_costs": np.array([c.cost for c in self.checks])}
        return {"order": np.array(self.order), **costs, **checks}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Classifier":
        tables = dict(arrays)
        order, missing_costs, costs = map(tables.pop, ("order", "missing_costs", "check_costs"))
        checks = (
            Check(tuple(map(int, name.split("-"))), table[:, :1], table[:, 1:2], table[:, 2:], cost)
            for (name, table), cost in zip(tables.items(), costs.tolist(), strict=True)
        )
        return cls(tuple(checks), missing_costs, tuple(order.tolist()))


@cache
def shipped_classifier() -> Classifier:
    with np.load(WEIGHTS) as arrays:
        return Classifier.from_arrays(arrays)
