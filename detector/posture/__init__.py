"""Words for a person's pose, shot and view. See docs/poses.md."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from detector.findings import Person
from detector.posture import rules
from detector.posture.words import POSES, SHOTS, VIEWS

if TYPE_CHECKING:
    from detector.boxes import Floats
    from detector.networks.body.sight import BodySight

DISTANT = 0.25
"""Of the picture's height."""


def with_posture(
    person: Person, picture_size: tuple[int, int], sight: BodySight | None, patches: Floats | None = None
) -> Person:
    """The person with `poses`, `shot` and `view`.

    `picture_size` is a width and a height in the pixels of the person's box, and `patches` are the picture
    tower's features. Without both networks' evidence the words come from the angles of the joints.
    """
    if sight is None or patches is None:
        person = _by_rules(person, picture_size)
    else:
        person = _by_classifier(person, sight, patches)
    return replace(person, shot="distant") if is_distant(person.box.height, picture_size[1]) else person


def is_distant(height: float, picture_height: float) -> bool:
    return height < DISTANT * picture_height


def _by_rules(person: Person, picture_size: tuple[int, int]) -> Person:
    joints = {name: joint for name, joint in person.joints.items() if name not in person.inferred}
    poses = *rules.trunk_poses(joints), *rules.arm_poses(joints)
    return replace(person, poses=poses, shot=rules.shot(joints, person.box, picture_size[1]))


def _by_classifier(person: Person, sight: BodySight, patches: Floats) -> Person:
    from detector.posture.classifier import shipped_classifier
    from detector.posture.features import appearance, geometry

    looks = appearance(sight.box, sight.picture_size, patches)
    words = shipped_classifier().words(looks, geometry(sight), sight.absent)
    return replace(
        person,
        poses=tuple(pose for pose in POSES if pose in words),
        shot=next((shot for shot in SHOTS if shot in words), None),
        view=next((view for view in VIEWS if view in words), None),
    )
