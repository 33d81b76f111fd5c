"""The body network's peaks on labelled people, and which of them are right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from detector.assembly.peaks import (
    ANOTHER_PERSONS,
    ELSEWHERE,
    JOINT_OF_PEAK,
    RIGHT,
    TWIN_OF_PEAK,
    TWINS,
    Peaks,
    with_rivals,
)
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS
from devtools.body_figures import PCK_REACH, labelled_box, overlapping
from devtools.datasets import Labelled
from devtools.pictures import read_rgb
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
    peaks: Peaks
    features: np.ndarray
    outcomes: np.ndarray
    """For each peak: whose place it is, or UNLABELLED."""


def see(folder: Path, count: int, network: BodyNetwork) -> Iterator[Seen]:
    """About `count` people. First those that the network has not learned from, then the most useful."""
    groups = (list(people) for _, people in groupby(subjects(folder), lambda each: each.picture.path))

    def priority(people: list[Subject]) -> tuple[bool, ...]:
        picture = people[0].picture
        return is_held_out(picture), bool(overlapping(picture)), picture.entry["origin"].startswith("lsp/")

    jointed = (people for people in groups if any(each.weights.any() for each in people))
    for people in sorted(jointed, key=priority, reverse=True):
        rgb = read_rgb(people[0].picture.path)
        sights = (network.sight(rgb, labelled_box(each.annotation)) for each in people)
        # The assembler never reads the skin, which would take half of the memory.
        yield Seen(people[0].picture, people, [replace(each, skin=each.person) for each in sights])
        if (count := count - len(people)) <= 0:
            return


def examples(seen: Seen) -> Iterator[Example]:
    truths = np.array([each.joints @ (1, 1j) for each in seen.people])
    for own, (peaks, rivals) in enumerate(with_rivals(seen.sights)):
        labelled = seen.people[own].weights[JOINT_OF_PEAK] > 0
        if labelled.any():
            torso = abs(truths[own, JOINTS.index("left_shoulder")] - truths[own, JOINTS.index("right_hip")])
            reach = PCK_REACH * (torso if torso > 0 else peaks.torso)
            on, on_twin = (
                np.abs(peaks.places - truths[:, each]) <= reach for each in (JOINT_OF_PEAK, TWIN_OF_PEAK)
            )
            cases = {
                UNLABELLED: ~labelled,
                RIGHT: on[own],
                ANOTHER_PERSONS: np.delete(on | on_twin, own, axis=0).any(axis=0),
                TWINS: on_twin[own],
            }
            yield Example(
                peaks, peaks.features(rivals), np.select(list(cases.values()), list(cases), ELSEWHERE)
            )
