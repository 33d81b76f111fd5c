"""Giving each counted person a body: joints, outline, parts and the words for their pose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detector.assembly.neural import choose
from detector.findings import Person
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.posture import with_posture
from detector.silhouette import read_person

LEAST_HEIGHT = 48
"""In pixels of the original file. A smaller person keeps their box alone."""


def sights_of(
    rgb: NDArray[np.uint8], people: Sequence[Person], network: BodyNetwork, reduction: float = 1
) -> dict[int, BodySight]:
    """By each person's place in `people`. The original file is `reduction` times as large as `rgb`."""
    return {
        number: network.sight(rgb, person.box)
        for number, person in enumerate(people)
        if person.box.height * reduction >= LEAST_HEIGHT
    }


def describe_people(
    rgb: NDArray[np.uint8],
    people: Sequence[Person],
    sights: Mapping[int, BodySight],
    patches: NDArray[np.float32] | None = None,
) -> tuple[Person, ...]:
    """`patches` are the picture tower's features, in which the pose words see a person's surroundings."""
    described = list(people)
    for (number, sight), (joints, segments) in zip(sights.items(), choose([*sights.values()]), strict=True):
        person = replace(people[number], joints=joints, segments=segments)
        person = replace(person, outline=sight.outline(), skin_share=sight.skin_share())
        described[number] = read_person(rgb, person)
    size = rgb.shape[1], rgb.shape[0]
    return tuple(
        with_posture(person, size, sights.get(number), patches) for number, person in enumerate(described)
    )
