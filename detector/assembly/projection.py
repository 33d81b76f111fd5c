"""Projected classifiers: the most that any completion of a partial labeling could score.

A labeling carries that bound as its running sum. It starts with every feature and every part's appearance at
its best, and falls as each becomes known, so only the features that need the newest segment are computed.
"""

from collections.abc import Collection, Iterable

import numpy as np

from detector.assembly.classifier import Check, Classifier
from detector.assembly.segments import Candidates, Floats


def best_appearances(candidates: Candidates) -> Floats:
    """For each label. Never below 0, so never below what a missing part gets."""
    return np.asarray(candidates.appearance.max(axis=0, initial=0))


def project_everything(classifier: Classifier, candidates: Candidates) -> float:
    """The bound of the empty labeling."""
    return classifier.best + float(best_appearances(candidates).sum())


def new_checks(checks: Iterable[Check], labelled: Collection[int], label: int) -> list[Check]:
    """The checks that were projected away until `label` joined those already `labelled`."""
    known = {*labelled, label}
    return [check for check in checks if label in check.labels and known.issuperset(check.labels)]
