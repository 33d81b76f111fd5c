"""Where an anonymised copy is painted over. Boxes are rows of x, y, width and height."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats, areas, intersections, overlaps
from detector.faces import SURE, Heads
from detector.faces.owners import owners
from detector.findings import Box, Person, Record

MARGINS_FILE = Path(__file__).with_name("covers.json")

_HEAD = np.array([1.4, 1.35])
"""A head with its ears and hair, against the face's width and its height from brow to chin."""
_ABOVE = 0.57
"""The share of it that lies above the face's middle."""
_BODY = 1.12
_SAME_HEAD = 0.3
_MOSTLY = 0.8


class Margins(NamedTuple):
    """As training.covers has set them."""

    least: float
    """The score from which a head is covered whose face fills a thousandth of the picture."""
    rise: float
    """What each tenfold of that share adds to it, since a false cover spoils more as it grows."""
    known: float
    """What is taken off for the head of someone whom the scan has found or suspected."""
    growth: float
    """Of each cover's sides."""
    rim: float
    """Added around each, as a share of the picture's size: a small head's place is less exact, and cheap."""


MARGINS = Margins(**json.loads(MARGINS_FILE.read_bytes()))


def over_heads(heads: Heads, found: Record, margins: Margins = MARGINS) -> Floats:
    """The heads of a search, the faces that `found` has, and where its people's joints put their heads."""
    heads, owned = _likely(heads, found, margins)
    faced = {person for person, row in owned.items() if heads.scores[row] >= SURE}
    guessed = [box for n, each in enumerate(found.people) for box in _head_places(each, n in faced)]
    covers = _padded(_around(heads.boxes), found, margins)
    for box in _padded(rows([*(face.box for face in found.faces or ()), *guessed]), found, margins)[:, None]:
        if (fits := overlaps(covers, box)[:, 0]).max(initial=0) >= _SAME_HEAD:
            covers[fits.argmax()] = _united(covers[[fits.argmax()]], box)
        else:
            covers = np.vstack([covers, box])
    return covers


def over_bodies(heads: Heads, found: Record, margins: Margins = MARGINS) -> Floats:
    """A box for each person, as an outline would show their build and miss their fingers."""
    heads, owned = _likely(heads, found, margins)
    bodies = np.where(np.maximum(heads.scores, heads.head_scores)[:, None] >= SURE, heads.bodies, heads.boxes)
    bodies[list(owned.values())] = rows([found.people[n].box for n in owned])
    headless = rows([each.box for n, each in enumerate(found.people) if n not in owned])
    covers = _grown(np.vstack([_united(bodies, _around(heads.boxes)), headless]), _BODY)
    doubtful = _grown(rows([each.box for each in found.candidates]), _BODY)
    others = np.vstack([doubtful, over_heads(heads, found, margins)])
    return np.vstack([covers, others[~inside(others, covers)]])


def inside(boxes: Floats, covers: Floats, share: float = _MOSTLY) -> np.ndarray:
    """Whether one of the covers holds this share of each box."""
    return np.asarray(intersections(boxes, covers).max(axis=1, initial=0) >= share * areas(boxes))


def rows(boxes: Sequence[Box]) -> Floats:
    return np.array(boxes, float).reshape(-1, 4)


def whole_pixels(boxes: Floats, size: tuple[int, int]) -> Floats:
    """The pixels of a picture that each box touches, if it touches any."""
    starts, ends = np.floor(boxes[:, :2]).clip(0, size), np.ceil(boxes[:, :2] + boxes[:, 2:]).clip(0, size)
    return np.hstack([starts, ends - starts])[(ends > starts).all(axis=1)]


def _likely(heads: Heads, found: Record, margins: Margins) -> tuple[Heads, dict[int, int]]:
    """The heads to cover, and the row of each person's."""
    tenfolds = np.log10(1000 * areas(heads.boxes).clip(min=1) / (found.width * found.height))
    spare = np.maximum(heads.scores, heads.head_scores) - margins.least - margins.rise * tenfolds.clip(-1, 2)
    is_sure = heads.scores >= SURE
    # An eye or an ear can pass for a face, and its cover would stay when the user lifts the head's.
    possible = is_sure | ((spare >= -margins.known) & ~inside(heads.boxes, heads.boxes[is_sure]))
    heads, spare = heads.take(possible), spare[possible]
    owned = owners(heads, [each.box for each in found.people] + [each.box for each in found.candidates], {})
    kept = is_sure[possible] | ((spare >= 0) & (found.presence != "clear"))
    kept[list(owned.values())] = True
    return heads.take(kept), {n: int(kept[:row].sum()) for n, row in owned.items() if n < len(found.people)}


def _head_places(person: Person, has_face: bool) -> Iterator[Box]:
    """Joints that show no head are believed, but not those of someone whom the user had to draw."""
    if person.joints.keys() >= {"head_top", "neck"}:
        top, neck = (complex(*person.joints[name][:2]) for name in ("head_top", "neck"))
        middle, side = (top + neck) / 2, abs(top - neck)
        yield Box(middle.real - side / 2, middle.imag - side / 2, side, side)
    if not has_face and (person.edited or not person.joints):
        x, y, width, height = person.box
        yield Box(x, y, width, min(height, max(width, height / 4)))


def _grown(boxes: Floats, factor: float) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:] * (factor - 1) / 2, boxes[:, 2:] * factor])


def _around(faces: Floats) -> Floats:
    sides = faces[:, 2:] * _HEAD
    return np.hstack([faces[:, :2] + faces[:, 2:] / 2 - sides * (0.5, _ABOVE), sides])


def _padded(boxes: Floats, found: Record, margins: Margins) -> Floats:
    rims = np.minimum(margins.rim * np.sqrt(found.width * found.height), boxes[:, 2:] / 2)
    return np.asarray(_grown(boxes, margins.growth) + np.hstack([-rims, 2 * rims]))


def _united(a: Floats, b: Floats) -> Floats:
    starts = np.minimum(a[:, :2], b[:, :2])
    return np.hstack([starts, np.maximum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - starts])
