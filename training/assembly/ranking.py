"""Boosting stumps on pairs of configurations of one person, of which the first is the true one.

The neural engine knows that there is a person and has only to choose. Trained on pairs, the stumps learn what
sets the truth apart from its rivals, and nothing of what the two have in common.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from detector.assembly.classifier import STEPS, Check
from detector.assembly.segments import Segments
from training.assembly.boosting import FEATURES_A_ROUND, feature_steps, with_weights

ROUNDS = 200
RATE = 0.4
PRIOR = 300
"""In pairs. It keeps a stump that few pairs speak for from weighing much."""


def boost_pairs(
    box: Sequence[Check], better: Segments, worse: Segments, missing: np.ndarray, rng: np.random.Generator
) -> list[Check]:
    """Newton steps on the logistic loss of each pair's margin. A stump that needs a missing part abstains."""
    firsts, seconds = (
        np.vstack([feature_steps(check, each, missing) for check in box]) for each in (better, worse)
    )
    split = [np.flatnonzero(row) for row in firsts != seconds]
    ends = [
        (a[rows].astype(np.intp), b[rows].astype(np.intp))
        for a, b, rows in zip(firsts, seconds, split, strict=True)
    ]
    bounds = [(np.minimum(a, b), np.maximum(a, b)) for a, b in ends]
    margins, table = np.zeros(len(better)), np.zeros((len(firsts), STEPS))

    def between(starts: np.ndarray, stops: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each step, the weight of the pairs that have started by it, less those that have stopped."""
        return (np.bincount(starts, weights, STEPS) - np.bincount(stops, weights, STEPS)).cumsum()

    for _ in range(ROUNDS):
        errors = expit(-margins)
        doubts = errors * (1 - errors)
        tried = rng.choice(len(table), FEATURES_A_ROUND, replace=False)
        slopes = np.array([between(*ends[each], errors[split[each]]) for each in tried])
        bends = np.array([between(*bounds[each], doubts[split[each]]) for each in tried]) + PRIOR
        row, step = np.unravel_index((slopes**2 / bends).argmax(), slopes.shape)
        feature, stump = tried[row], RATE * slopes[row, step] / bends[row, step] * (np.arange(STEPS) <= step)
        table[feature] += stump
        margins[split[feature]] += stump[ends[feature][0]] - stump[ends[feature][1]]
    return [replace(check, outside=0) for check in with_weights(box, table)]
