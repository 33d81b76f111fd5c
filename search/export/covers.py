"""Where an anonymised copy is painted over. Boxes are rows of x, y, width and height."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats, areas, intersections
from detector.faces import SURE, Heads
from detector.faces.owners import owners
from detector.findings import Box, Person, Record

MARGINS_FILE = Path(__file__).with_name("covers.json")

_HEAD = np.array([1.4, 1.35])
"""A head with its ears and hair, against the face's width and its height from brow to chin."""
_ABOVE = 0.57
"""The share of it that lies above the face's middle."""
_BESIDE_BODY = 0.06
_MOSTLY = 0.8


class Margins(NamedTuple):
    """As training.covers has set them."""

    least: float
    """The score from which a head is covered."""
    least_owned: float
    """The same for the head of someone who is known to be there."""
    growth: float
    """Of each cover's sides."""


MARGINS = Margins(**json.loads(MARGINS_FILE.read_bytes()))


def over_heads(heads: Heads, found: Record, margins: Margins = MARGINS) -> Floats:
    """The heads of a search, the faces that `found` has, and the place of each other person's head."""
    heads, owned = _likely(heads, found.people, margins)
    covers = around(heads.boxes, margins)
    known = rows([face.box for face in found.faces or ()])
    covers = np.vstack([covers, around(known[~inside(known, covers)], margins)])
    faced = {person for person, row in owned.items() if heads.scores[row] >= SURE}
    guessed = rows([box for n, each in enumerate(found.people) if (box := _head_of(each, n in faced))])
    return np.vstack([covers, _grown(guessed[~inside(guessed, covers, 0.5)], margins.growth)])


def over_bodies(heads: Heads, found: Record, margins: Margins = MARGINS) -> Floats:
    """A box for each person, as an outline would show their build and miss their fingers."""
    heads, owned = _likely(heads, found.people, margins)
    bodies, crowns = heads.bodies.copy(), around(heads.boxes, margins)
    bodies[list(owned.values())] = rows([found.people[n].box for n in owned])
    starts = np.minimum(bodies[:, :2], crowns[:, :2])
    ends = np.maximum(bodies[:, :2] + bodies[:, 2:], crowns[:, :2] + crowns[:, 2:])
    headless = rows([each.box for n, each in enumerate(found.people) if n not in owned])
    covers = _grown(np.vstack([np.hstack([starts, ends - starts]), headless]), 1 + 2 * _BESIDE_BODY)
    doubtful = _grown(rows([each.box for each in found.candidates]), 1 + 2 * _BESIDE_BODY)
    others = np.vstack([doubtful, over_heads(heads, found, margins)])
    return np.vstack([covers, others[~inside(others, covers)]])


def around(faces: Floats, margins: Margins = MARGINS) -> Floats:
    sides = faces[:, 2:] * _HEAD * margins.growth
    return np.hstack([faces[:, :2] + faces[:, 2:] / 2 - sides * (0.5, _ABOVE), sides])


def inside(boxes: Floats, covers: Floats, share: float = _MOSTLY) -> np.ndarray:
    """Whether one of the covers holds this share of each box."""
    return np.asarray(intersections(boxes, covers).max(axis=1, initial=0) >= share * areas(boxes))


def rows(boxes: Sequence[Box]) -> Floats:
    return np.array(boxes, float).reshape(-1, 4)


def whole_pixels(boxes: Floats, size: tuple[int, int]) -> Floats:
    """The pixels of a picture that each box touches, if it touches any."""
    starts, ends = np.floor(boxes[:, :2]).clip(0, size), np.ceil(boxes[:, :2] + boxes[:, 2:]).clip(0, size)
    return np.hstack([starts, ends - starts])[(ends > starts).all(axis=1)]


def _likely(heads: Heads, people: Sequence[Person], margins: Margins) -> tuple[Heads, dict[int, int]]:
    """The heads to cover, and the row of each person's."""
    heads = heads.take(np.maximum(heads.scores, heads.head_scores) >= margins.least_owned)
    owned = owners(heads, [each.box for each in people], {})
    kept = np.maximum(heads.scores, heads.head_scores) >= margins.least
    kept[list(owned.values())] = True
    return heads.take(kept), {person: int(kept[:row].sum()) for person, row in owned.items()}


def _head_of(person: Person, has_face: bool) -> Box | None:
    """By the joints. Someone whose joints show no head has none in view, unless the user drew them."""
    if person.joints.keys() >= {"head_top", "neck"}:
        top, neck = (complex(*person.joints[name][:2]) for name in ("head_top", "neck"))
        middle, side = (top + neck) / 2, abs(top - neck)
        return Box(middle.real - side / 2, middle.imag - side / 2, side, side)
    if has_face or (person.joints and not person.edited):
        return None
    x, y, width, height = person.box
    return Box(x, y, width, min(height, max(width, height / 4)))


def _grown(boxes: Floats, factor: float) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:] * (factor - 1) / 2, boxes[:, 2:] * factor])
