"""What the detector says about a picture.

Coordinates are pixels of the upright picture at full size, from its top left. Left and right are the
person's own. Shares and scores lie in 0..1.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Presence = Literal["person", "unsure", "clear"]
View = Literal["front", "back", "side"]
Third = Literal["left", "right", "top"]
Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Joint(NamedTuple):
    x: float
    y: float
    confidence: float


class Segment(NamedTuple):
    """A body part as a rectangle: its axis, from the end nearer the neck, and its width."""

    start: Point
    end: Point
    width: float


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
class Findings:
    """One picture's analysis. `versions` names the steps that ran; the others' fields keep their defaults."""

    width: int
    height: int
    versions: Mapping[str, str] = field(default_factory=dict)

    # The "people" step.
    presence: Presence | None = None
    people: tuple[Person, ...] = ()
    """Most prominent first."""
    candidates: tuple[Candidate, ...] = ()
    objects: tuple[Thing, ...] = ()
    space: tuple[Third, ...] = ()
    """The thirds that hold no person or object and little detail."""
    candidate_segments: tuple[Segment, ...] = field(default=(), repr=False)
    """What the people's segments were chosen from. They are kept only on request, to be drawn."""

    # The "colour" step.
    monochrome: bool | None = None
    skin: Skin | None = None
    """None for a monochrome or toned picture."""
    fingerprint: int | None = None
    """A signed 64-bit perceptual hash: resized and recompressed copies differ in few bits."""

    # The "embedding" step.
    embedding: NDArray[np.float32] | None = field(default=None, compare=False, repr=False)
    """768 numbers of unit length."""

    @property
    def count(self) -> int | None:
        return None if self.presence is None else len(self.people)
