"""Learn to choose among the body network's peaks, from poses-train and scenes-train.

    python -m training.assembly.neural DATA

Writes detector/assembly/neural.npz. Run it again whenever the body network changes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from detector.assembly.classifier import Classifier
from detector.assembly.features import Group
from detector.assembly.labels import ARMS, LABELS, LEGS, MIRRORED, TORSO
from detector.assembly.neural import Model, offered_peaks
from detector.assembly.peaks import RIGHT
from detector.assembly.segments import Segments, joined
from detector.assembly.spans import NEEDS, USES, span_segments
from detector.networks.body.network import BodyNetwork
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import OUT_OF_VIEW
from detector.perceptron import Perceptron
from training.assembly.bodies import mirrored
from training.assembly.boosting import bounding_box, weigh
from training.assembly.peaks import UNLABELLED, Example, Seen, examples, see
from training.assembly.ranking import boost_pairs
from training.fitting import fit_perceptron

PEOPLE = {"poses-train": 1400, "scenes-train": 2200}
GROUPS: tuple[Group, ...] = (
    *((TORSO, label) for label in LABELS[1:]),
    *combinations(sorted(ARMS[0] + ARMS[1]), 2),
    *combinations(sorted(LEGS[0] + LEGS[1]), 2),
    *((arm, leg) for arm, _ in ARMS for leg, _ in LEGS),
)
"""Pairs alone, which the assembler can look up."""
DRAWS = 10
TRIM = 0.01


def fit_appearance(people: Sequence[Example]) -> Perceptron:
    features, outcomes = (
        np.vstack([each.features for each in people]),
        np.hstack([each.outcomes for each in people]),
    )
    in_view = np.hstack([each.sight.absent for each in people]).repeat(PEAKS) < OUT_OF_VIEW
    kept = (outcomes != UNLABELLED) & in_view
    return fit_perceptron(features[kept], outcomes[kept], np.ones(kept.sum()), (32,), epochs=12, decay=0.02)


def rival_pairs(
    people: Sequence[Example], model: Model, rng: np.random.Generator
) -> Iterator[tuple[Segments, np.ndarray]]:
    """Pairs of bodies, in arrays of shape (pairs, 2, labels), and which of their parts are out of view.

    The second body draws each joint by its appearance alone. The first is the same with every wrong joint put
    right, where a peak allows. So the kinematics learn just what appearance leaves open.
    """
    for person in people:
        chances, looks = model.judge(person.features)
        offered = offered_peaks(person.sight, looks)
        right = offered & (person.outcomes == RIGHT).reshape(-1, PEAKS)
        luck = np.log(chances).reshape(-1, PEAKS) + rng.gumbel(size=(DRAWS, *offered.shape))
        drawn = np.where(offered, luck, -np.inf).argmax(axis=2)
        mended = np.where(right.any(axis=1), np.where(right, luck, -np.inf).argmax(axis=2), drawn)
        ranks = np.stack([mended, drawn], axis=1)[(mended != drawn).any(axis=1)]
        if len(ranks):
            unused = (ranks[..., None] != np.arange(PEAKS)).reshape(len(ranks), 2, -1)
            spans, places = np.unique((unused @ USES.T == 0).nonzero()[2], return_inverse=True)
            bodies = span_segments(person.sight, spans)[places.reshape(-1, 2, len(LABELS))]
            yield bodies, np.tile(NEEDS @ ~offered.any(axis=1), (len(ranks), 1))


def fit_kinematics(people: Sequence[Example], model: Model, groups: Sequence[Group] = GROUPS) -> Classifier:
    rng = np.random.default_rng(0)
    pairs, hidden = zip(*rival_pairs(people, model, rng), strict=True)
    better, worse = (joined([each, mirrored(each)]) for side in (0, 1) for each in [joined(pairs)[:, side]])
    missing = np.vstack([*hidden, np.vstack(hidden)[:, list(MIRRORED)]])
    whole = better[~missing.any(axis=1)]
    checks = boost_pairs(bounding_box(whole, groups, TRIM), better, worse, missing, rng)
    usual = weigh(checks, whole).mean(axis=1).tolist()
    priced = (replace(check, cost=check.best - mean) for check, mean in zip(checks, usual, strict=True))
    return replace(model.classifier, checks=tuple(check for check in priced if check.weights.any()))


def learn(seen: Sequence[Seen]) -> Model:
    people = [person for each in seen for person in examples(each)]
    model = Model(fit_appearance(people), 2, Classifier((), np.full(len(LABELS), 6, np.float32), bar=-np.inf))
    return replace(model, classifier=fit_kinematics(people, model))


def main(data: Path) -> None:
    network = BodyNetwork(threads=1)
    learn([each for name, count in PEOPLE.items() for each in see(data / name, count, network)]).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
