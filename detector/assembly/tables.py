"""The classifier's checks on two parts, worked out beforehand for every pair of a few candidates."""

import numpy as np

from detector.assembly.classifier import Classifier
from detector.assembly.labels import LABELS, MISSING
from detector.assembly.projection import best_appearances
from detector.assembly.segments import Candidates, Floats, Indices

_BOUNDS = np.arange(len(LABELS) + 1)


class Tables:
    """What each option, and each pair of options, takes from a labeling's running sum.

    An option is a label with a segment that may bear it, or with MISSING. A label's options are adjacent.
    """

    def __init__(self, classifier: Classifier, candidates: Candidates) -> None:
        # The extra last row is the one that MISSING indexes.
        looks = np.concatenate([candidates.appearance, -classifier.missing_costs[None]])
        labels, rows = (-np.inf < looks.T).nonzero()
        present = rows < len(candidates.segments)
        self.segments: Indices = np.where(present, rows, MISSING)
        self.starts: list[int] = labels.searchsorted(_BOUNDS).tolist()
        self.options = np.zeros(looks.shape, np.intp)
        """By segment and label."""
        self.options[rows, labels] = np.arange(len(rows))
        self.singles: Floats = (looks - best_appearances(candidates))[rows, labels]

        stack = classifier.pair_checks
        checks = stack.places.take(labels, axis=1).take(labels, axis=0)
        shortfalls = stack.costs.take(checks)
        first, second = ((checks >= 0) & present & present[:, None]).nonzero()
        if len(first):
            parts = candidates.segments[rows[first]], candidates.segments[rows[second]]
            shortfalls[first, second] = stack.shortfalls(checks[first, second], *parts)
        clashes = candidates.pair_costs().take(rows, axis=1).take(rows, axis=0)
        self.pairs: Floats = -(clashes + shortfalls + shortfalls.T)
