"""Learn the classifier of configurations from the people and the peopleless pictures of scenes-train.

    python -m training.assembly.classifier DATA

Writes detector/assembly/classifier.npz.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from detector.assembly.classifier import WEIGHTS, Check, Classifier
from detector.assembly.features import Group
from detector.assembly.labelings import Builder
from detector.assembly.labels import ARMS, HEAD, LABELS, LEGS, LIMBS, MISSING, TORSO
from detector.assembly.segments import Candidates, Segments, joined
from detector.assembly.several_people import BEAM, SEGMENTS_A_LABEL, shortlist
from detector.classic.appearance import find_candidates
from detector.classic.symmetries import find_segments
from detector.classic.views import find_views
from devtools import masks
from devtools.cutouts import cut_out
from devtools.datasets import load
from devtools.pictures import Rgb, read_rgb
from training.assembly.boosting import boost, bounding_box, hide_parts, in_box, with_costs
from training.assembly.orders import greedy_orders
from training.assembly.positives import body_segments, flip_book, jittered, mirrored, on_one_torso, stacked

_WITH_TORSO = (*LIMBS, *zip(*ARMS, strict=True), *zip(*LEGS, strict=True))
GROUPS: tuple[Group, ...] = (
    *combinations(LABELS, 1),
    *combinations(LABELS, 2),
    *((TORSO, *pair) for pair in _WITH_TORSO),
)
LEAST_PARTS = 4
"""A person needs a torso and three more parts."""
KEPT = 0.8
FLIP_BOOK = 6000
CONTROLS = 100
BOOTSTRAPS = 2
SAMPLE = 100
"""How many segments a label, and how many labelings, are drawn from a peopleless picture."""


def labelled_bodies(folder: Path) -> Segments:
    return stacked([body for shape in masks.people(folder) if (body := body_segments(shape)) is not None])


def positive_examples(bodies: Segments, rng: np.random.Generator) -> Segments:
    real = joined([bodies, mirrored(bodies)])
    return joined([real, jittered(joined([real] * 4 + [flip_book(real, FLIP_BOOK, rng)]), rng)])


def negative_examples(box: Sequence[Check], folder: Path, rng: np.random.Generator) -> Segments:
    """A random sample of the complete labelings that pass the box in peopleless pictures."""
    classifier = Classifier(tuple(box), np.full(len(LABELS), np.inf, np.float32))
    found = []
    for picture in [each for each in load(folder) if not each.people][:CONTROLS]:
        segments = find_segments(find_views(read_rgb(picture.path), monochrome=False)[0].layers)
        segments = joined([segments, segments.reversed()])
        # Appearance is random and above 0, so only the box rejects.
        looks = rng.uniform(1, 2, (len(segments), len(LABELS))).astype(np.float32)
        builder = Builder(classifier, shortlist(Candidates(segments, looks), SAMPLE))
        labelings = builder.empty()
        for label in LABELS:
            labelings = builder.extend(labelings, label)
            labelings = labelings[rng.permutation(len(labelings))[:SAMPLE]]
        found.append(builder.candidates.segments[labelings.chosen])
    return on_one_torso(joined(found))


def near_misses(positives: Segments, negatives: Segments, rng: np.random.Generator) -> Segments:
    """People with one part or limb from a negative.

    A few features tell wholly wrong bodies apart, which would leave the others with no say in choosing among
    one person's segments.
    """
    count = 6 * len(positives)
    swaps = [(HEAD,), (HEAD,), *LIMBS, *((label,) for limb in LIMBS for label in limb)]
    wrong = np.array([np.isin(LABELS, swap) for swap in swaps])[rng.integers(len(swaps), size=count)]
    right_rows, wrong_rows = (rng.integers(len(each), size=(count, 1)) for each in (positives, negatives))
    return joined([positives, negatives])[np.where(wrong, len(positives) + wrong_rows, right_rows), LABELS]


def false_alarms(
    classifier: Classifier, controls: Sequence[Candidates], rng: np.random.Generator
) -> tuple[Segments, np.ndarray]:
    """Labelings that the search accepts in peopleless pictures, and which of their parts are missing."""
    drawn = [rng.permutation(Builder(classifier, each).build(BEAM).chosen)[:30] for each in controls]
    bodies = joined(each.segments[chosen] for each, chosen in zip(controls, drawn, strict=True))
    return bodies, np.vstack(drawn) == MISSING


def sample_candidates(pictures: Sequence[Rgb]) -> list[Candidates]:
    views = (find_views(rgb, monochrome=False)[0] for rgb in pictures)
    return [shortlist(find_candidates(view), SEGMENTS_A_LABEL) for view in views]


def learn(data: Path, groups: Sequence[Group] = GROUPS) -> Classifier:
    rng = np.random.default_rng(0)
    positives = positive_examples(labelled_bodies(data / "scenes-train"), rng)
    box = bounding_box(positives, groups)
    negatives = negative_examples(box, data / "scenes-train", rng)
    positives, negatives = in_box(box, positives), in_box(box, negatives)
    misses = in_box(box, near_misses(positives, negatives, rng))
    print(f"{len(positives)} positives; {len(negatives)} negatives and {len(misses)} near misses in the box")
    negatives = joined([negatives, misses])
    missing = hide_parts(len(positives) + len(negatives), rng)

    def boosted() -> Classifier:
        classifier = with_costs(boost(box, positives, negatives, missing, rng), positives, KEPT)
        classifier.missing_costs[TORSO] = np.inf
        return replace(classifier, least_parts=LEAST_PARTS)

    controls = [picture for picture in load(data / "scenes-train") if not picture.people][: 2 * CONTROLS]
    clutter = sample_candidates([read_rgb(picture.path) for picture in controls])
    for _ in range(BOOTSTRAPS):
        hard, their_missing = false_alarms(boosted(), clutter, rng)
        negatives, missing = joined([negatives, hard]), np.vstack([missing, their_missing])
    classifier = boosted()
    pictures = [cut_out(shape, rng) for shape in list(masks.dressed(data / "dressed-train"))[:6]]
    pictures += [read_rgb(picture.path) for picture in load(data / "scenes-train")[:6]]
    return greedy_orders(classifier, sample_candidates(pictures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    np.savez_compressed(WEIGHTS, **learn(parser.parse_args().data).arrays())


if __name__ == "__main__":
    main()
