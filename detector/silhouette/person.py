"""Reading someone whose outline, and most of whose joints, the body network has seen."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Joint, Person
from detector.silhouette.alignment import edges_around
from detector.silhouette.assembly import Match, identify, unsided
from detector.silhouette.context import reason_in_context
from detector.silhouette.contour import Outline, outline_contour
from detector.silhouette.guidance import exchanged_limbs
from detector.silhouette.joints import place_joints
from detector.silhouette.model import JOINTS_OF, SUBPARTS, Model, learned_model
from detector.silhouette.recognition import decide, part_polygons
from detector.skeleton import JOINTS, SIDES

_BORDER = 0.01  # An outline within this share of the picture's long side from its edge is cut off there.
_LIKELY = 0.35  # From this confidence, hidden joints of the training people are right more often than wrong.
_MEMBERS = {limb: (limb, *SUBPARTS[limb], *JOINTS_OF[limb]) for limb in ("arm", "leg")}
_LOSABLE = (
    {"head_top"},
    *({f"{side}_{joint}" for joint in JOINTS_OF[limb][1:]} for limb in _MEMBERS for side in SIDES),
)
"""The joints that go with the head, or with a whole limb."""


def read_person(rgb: NDArray[np.uint8], person: Person) -> Person:
    """The person with parts, similarity and the model's view, and with the joints that it can infer.

    An outline that is no whole person's, such as a portrait's, gives no view and no joints.
    """
    model, seen = learned_model(), _seen(person.joints)
    contour = outline_contour(person.outline)
    if contour is None:
        return person
    match = identify(contour, model, seen)
    parts = tuple(_own_parts(match, seen))
    if decide(match.similarity, model) == "undecided" and _may_lack_a_part(match, person, rgb.shape):
        match, _ = reason_in_context(match, edges_around(rgb, contour), model)
    person = replace(person, parts=parts, similarity=match.similarity)
    if decide(match.similarity, model) == "not_person":
        return person
    inferred = {
        name: joint
        for name, joint in infer_joints(match, person.joints, model).items()
        if joint.confidence >= _LIKELY and 0 <= joint.x < rgb.shape[1] and 0 <= joint.y < rgb.shape[0]
    }
    return replace(person, view=match.view, joints={**person.joints, **inferred}, inferred=tuple(inferred))


def labelled_parts(
    outline: Outline, joints: Mapping[str, Joint] | None = None, inferred: Collection[str] = ()
) -> dict[str, tuple[float, ...]]:
    """A person's parts as polygons, each as x1, y1, x2, y2, ... Together they cover the outline.

    With the person's `joints` and `inferred` they are the parts that the scan named. Without, left and right
    are those of someone who faces the viewer.
    """
    contour = outline_contour(outline)
    if contour is None:
        return {}
    seen = _seen({name: joint for name, joint in (joints or {}).items() if name not in inferred})
    parts = _own_parts(identify(contour, learned_model(), seen), seen)
    return {name: tuple(contour.in_pixels(polygon).ravel().tolist()) for name, polygon in parts.items()}


def infer_joints(match: Match, joints: Mapping[str, Joint], model: Model) -> dict[str, Joint]:
    """Where the model expects each joint that `joints` lacks, under the person's own left and right."""
    if len(joints) == len(JOINTS):
        return {}
    exchanged = _exchanged(match, _seen(joints))
    placed, _ = place_joints(match, model, {_renamed(name, exchanged): at for name, at in joints.items()})
    return {name: placed[_renamed(name, exchanged)] for name in JOINTS if name not in joints}


def _seen(joints: Mapping[str, Joint]) -> Floats | None:
    if not joints:
        return None
    return np.array([joints[name][:2] if name in joints else (np.nan, np.nan) for name in JOINTS])


def _may_lack_a_part(match: Match, person: Person, size: tuple[int, ...]) -> bool:
    """Whether the edges could show what the network missed. What the frame cuts off is not among them."""
    contour, margin = match.shape.contour, _BORDER * max(size[:2])
    points = contour.in_pixels(contour.points)
    framed = (points > margin).all() and (points < np.subtract(size[1::-1], margin)).all()
    return bool(framed) and any(part.isdisjoint(person.joints) for part in _LOSABLE)


def _own_parts(match: Match, seen: Floats | None) -> dict[str, Floats]:
    parts = dict(part_polygons(match))
    exchanged = _exchanged(match, seen) if any(name != unsided(name) for name in parts) else []
    return {_renamed(name, exchanged): polygon for name, polygon in parts.items()}


def _exchanged(match: Match, seen: Floats | None) -> list[str]:
    return [] if seen is None else exchanged_limbs(match.shape, match.parts, match.trunk_ends, seen)


def _renamed(name: str, exchanged: list[str]) -> str:
    """A part or a joint on the other side, if it is of an exchanged limb."""
    if any(unsided(name) in _MEMBERS[limb] for limb in exchanged):
        return f"{'right' if name.startswith('left') else 'left'}_{unsided(name)}"
    return name
