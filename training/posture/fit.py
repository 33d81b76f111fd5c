"""Fit the posture classifier to the model-labelled people of the training sets.

    python -m training.posture.fit DATA CACHE

Run it whenever a network changes, after training.presence, whose CACHE it reads and adds to.
The figures that it prints are cross-validated.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score, precision_recall_curve

from detector.perceptron import Perceptron
from detector.posture.classifier import WORDS, Classifier, chosen_words
from detector.posture.words import POSES
from devtools.datasets import FOLDS
from devtools.posture_labels import CLOSE_UP_GOALS, POSE_GOALS, PRECISION_GOAL
from training.fitting import fit_perceptron
from training.posture.examples import Examples, examples

HIDDEN, EPOCHS, DECAY = (96,), 3, 0.05
COPIES, GEOMETRY_NOISE, HINT_NOISE = 8, 1.2, 0.3
"""People are few for so many measures, so each is copied with noise of so many standard deviations."""
SAFETY = 0.04
"""How far above its goal the precision of a shot or a view is aimed."""
_NEVER = -100


def fit_hints(taught: Examples) -> Perceptron:
    mean, spread = taught.appearances.mean(axis=0), taught.appearances.std(axis=0)
    ridge = Ridge(alpha=len(mean)).fit((taught.appearances - mean) / spread, taught.truths.astype(np.float32))
    weights = (ridge.coef_ / spread).T
    return Perceptron((np.vstack([weights, ridge.intercept_ - mean @ weights]).astype(np.float32),))


def fit_verdict(taught: Examples, hints: np.ndarray) -> Perceptron:
    rng = np.random.default_rng(0)

    def noisy(rows: np.ndarray, noise: float) -> np.ndarray:
        copies = rows.repeat(COPIES, axis=0)
        return copies + rng.standard_normal(copies.shape, np.float32) * noise * rows.std(axis=0)

    geometries = noisy(np.concatenate(taught.geometries), GEOMETRY_NOISE)
    inputs = np.hstack([geometries, noisy(hints.repeat(2, axis=0), HINT_NOISE)])
    truths = taught.truths[:, : len(WORDS)].repeat(2 * COPIES, axis=0)
    return fit_perceptron(inputs, truths, np.ones(len(inputs)), HIDDEN, EPOCHS, DECAY)


def threshold(word: str, truths: np.ndarray, odds: np.ndarray) -> float:
    """Where it does best by the worse of its two goals. Views and most shots have one goal."""
    precisions, recalls, levels = precision_recall_curve(truths, odds)
    if goals := POSE_GOALS if word in POSES else CLOSE_UP_GOALS if word == "close-up" else None:
        surplus = np.minimum(precisions - goals[0] / 100, recalls - goals[1] / 100)
        return levels[surplus[:-1].argmax()]
    is_precise = precisions[:-1] >= min(PRECISION_GOAL / 100 + SAFETY, precisions[:-1].max())
    return max(0, levels[is_precise.argmax()])


def report(title: str, people: Examples, margins: np.ndarray) -> None:
    given = [chosen_words(each) for each in margins]
    print(f"{title:12}  AP  precision  recall")
    for column, word in enumerate(WORDS):
        asked = people.is_asked[:, column]
        truth, said = people.truths[asked, column], np.array([word in words for words in given])[asked]
        if truth.any():
            average = average_precision_score(truth, margins[asked, column])
            figures = 100 * np.array([average, truth[said].mean(), said[truth].mean()])
            print("{:12}{:4.0f}{:11.0f}{:8.0f}".format(word, *figures))


def fit(people: Examples) -> Classifier:
    """Each stage after the first learns from outputs for pictures that the stage before never saw."""
    splits = [people.folds == fold for fold in range(FOLDS)]
    hints, odds = np.zeros(people.truths.shape, np.float32), np.zeros(people.evidence.shape)
    for held in splits:
        hints[held] = fit_hints(people.only(~held)).outputs(people.appearances[held])
    for held in splits:
        inputs = np.hstack([people.geometries[held, 0], hints[held]])
        odds[held] = fit_verdict(people.only(~held), hints[~held]).outputs(inputs)
    odds[~people.evidence] = _NEVER
    # Portraits have no debatable shots, and would flatter a threshold's precision.
    judged = people.is_asked & ~people.is_portrait[:, None]
    columns = zip(WORDS, people.truths.T, odds.T, judged.T, strict=False)
    thresholds = np.array([threshold(word, truths[rows], odds[rows]) for word, truths, odds, rows in columns])
    for title, rows in ("people", ~people.is_portrait), ("portraits", people.is_portrait):
        report(title, people.only(rows), odds[rows] - thresholds)
    return Classifier(fit_hints(people), fit_verdict(people, hints).shifted(thresholds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    fit(examples(**vars(parser.parse_args()))).save()
