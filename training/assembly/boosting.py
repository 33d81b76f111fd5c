"""Learning the classifier's two stages from complete configurations: arrays of shape (bodies, labels)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from detector.assembly.classifier import STEPS, Check, Classifier
from detector.assembly.features import Group, measure
from detector.assembly.labels import LABELS, TORSO
from detector.assembly.segments import Segments, joined

TRIM = 0.001
"""Left outside the box at each end of each feature: labels have blunders."""
ROUNDS = 2000
FEATURES_A_ROUND = 32
"""Drawn at random. The features are redundant, and spreading the stumps over them lets every check prune."""


def parts(bodies: Segments, labels: Group) -> list[Segments]:
    return [bodies[:, label] for label in labels]


def bounding_box(positives: Segments, groups: Sequence[Group], trim: float = TRIM) -> list[Check]:
    """Checks that weigh nothing and reject whatever lies outside the range of the positives."""
    checks = []
    for labels in groups:
        features = measure(*parts(positives, labels))
        low, high = np.quantile(features, [trim, 1 - trim], axis=1, keepdims=True).astype(np.float32)
        checks.append(Check(labels, low - 1e-3, high + 1e-3, np.zeros((len(features), STEPS), np.float32)))
    return checks


def weigh(checks: Sequence[Check], bodies: Segments) -> np.ndarray:
    """Each check's weight (rows) for each body (columns)."""
    return np.stack([check.weigh(*parts(bodies, check.labels)) for check in checks])


def in_box(box: Sequence[Check], bodies: Segments) -> Segments:
    return bodies[np.isfinite(weigh(box, bodies)).all(axis=0)]


def hide_parts(count: int, rng: np.random.Generator) -> np.ndarray:
    """Which parts of each of `count` bodies are missing: from none to most, but never the torso."""
    missing = rng.random((count, len(LABELS))) < rng.uniform(0, 0.6, (count, 1))
    missing[:, TORSO] = False
    return missing


def boost(
    box: Sequence[Check],
    positives: Segments,
    negatives: Segments,
    missing: np.ndarray,
    rng: np.random.Generator,
) -> list[Check]:
    """AdaBoost on stumps that split one feature. All examples must lie in the box.

    `missing` marks the hidden parts of the positives, then of the negatives. A stump that needs one abstains,
    so that no part is judged through one neighbour alone.
    """
    bodies = joined([positives, negatives])
    steps = np.vstack([feature_steps(check, bodies, missing) for check in box])
    is_positive = np.arange(len(bodies)) < len(positives)
    truth, cells = np.where(is_positive, 1.0, -1.0), steps + np.uint8(STEPS + 1) * is_positive
    weights = 1 / np.where(is_positive, len(positives), len(negatives))
    table = np.zeros((len(steps), STEPS))
    for _ in range(ROUNDS):
        weights /= weights.sum()
        tried = rng.choice(len(steps), FEATURES_A_ROUND, replace=False)
        counts = np.array([np.bincount(cells[feature], weights, 2 * STEPS + 2) for feature in tried])
        below = counts.reshape(-1, 2, STEPS + 1)[..., :STEPS].cumsum(axis=2)
        # What "positive up to this step" gets wrong and right. The last step's stump is a constant.
        wrong, right = (below + (below[..., -1:] - below)[:, ::-1] + 1e-4).transpose(1, 0, 2)
        row, step = np.unravel_index(np.abs(right**0.5 - wrong**0.5).argmax(), right.shape)
        log_odds = np.log(right[row, step] / wrong[row, step]) * np.where(np.arange(STEPS) <= step, 1, -1)
        table[tried[row]] += log_odds
        weights *= np.exp(-truth * np.append(log_odds / 2, 0)[steps[tried[row]]])
    return with_weights(box, table)


def with_weights(box: Sequence[Check], table: np.ndarray) -> list[Check]:
    """`table` has a row for each feature of each check."""
    tables = np.split(table.astype(np.float32), np.cumsum([len(check.low) for check in box])[:-1])
    return [replace(check, weights=rows) for check, rows in zip(box, tables, strict=True)]


def with_costs(checks: Sequence[Check], positives: Segments, kept: float) -> Classifier:
    """Learn what a missing part pays, so that assuming the best of it gains nothing.

    Each check costs a real person's mean shortfall. Each part costs so much more that the share `kept` of
    real parts score higher than their absence would, before their appearance counts.
    """
    shortfalls = np.array([[check.best] for check in checks]) - weigh(checks, positives)
    means = shortfalls.mean(axis=1, keepdims=True)
    needs = np.array([[label in check.labels for check in checks] for label in LABELS])
    priced = (replace(check, cost=float(mean)) for check, [mean] in zip(checks, means, strict=True))
    return Classifier(
        tuple(priced), np.quantile(needs @ (shortfalls - means), kept, axis=1).astype(np.float32)
    )


def feature_steps(check: Check, bodies: Segments, missing: np.ndarray) -> np.ndarray:
    """From 0 for each feature and body; STEPS where the feature needs a missing part."""
    steps = check.steps(measure(*parts(bodies, check.labels))).clip(1, STEPS) - 1
    return np.where(missing[:, check.labels].any(axis=1), STEPS, steps).astype(np.uint8)
