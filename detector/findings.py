"""What the detector says about a picture.

Coordinates are pixels of the upright picture at full size, from its top left. Left and right are the
person's own. Shares and scores lie in 0..1.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Presence = Literal["person", "unsure", "clear"]
View = Literal["front", "back", "side"]
Third = Literal["left", "right", "top"]
Prominence = Literal["main", "bystander"]
Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        shared = max(across, 0) * max(down, 0)
        return shared and shared / (self.width * self.height + other.width * other.height - shared)


class Joint(NamedTuple):
    x: float
    y: float
    confidence: float


class Segment(msgspec.Struct, frozen=True, rename={"start": "from", "end": "to"}):
    """A body part as a rectangle: its axis, from the end nearer the neck, and its width."""

    start: Point
    end: Point
    width: float

    def __iter__(self) -> Iterator[Any]:
        return iter((self.start, self.end, self.width))


@dataclass(frozen=True)
class Colours:
    """Of a person's clothes, above and below the waist."""

    top: str | None = None
    bottom: str | None = None


@dataclass(frozen=True)
class Person:
    """A counted person. What an engine does not measure stays empty or None."""

    box: Box
    score: float
    joints: Mapping[str, Joint] = field(default_factory=dict)
    inferred: tuple[str, ...] = ()
    """The joints that were not seen, but placed by the outline model."""
    segments: Mapping[str, Segment] = field(default_factory=dict)
    outline: tuple[tuple[float, ...], ...] = ()
    """Polygons, each as x1, y1, x2, y2, ..."""
    parts: tuple[str, ...] = ()
    view: View | None = None
    similarity: float | None = None
    poses: tuple[str, ...] = ()
    shot: str | None = None
    skin_share: float | None = None
    prominence: Prominence | None = None
    colours: Colours = Colours()
    edited: bool = False
    """Whether the user drew, accepted or moved them."""
    id: int = field(default=0, compare=False)
    """Their number in the picture, from 1."""


@dataclass(frozen=True)
class Face:
    box: Box
    score: float
    person: int | None = None
    points: Mapping[str, Joint] = field(default_factory=dict)
    """Those of `nose`, `left_eye`, `right_eye`, `left_ear` and `right_ear` that are in view."""


@dataclass(frozen=True)
class Text:
    """Words or numbers that can be read in the picture."""

    text: str
    box: Box
    person: int | None = None


@dataclass(frozen=True)
class Candidate:
    """A place that may hold a person, not counted but kept for review."""

    box: Box
    score: float


@dataclass(frozen=True)
class Thing:
    """An object other than a person."""

    name: str
    box: Box
    score: float


@dataclass(frozen=True)
class Skin:
    """The skin-like pixels of a picture; both shares are of the whole picture."""

    share: float
    regions: int
    largest_region: float


@dataclass(frozen=True)
class Framed:
    """Something whose coordinates lie in a picture of this size and turn."""

    width: int
    height: int
    turned: int = 0
    """Degrees clockwise, added to what the file says. The size and all coordinates follow it."""


@dataclass(frozen=True)
class Record(Framed):
    """The part of an analysis that is stored and given out as JSON. What no step has filled is None."""

    presence: Presence | None = None
    people: tuple[Person, ...] = ()
    """Most prominent first."""
    candidates: tuple[Candidate, ...] = ()
    objects: tuple[Thing, ...] = ()
    space: tuple[Third, ...] = ()
    """The thirds that hold no person or object and little detail."""
    faces: tuple[Face, ...] | None = None
    face_presence: Presence | None = None
    texts: tuple[Text, ...] | None = None
    sharpness: float | None = None
    """Of the main subject."""
    monochrome: bool | None = None
    skin: Skin | None = None
    """None for a monochrome or toned picture."""

    def __post_init__(self) -> None:
        numbered = (each if each.id == n else replace(each, id=n) for n, each in enumerate(self.people, 1))
        object.__setattr__(self, "people", tuple(numbered))

    @property
    def count(self) -> int | None:
        """None if nobody has counted: a first look says only whether there are people."""
        return len(self.people) if self.people or self.presence in ("unsure", "clear") else None


@dataclass(frozen=True)
class Findings(Record):
    """One picture's analysis."""

    versions: Mapping[str, str] = field(default_factory=dict)
    """Of the steps that ran."""
    fingerprint: int | None = None
    """A signed 64-bit perceptual hash: resized and recompressed copies differ in few bits."""
    embedding: NDArray[np.float32] | None = field(default=None, compare=False, repr=False)
    """768 numbers of unit length."""
    appearances: NDArray[np.float32] | None = field(default=None, compare=False, repr=False)
    """A row for each person; zeros for one who has none."""
    candidate_segments: tuple[Segment, ...] = field(default=(), repr=False)
    """What the people's segments were chosen from. They are kept only on request, to be drawn."""
