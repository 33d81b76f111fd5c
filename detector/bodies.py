"""Giving each counted person a body: joints, outline, parts and the words for their pose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detector.findings import Person
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight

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
    rgb: NDArray[np.uint8], people: Sequence[Person], network: BodyNetwork, reduction: float = 1
) -> tuple[Person, ...]:
    sights = sights_of(rgb, people, network, reduction)

    def described(number: int, person: Person) -> Person:
        if sight := sights.get(number):
            person = replace(
                person, joints=sight.top_joints(), outline=sight.outline(), skin_share=sight.skin_share()
            )
        return person

    return tuple(described(number, person) for number, person in enumerate(people))
