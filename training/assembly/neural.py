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
from detector.assembly.neural import Model, choose
from detector.assembly.peaks import RIGHT
from detector.assembly.segments import Segments, joined
from detector.assembly.spans import NEEDS, USES, span_segments
from detector.findings import Joint
from detector.networks.body.network import BodyNetwork
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import BodySight
from detector.perceptron import Perceptron
from devtools.body_figures import as_record, overlap_figures, overlapping, pck
from devtools.datasets import keypoint_names
from devtools.figures import Pairs
from training.assembly.boosting import bounding_box, with_costs
from training.assembly.peaks import UNLABELLED, Example, Seen, examples, see
from training.assembly.positives import mirrored
from training.assembly.ranking import boost_pairs
from training.fitting import fit_perceptron

PEOPLE = {"poses-train": 1600, "scenes-train": 2600}
GROUPS: tuple[Group, ...] = (
    *((TORSO, label) for label in LABELS[1:]),
    *combinations(sorted(ARMS[0] + ARMS[1]), 2),
    *combinations(sorted(LEGS[0] + LEGS[1]), 2),
    *((arm, leg) for arm, _ in ARMS for leg, _ in LEGS),
)
"""Pairs alone, which the assembler can look up."""
DRAWS = 10
TRIM = 0.01
KEPT = 0.995
CAUTIONS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
LONE_CAUTIONS = (0.0, 0.1, 0.2, 0.4)
FEWER = 0.36
"""Misplaced limbs, against top peaks. Well over the goal of a quarter, which must hold on other pictures."""


def fit_appearance(people: Sequence[Example]) -> Perceptron:
    features = np.vstack([each.features for each in people])
    outcomes = np.hstack([each.outcomes for each in people])
    kept = (outcomes != UNLABELLED) & np.hstack([each.peaks.usable.ravel() for each in people])
    return fit_perceptron(features[kept], outcomes[kept], np.ones(kept.sum()), (48,), epochs=14, decay=0.1)


def rival_pairs(
    people: Sequence[Example], model: Model, rng: np.random.Generator
) -> Iterator[tuple[Segments, np.ndarray]]:
    """Pairs of bodies, in arrays of shape (pairs, 2, labels), and which of their parts are out of view.

    The second body draws each joint by its appearance alone. The first is the same with every wrong joint put
    right, where a peak allows. So the kinematics learn just what appearance leaves open.
    """
    for person in people:
        chances, offered = model.chances(person.features)[:, RIGHT] + 1e-6, person.peaks.usable
        right = offered & (person.outcomes == RIGHT).reshape(-1, PEAKS)
        luck = np.log(chances).reshape(-1, PEAKS) + rng.gumbel(size=(DRAWS, *offered.shape))
        drawn = np.where(offered, luck, -np.inf).argmax(axis=2)
        mended = np.where(right.any(axis=1), np.where(right, luck, -np.inf).argmax(axis=2), drawn)
        ranks = np.stack([mended, drawn], axis=1)[(mended != drawn).any(axis=1)]
        if len(ranks):
            unused = (ranks[..., None] != np.arange(PEAKS)).reshape(len(ranks), 2, -1)
            spans, places = np.unique((unused @ USES.T == 0).nonzero()[2], return_inverse=True)
            bodies = span_segments(person.peaks, spans)[places.reshape(-1, 2, len(LABELS))]
            yield bodies, np.tile(NEEDS @ ~offered.any(axis=1), (len(ranks), 1))


def fit_kinematics(people: Sequence[Example], model: Model) -> Classifier:
    rng = np.random.default_rng(0)
    pairs, hidden = zip(*rival_pairs(people, model, rng), strict=True)
    better, worse = (joined([each, mirrored(each)]) for side in (0, 1) for each in [joined(pairs)[:, side]])
    missing = np.vstack([*hidden, np.vstack(hidden)[:, list(MIRRORED)]])
    whole = better[~missing.any(axis=1)]
    checks = boost_pairs(bounding_box(whole, GROUPS, TRIM), better, worse, missing, rng)
    return replace(with_costs([check for check in checks if check.weights.any()], whole, KEPT), bar=-np.inf)


def records(scenes: Sequence[Seen], model: Model | None) -> Pairs:
    """From the model's choice, or else from the top peaks."""

    def joints(sights: Sequence[BodySight]) -> list[dict[str, Joint]]:
        return [each.joints for each in choose(sights, model)] if model else [s.top_joints() for s in sights]

    return [(each.picture, as_record(each.picture, each.sights, joints(each.sights))) for each in scenes]


def least_caution(model: Model, scenes: Sequence[Seen], names: Sequence[str]) -> Model:
    """Caution moves joints off other people and off their twins, and too much of it costs PCK."""
    top = overlap_figures(records(scenes, None), names)
    print("top peaks:", top)
    for caution in CAUTIONS:
        model = replace(model, caution=caution)
        chosen = overlap_figures(records(scenes, model), names)
        print(f"caution {caution}:", chosen)
        if chosen["misplaced"] <= (1 - FEWER) * top["misplaced"]:
            break
    return model


def best_lone_caution(model: Model, poses: Sequence[Seen], names: Sequence[str]) -> Model:
    """The one with the highest PCK on people who stand alone."""
    scores = {each: pck(records(poses, replace(model, lone_caution=each)), names) for each in LONE_CAUTIONS}
    print("alone, top peaks:", pck(records(poses, None), names), "by caution:", scores)
    return replace(model, lone_caution=max(scores, key=scores.__getitem__))


def main(data: Path) -> None:
    network = BodyNetwork(threads=1)
    poses, scenes = (list(see(data / name, count, network)) for name, count in PEOPLE.items())
    people = [person for each in poses + scenes for person in examples(each)]
    model = Model(fit_appearance(people), 0, 0, Classifier((), np.zeros(len(LABELS), np.float32)))
    model = replace(model, classifier=fit_kinematics(people, model))
    model = best_lone_caution(model, poses, keypoint_names(data / "poses-train"))
    crowded = [each for each in scenes if overlapping(each.picture)]
    least_caution(model, crowded, keypoint_names(data / "scenes-train")).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
