"""The classifier's checks, worked out beforehand for every pair and triple of a few candidates."""

import numpy as np

from detector.assembly.classifier import Classifier, Stack
from detector.assembly.labels import LABELS, MISSING
from detector.assembly.projection import best_appearances
from detector.assembly.segments import Candidates, Floats, Indices, Segments


class Tables:
    """What each option, and each pair and triple of options, takes from a labeling's running sum.

    An option is a label with a segment that may bear it, or with MISSING. A label's options are adjacent.
    """

    def __init__(self, classifier: Classifier, candidates: Candidates) -> None:
        looks = np.concatenate([candidates.appearance, -classifier.missing_costs[None]])
        offered = looks > -np.inf
        labels, rows = offered.T.nonzero()
        self.segments: Indices = np.where(rows < len(candidates.segments), rows, MISSING)
        self.starts: list[int] = labels.searchsorted(np.arange(len(LABELS) + 1)).tolist()
        self.options = np.zeros(looks.shape, np.intp)
        """By segment and label."""
        self.options[rows, labels] = np.arange(len(rows))

        singles, pairs, self.triples = (
            _tabulate(stack, candidates.segments, labels, self.segments) for stack in classifier.stacks
        )
        self.singles: Floats = singles + looks[rows, labels] - best_appearances(candidates)[labels]
        self.pairs: Floats = pairs + pairs.T
        self.pairs[candidates.exclusions().take(rows, axis=0).take(rows, axis=1)] = -np.inf


def _tabulate(stack: Stack, segments: Segments, labels: Indices, chosen: Indices) -> Floats:
    """One axis for each label of a check. Options whose labels have no check in that order get 0."""
    # A triple always starts with the torso, which spares most of the cube.
    first = labels[labels < len(stack.places)]
    checks, present = stack.places.take(first, axis=0), chosen[: len(first)] != MISSING
    for axis in range(1, stack.places.ndim):
        checks, present = checks.take(labels, axis=axis), present[..., None] & (chosen != MISSING)
    table = stack.costs.take(checks)
    cells = np.flatnonzero(present & (checks >= 0))
    if len(cells):
        parts = (segments[chosen[options]] for options in np.unravel_index(cells, checks.shape))
        table.ravel()[cells] = stack.shortfalls(checks.take(cells), *parts)
    return -table
