"""Building labelings incrementally: for each label in turn, merge, then filter."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from detector.assembly.classifier import Check, Classifier
from detector.assembly.labels import LABELS, LEAST_PARTS, MISSING, TORSO
from detector.assembly.projection import best_appearances, new_checks, project_everything
from detector.assembly.segments import Candidates, Floats, Indices, same_evidence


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
        self._best_appearances = best_appearances(candidates)
        # The extra last row is the one that MISSING indexes.
        self._taken = np.pad(same_evidence(candidates.segments, candidates.segments), ((0, 1), (0, 0)))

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
        checks = new_checks(self.classifier, labelings.labelled, label)
        merged = self.filter(self.merge(labelings, label), checks, self.floor(without, beam))
        chosen, sums = np.vstack([merged.chosen, without.chosen]), np.hstack([merged.sums, without.sums])
        return Labelings(chosen, sums, merged.labelled).best(beam)

    def merge(self, labelings: Labelings, label: int) -> Labelings:
        """Each labeling with each segment that may bear the label and that it does not use yet."""
        looks = self.candidates.appearance[:, label]
        options = np.flatnonzero(looks > -np.inf)
        taken = self._taken[:, options][labelings.chosen[:, labelings.labelled]].any(axis=1)
        rows, columns = np.nonzero(~taken)
        chosen = labelings.chosen[rows]
        chosen[:, label] = options[columns]
        sums = labelings.sums[rows] + (looks[options] - self._best_appearances[label])[columns]
        self.tested += len(sums)
        return Labelings(chosen, sums, (*labelings.labelled, label))

    def filter(self, labelings: Labelings, checks: Iterable[Check], floor: float = 0) -> Labelings:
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
        cost += sum(check.cost for check in new_checks(self.classifier, labelings.labelled, label))
        without = Labelings(labelings.chosen, labelings.sums - cost, (*labelings.labelled, label))
        missing = (without.chosen[:, without.labelled] == MISSING).sum(axis=1)
        return without[(without.sums > 0) & (missing <= len(LABELS) - LEAST_PARTS) & (label != TORSO)]

    @staticmethod
    def floor(without: Labelings, beam: int | None) -> float:
        """Once the labelings that lack a part fill the beam, nothing below the last of them can enter it."""
        return float(without.sums.min()) if len(without) == beam else 0
