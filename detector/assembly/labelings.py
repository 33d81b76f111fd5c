"""Building labelings incrementally: for each label in turn, merge, then filter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from detector.assembly.classifier import Check, Classifier
from detector.assembly.labels import LABELS, MISSING
from detector.assembly.projection import Tables, best_appearances, new_checks, project_everything
from detector.assembly.segments import Candidates, Flags, Indices
from detector.boxes import Floats

_FEW = 90
"""Up to so many ways to label a segment, working out every pair beforehand is the quicker search."""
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
        self._prepare()

    def _prepare(self) -> None:
        self._best_appearances = best_appearances(self.candidates)
        self._clashes = self.candidates.pair_costs()

    def build(self, beam: int | None = None) -> Labelings:
        """Every labeling that the classifier accepts, best first.

        A `beam` bounds the work: only so many labelings, the most promising, go on to the next label.
        """
        labelings = self.empty()
        for label in self.classifier.order:
            labelings = self.extend(labelings, label, beam)
        return labelings

    def empty(self) -> Labelings:
        bound = project_everything(self.classifier, self.candidates)
        return Labelings(np.full((1, len(LABELS)), MISSING), np.array([bound], np.float32))

    def extend(self, labelings: Labelings, label: int, beam: int | None = None) -> Labelings:
        without = self.leave_out(labelings, label)
        checks = new_checks(self.classifier.checks, labelings.labelled, label)
        merged = self.filter(self.merge(labelings, label), checks, self.floor(without, beam))
        chosen, sums = np.vstack([merged.chosen, without.chosen]), np.hstack([merged.sums, without.sums])
        return Labelings(chosen, sums, merged.labelled).best(beam)

    def merge(self, labelings: Labelings, label: int) -> Labelings:
        """Each labeling with each segment that may bear the label and that it does not use yet."""
        looks = self.candidates.appearance[:, label]
        options = np.flatnonzero(looks > -np.inf)
        clashes = self._clashes[:, options][labelings.chosen.T.take(labelings.labelled, axis=0)].sum(axis=0)
        rows, columns = np.nonzero(clashes < np.inf)
        chosen = labelings.chosen[rows]
        chosen[:, label] = options[columns]
        sums = labelings.sums[rows] + (looks[options] - self._best_appearances[label])[columns]
        sums -= clashes[rows, columns]
        self.tested += len(sums)
        return Labelings(chosen, sums, (*labelings.labelled, label))

    def filter(self, labelings: Labelings, checks: Iterable[Check], floor: float) -> Labelings:
        """Those that stay above `floor`. Each check sees only what the ones before it let through."""
        labelings = labelings[labelings.sums > floor]
        for check in checks:
            columns = labelings.chosen.T[list(check.labels)]
            present = columns.min(axis=0) != MISSING
            change = np.full(len(labelings), -check.cost, np.float32)
            if present.any():
                parts = (self.candidates.segments[column[present]] for column in columns)
                change[present] = check.weigh(*parts) - check.best
            labelings = replace(labelings, sums=labelings.sums + change)
            labelings = labelings[labelings.sums > floor]
        return labelings

    def leave_out(self, labelings: Labelings, label: int) -> Labelings:
        """Those that can still be accepted with this part missing."""
        cost = self.classifier.missing_costs[label] + self._best_appearances[label]
        cost += sum(check.cost for check in new_checks(self.classifier.checks, labelings.labelled, label))
        without = Labelings(labelings.chosen, labelings.sums - cost, (*labelings.labelled, label))
        return without[(without.sums > self.classifier.bar) & self._may_have_enough_parts(without)]

    def floor(self, without: Labelings, beam: int | None) -> float:
        """Once the labelings that lack a part fill the beam, nothing below the last of them can enter it."""
        return float(without.sums.min()) if len(without) == beam else self.classifier.bar

    def _may_have_enough_parts(self, labelings: Labelings) -> Flags:
        missing = (labelings.chosen[:, labelings.labelled] == MISSING).sum(axis=1)
        return np.asarray(missing <= len(LABELS) - self.classifier.least_parts)


class TableBuilder(Builder):
    """The same search, with the checks on pairs looked up as it merges.

    With few candidates, the calls that compute features cost far more than the features that pruning spares.
    """

    def _prepare(self) -> None:
        self._tables = Tables(self.classifier, self.candidates)

    def extend(self, labelings: Labelings, label: int, beam: int | None = None) -> Labelings:
        tables, classifier = self._tables, self.classifier
        new = slice(*tables.starts[label : label + 2])
        options = tables.options[labelings.chosen, _COLUMNS].T.take(labelings.labelled, axis=0)
        sums = np.add.reduce(tables.pairs[:, new].take(options, axis=0)) + tables.singles[new]
        sums += labelings.sums[:, None]
        self.tested += sums.size
        is_final = not (classifier.other_checks or classifier.least_parts)
        order = (-sums).argsort(axis=None, kind="stable")[: np.count_nonzero(sums > classifier.bar)]
        order = order[:beam] if is_final else order
        rows, columns = divmod(order, sums.shape[1])
        merged = Labelings(
            labelings.chosen.take(rows, axis=0), sums.take(order), (*labelings.labelled, label)
        )
        merged.chosen[:, label] = tables.segments[new].take(columns)
        if is_final:
            return merged
        checks = new_checks(classifier.other_checks, labelings.labelled, label)
        return self.filter(merged[self._may_have_enough_parts(merged)], checks, classifier.bar).best(beam)


def best_labelings(classifier: Classifier, candidates: Candidates, beam: int) -> Labelings:
    """The assembler's search, for either source of segments."""
    few = np.count_nonzero(candidates.appearance > -np.inf) <= _FEW
    return (TableBuilder if few else Builder)(classifier, candidates).build(beam)
