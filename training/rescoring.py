"""Training the rescorer of person boxes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detector.boxes import areas, intersections, overlaps
from detector.networks.detections import Detections
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.rescoring import describe_boxes, rescored
from detector.perceptron import Perceptron
from devtools.datasets import FOLDS, Labelled
from training.fitting import fit_perceptron

OVERLAPS = (0.3, 0.5)
"""A box is taught at both, so that a loose one on a real person scores between a good one and a stray."""


class Example(NamedTuple):
    scene: Labelled
    predictions: Predictions
    gate_odds: float


def train_rescorer(examples: Sequence[Example]) -> Perceptron:
    features, labels = [], []
    for scene, predictions, odds in examples:
        rows, described = describe_boxes(predictions, odds)
        boxes = predictions.boxes[rows]
        people, crowds = (_labelled_boxes(scene, crowd) for crowd in (False, True))
        in_crowd = intersections(boxes, crowds).max(axis=1, initial=0) > areas(boxes) / 2
        for least in OVERLAPS:
            matched = _matched(overlaps(boxes, people), least)
            known = matched | ~in_crowd  # A crowd's members have no boxes of their own.
            features.append(described[known])
            labels.append(matched[known])
    targets = np.concatenate(labels)
    return fit_perceptron(np.vstack(features), targets, np.ones(len(targets)), (32,), epochs=25, decay=0.01)


def held_out_predictions(examples: Sequence[Example]) -> list[Detections]:
    """Each picture's boxes from a rescorer that has not seen it."""
    rescorers = [
        train_rescorer([each for each in examples if each.scene.fold != fold]) for fold in range(FOLDS)
    ]
    return [rescored(seen, odds, rescorers[scene.fold]) for scene, seen, odds in examples]


def _labelled_boxes(scene: Labelled, crowd: bool) -> np.ndarray:
    boxes = np.reshape([person["bbox"] for person in scene.people if person["iscrowd"] == crowd], (-1, 4))
    return boxes / ((scene.entry["width"], scene.entry["height"]) * 2)


def _matched(overlap: np.ndarray, least: float) -> np.ndarray:
    """Which boxes, taken best first, claim a labelled person that no better one has claimed."""
    matched, free = np.zeros(len(overlap), bool), np.ones(overlap.shape[1], bool)
    for row, each in enumerate(overlap):
        if (each * free).max(initial=0) >= least:
            matched[row], free[(each * free).argmax()] = True, False
    return matched
