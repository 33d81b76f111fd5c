"""Building labelings incrementally: for each label in turn, merge, then filter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from detector.assembly.classifier import Check, Classifier
from detector.assembly.labels import LABELS, MISSING
from detector.assembly.projection import Tables, new_checks
from detector.assembly.segments import Candidates, Indices
from detector.boxes import Floats

_COLUMNS = np.array(LABELS)


@dataclass(frozen=True)
class Labelings:
    chosen: Indices
    """A row a labeling and a column a label: a segment's index, or MISSING."""
    sums: Floats
    """What the projected classifier gives each; the score, once every label has had its turn."""
    labelled: tuple[int, ...] = ()
    """The labels that have had their turn."""

    def __len__(self) -> int:
        return len(self.sums)

    def __getitem__(self, index: Any) -> Labelings:
        return Labelings(self.chosen[index], self.sums[index], self.labelled)

    def best(self, count: int | None) -> Labelings:
        return self[np.argsort(-self.sums, kind="stable")[:count]]


class Builder:
    """Builds the labelings of one set of candidates. `tested` counts those that reached a filter."""

    def __init__(self, classifier: Classifier, candidates: Candidates) -> None:
        self.classifier, self.candidates = classifier, candidates
        self.tested = 0
        self._tables = Tables(classifier, candidates)

    def build(self, beam: int | None = None) -> Labelings:
        """Every labeling that the classifier accepts, best first.

        A `beam` bounds the work: only so many labelings, the most promising, go on to the next label.
        """
        labelings = self.empty()
        for label in self.classifier.order:
            labelings = self.extend(labelings, label, beam)
        return labelings

    def empty(self) -> Labelings:
        return Labelings(np.full((1, len(LABELS)), MISSING), np.array([self._tables.bound], np.float32))

    def extend(self, labelings: Labelings, label: int, beam: int | None = None) -> Labelings:
        checks = new_checks(self.classifier.other_checks, labelings.labelled, label)
        if not (checks or self.classifier.least_parts):
            return self.merge(labelings, label, beam)
        return self.filter(self.merge(labelings, label), checks).best(beam)

    def merge(self, labelings: Labelings, label: int, most: int | None = None) -> Labelings:
        """Each labeling with each of the label's options that the checks on pairs allow, best first."""
        tables = self._tables
        new = slice(*tables.starts[label : label + 2])
        options = tables.options[labelings.chosen, _COLUMNS].T.take(labelings.labelled, axis=0)
        sums = np.add.reduce(tables.pairs[:, new].take(options, axis=0)) + tables.singles[new]
        sums += labelings.sums[:, None]
        self.tested += sums.size
        order = (-sums).argsort(axis=None, kind="stable")[: np.count_nonzero(sums > self.classifier.bar)]
        rows, columns = divmod(order[:most], sums.shape[1])
        chosen = labelings.chosen.take(rows, axis=0)
        chosen[:, label] = tables.segments[new].take(columns)
        return Labelings(chosen, sums[rows, columns], (*labelings.labelled, label))

    def filter(self, labelings: Labelings, checks: Iterable[Check]) -> Labelings:
        """Those that can still be accepted. Each check sees only what the ones before it let through."""
        missing = (labelings.chosen[:, labelings.labelled] == MISSING).sum(axis=1)
        labelings = labelings[missing <= len(LABELS) - self.classifier.least_parts]
        for check in checks:
            columns = labelings.chosen.T[list(check.labels)]
            present = columns.min(axis=0) != MISSING
            change = np.full(len(labelings), -check.cost, np.float32)
            if present.any():
                parts = (self.candidates.segments[column[present]] for column in columns)
                change[present] = check.weigh(*parts) - check.best
            labelings = replace(labelings, sums=labelings.sums + change)
            labelings = labelings[labelings.sums > self.classifier.bar]
        return labelings
