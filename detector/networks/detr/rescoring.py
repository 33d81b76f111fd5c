"""Person scores that take the other boxes into account.

Below the size it was trained at, DETR gives high scores to second boxes on one person and to chance boxes in
a crowd. A small perceptron turns each score into the chance that the box is a further, real person.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from detector.boxes import areas, intersections, overlaps
from detector.networks import DATA
from detector.networks.detections import LEAST_OBJECT, Detections
from detector.networks.detr.predictions import WORTH_A_LOOK, Predictions
from detector.networks.labels import OBJECTS, PERSON
from detector.perceptron import Perceptron

WEIGHTS = DATA / "rescorer.npz"
_EDGE = 0.01
_IS_OBJECT = np.isin(np.arange(92), list(OBJECTS))


def describe_boxes(
    predictions: Predictions, gate_odds: float
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The rows that may be people, best first, and the features of each."""
    odds, chances = predictions.person_odds, predictions.probabilities[:, PERSON]
    rows = np.argsort(-chances, kind="stable")[: max(1, np.count_nonzero(chances >= WORTH_A_LOOK))]
    boxes, odds, chances = predictions.boxes[rows], odds[rows], chances[rows]
    area, overlap = areas(boxes).clip(min=1e-6), overlaps(boxes, boxes)
    inside = intersections(boxes, boxes) / area[:, None]
    better = np.tri(len(rows), k=-1)
    worse = better.T * chances
    columns = np.broadcast_arrays(
        odds,
        predictions.fits[rows],
        1 - chances - predictions.probabilities[rows, -1],  # The chance of being some object.
        np.log(area),
        np.log(boxes[:, 2].clip(min=1e-3) / boxes[:, 3].clip(min=1e-3)),
        np.minimum(boxes[:, :2], 1 - boxes[:, :2] - boxes[:, 2:]).min(axis=1) < _EDGE,
        (overlap * better).max(axis=1),
        (overlap * better) @ chances,
        (overlap * worse).max(axis=1),
        (overlap * worse).sum(axis=1),
        (inside * better).max(axis=1),
        (inside.T * better).max(axis=1),
        (inside.T * worse).sum(axis=1),
        np.log1p(np.arange(len(rows))),
        np.log(chances.sum() + 1e-5),
        odds[0],
        gate_odds,
    )
    return rows, np.column_stack(columns).astype(np.float32)


@cache
def shipped_rescorer() -> Perceptron:
    with np.load(WEIGHTS) as arrays:
        return Perceptron.from_arrays(arrays)


def rescored(predictions: Predictions, gate_odds: float, rescorer: Perceptron | None = None) -> Detections:
    """The people, and then the objects."""
    people, features = describe_boxes(predictions, gate_odds)
    odds = (rescorer or shipped_rescorer())(features).clip(-30, 30)
    things, labels = np.nonzero(_IS_OBJECT * predictions.probabilities >= LEAST_OBJECT)
    return Detections(
        predictions.boxes[np.concatenate([people, things])],
        np.concatenate([1 / (1 + np.exp(-odds)), predictions.probabilities[things, labels]]),
        np.concatenate([np.full(len(people), PERSON), labels]),
        predictions.evidence(gate_odds),
    )
