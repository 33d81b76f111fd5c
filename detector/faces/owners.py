"""Whose each head is, and which faces are reported."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats, intersections, overlaps
from detector.faces.finder import Heads, fill, within
from detector.faces.maps import POINTS
from detector.findings import Box, Face, Findings, Joint, Presence
from detector.networks import DATA
from detector.networks.body.sight import BodySight

LEVELS_FILE = DATA / "faces.json"
_LEAST_FIT = 0.15
_ROOM = 0.12


class Levels(NamedTuple):
    """The scores that training.faces.levels has set."""

    doubtful: float
    """From here a picture is not said to be without faces."""
    joined: float
    """From here the face of a counted person is reported."""
    alone: float
    """From here any face of a picture with people is."""
    sure: float
    """From here a face is a person, with or without a body."""


LEVELS = Levels(**json.loads(LEVELS_FILE.read_bytes()))
SURE = LEVELS.alone


def are_people(heads: Heads, rgb: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which faces are a person with or without a body. One that fills the picture needs less."""
    return np.asarray(heads.scores >= np.where(fill(heads, rgb), LEVELS.alone, LEVELS.sure))


def owners(heads: Heads, boxes: Sequence[Box], sights: Mapping[int, BodySight]) -> dict[int, int]:
    """The row of each person's head, by their place in `boxes`. No head has two owners."""
    people = np.reshape(boxes, (-1, 4))
    inside = intersections(people, heads.boxes) / heads.boxes[:, 2:].prod(axis=1).clip(min=1e-6)
    fits = overlaps(people, heads.bodies)
    for number, sight in sights.items():
        fits[number] = (fits[number] + sight.claims(heads.centres, heads.boxes[:, 3])) / 2
    fits = np.where(
        (inside > 0.5) & (fits > _LEAST_FIT), fits * np.maximum(heads.head_scores, heads.scores), 0
    )
    owned = {}
    while fits.any():
        person, row = divmod(int(fits.argmax()), fits.shape[1])
        owned[person] = row
        fits[person] = fits[:, row] = 0
    return owned


def with_room(boxes: Floats) -> Floats:
    """As they are reported: out to the hairline, the ears and a profile's nose."""
    return boxes + _ROOM * np.hstack([-boxes[:, 2:], 2 * boxes[:, 2:]])


def reported(heads: Heads, owned: Mapping[int, int], found: Findings) -> tuple[Face, ...]:
    """A person vouches for a faint face, unless they are seen from behind."""
    numbers, faces = {row: person + 1 for person, row in owned.items()}, []
    vouched = {row for person, row in owned.items() if found.people[person].view != "back"}
    boxes = within(with_room(heads.boxes), (found.width, found.height)).tolist()
    for row in np.argsort(-heads.scores, kind="stable").tolist():
        if found.people and heads.scores[row] >= (LEVELS.joined if row in vouched else LEVELS.alone):
            points = zip(POINTS, heads.points[row].tolist(), strict=True)
            seen = {name: Joint(*point) for name, point in points if point[2] >= 0.5}
            faces.append(Face(Box(*boxes[row]), float(heads.scores[row]), numbers.get(row), seen))
    return tuple(faces)


def face_presence(found: Findings, heads: Heads) -> Presence:
    """Someone who is turned towards the camera keeps a picture from being clear, face found or not."""
    if found.faces:
        return "person"
    if found.presence == "clear":
        return "clear"
    may_face = any("head_top" in each.joints and each.view in ("front", "side") for each in found.people)
    return "unsure" if may_face or (heads.scores >= LEVELS.doubtful).any() else "clear"
