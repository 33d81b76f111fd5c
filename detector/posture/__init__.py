"""Words for a person's pose, shot and view. See docs/poses.md."""

from dataclasses import replace
from typing import TYPE_CHECKING

from detector.findings import Person
from detector.posture import rules

if TYPE_CHECKING:
    from detector.networks.body.sight import BodySight

DISTANT = 0.25
"""Of the picture's height."""


def with_posture(
    person: Person, picture_size: tuple[int, int], sight: "BodySight | None", patches: object = None
) -> Person:
    """The person with `poses`, `shot` and `view`."""
    joints = {name: joint for name, joint in person.joints.items() if name not in person.inferred}
    return replace(
        person,
        poses=(*rules.trunk_poses(joints), *rules.arm_poses(joints)),
        shot="distant" if person.box.height < DISTANT * picture_size[1] else rules.shot(joints),
        view=(sight and rules.view(joints)) or person.view,
    )
