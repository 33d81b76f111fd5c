"""The body network's peaks on labelled people, and which of them are right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.datasets import Labelled
from benchmarks.peaks import labelled_box, overlapping
from benchmarks.pictures import read_rgb
from detector.assembly.peaks import (
    ANOTHER_PERSONS,
    ELSEWHERE,
    JOINT_OF_PEAK,
    RIGHT,
    describe_peaks,
    places,
    rivals_of,
    torso_length,
)
from detector.networks.body.crops import MASK_STRIDE
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS, MIRRORED
from training.body.people import Subject, is_held_out, subjects

UNLABELLED = -1


@dataclass(frozen=True)
class Seen:
    """A picture's people, and what the network says of each."""

    picture: Labelled
    people: list[Subject]
    sights: list[BodySight]


@dataclass(frozen=True)
class Example:
    sight: BodySight
    features: np.ndarray
    outcomes: np.ndarray
    """For each peak: RIGHT, ANOTHER_PERSONS, ELSEWHERE or UNLABELLED."""


def see(folder: Path, count: int, network: BodyNetwork) -> Iterator[Seen]:
    """About `count` people. First those that the network has not learned from, then the most useful."""
    groups = (list(people) for _, people in groupby(subjects(folder), lambda each: each.picture.path))

    def priority(people: list[Subject]) -> tuple[bool, ...]:
        picture = people[0].picture
        return is_held_out(picture), bool(overlapping(picture)), picture.entry["origin"].startswith("lsp/")

    for people in sorted(
        (each for each in groups if any(p.weights.any() for p in each)), key=priority, reverse=True
    ):
        rgb = read_rgb(people[0].picture.path)
        sights = (network.sight(rgb, labelled_box(each.annotation)) for each in people)
        yield Seen(
            people[0].picture, people, [replace(each, skin=each.person) for each in sights]
        )  # Halves the memory.
        if (count := count - len(people)) <= 0:
            return


def examples(seen: Seen) -> Iterator[Example]:
    truths = np.array([each.joints @ (1, 1j) for each in seen.people])
    for own, (sight, rivals) in enumerate(zip(seen.sights, rivals_of(seen.sights), strict=True)):
        labelled = seen.people[own].weights[JOINT_OF_PEAK] > 0
        if labelled.any():
            on, on_twin = (
                np.abs(places(sight) - each[:, JOINT_OF_PEAK]) <= _reach(truths[own], sight)
                for each in (truths, truths[:, list(MIRRORED)])
            )
            theirs = np.delete(on | on_twin, own, axis=0).any(axis=0)
            outcomes = np.select(
                [~labelled, on[own], theirs], [UNLABELLED, RIGHT, ANOTHER_PERSONS], ELSEWHERE
            )
            yield Example(sight, describe_peaks(sight, rivals), outcomes)


def _reach(truth: np.ndarray, sight: BodySight) -> float:
    """PCK's, or an estimate of it where the torso is not labelled."""
    torso = abs(truth[JOINTS.index("left_shoulder")] - truth[JOINTS.index("right_hip")])
    return float(0.2 * (torso if torso > 0 else torso_length(sight) * MASK_STRIDE / sight.frame.scale))
