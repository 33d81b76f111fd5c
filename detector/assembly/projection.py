"""Projected classifiers: the most that any completion of a partial labeling could score.

A labeling carries that bound as its running sum. It starts with every feature and every part's appearance at
its best, and falls as each becomes known, so only the features that need the newest segment are weighed.
"""

from collections.abc import Collection, Iterable

import numpy as np

from detector.assembly.classifier import Check, Classifier
from detector.assembly.labels import LABELS, MISSING
from detector.assembly.segments import Candidates, Indices
from detector.boxes import Floats

_BOUNDS = np.arange(len(LABELS) + 1)


def new_checks(checks: Iterable[Check], labelled: Collection[int], label: int) -> list[Check]:
    """The checks that were projected away until `label` joined those already `labelled`."""
    known = {*labelled, label}
    return [check for check in checks if label in check.labels and known.issuperset(check.labels)]


class Tables:
    """What each option, and each pair of options, takes from a labeling's running sum.

    An option is a label with a segment that may bear it, or with MISSING. A label's options are adjacent.
    Many labelings share a pair, so each pair is weighed once, beforehand.
    """

    def __init__(self, classifier: Classifier, candidates: Candidates) -> None:
        best_looks = candidates.appearance.max(axis=0, initial=0)  # Never below what a missing part gets.
        self.bound = classifier.best + float(best_looks.sum())
        """That of the empty labeling."""
        # The extra last row is the one that MISSING indexes.
        looks = np.concatenate([candidates.appearance, -classifier.missing_costs[None]])
        labels, rows = (-np.inf < looks.T).nonzero()
        present = rows < len(candidates.segments)
        self.segments: Indices = np.where(present, rows, MISSING)
        self.starts: list[int] = labels.searchsorted(_BOUNDS).tolist()
        self.options = np.zeros(looks.shape, np.intp)
        """By segment and label."""
        self.options[rows, labels] = np.arange(len(rows))
        self.singles: Floats = (looks - best_looks)[rows, labels]

        stack = classifier.pair_checks
        checks = stack.places.take(labels, axis=1).take(labels, axis=0)
        shortfalls = stack.costs.take(checks)
        first, second = ((checks >= 0) & present & present[:, None]).nonzero()
        if len(first):
            parts = candidates.segments[rows[first]], candidates.segments[rows[second]]
            shortfalls[first, second] = stack.shortfalls(checks[first, second], *parts)
        clashes = candidates.pair_costs().take(rows, axis=1).take(rows, axis=0)
        self.pairs: Floats = -(clashes + shortfalls + shortfalls.T)
