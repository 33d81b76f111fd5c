"""Segments: rectangles that may be body parts.

A point is the complex number x + iy, so dividing by a segment's axis removes rotation and scale at once.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Segment

Points = NDArray[np.complex64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Segments:
    """Arrays of one shape. A segment is directed: its start is the end nearer the neck."""

    start: Points
    end: Points
    width: Floats

    def __len__(self) -> int:
        return len(self.width)

    def __getitem__(self, index: Any) -> Segments:
        return Segments(self.start[index], self.end[index], self.width[index])

    @property
    def axis(self) -> Points:
        return self.end - self.start

    @property
    def length(self) -> Floats:
        return np.asarray(np.abs(self.axis))

    @property
    def middle(self) -> Points:
        return (self.start + self.end) * np.float32(0.5)

    def records(self) -> list[Segment]:
        rows = zip(self.start.tolist(), self.end.tolist(), self.width.tolist(), strict=True)
        return [Segment((a.real, a.imag), (b.real, b.imag), width) for a, b, width in rows]

    def reversed(self) -> Segments:
        return Segments(self.end, self.start, self.width)

    def moved(self, factor: Any, offset: Any = 0) -> Segments:
        """Turned and scaled by a complex factor, then shifted."""
        start, end = (np.asarray(point * factor + offset, np.complex64) for point in (self.start, self.end))
        return Segments(start, end, np.asarray(self.width * np.abs(factor), np.float32))

    def points(self, along: Any, across: Any) -> Points:
        """A row of points for each segment, given in lengths from its start and in widths from its axis."""
        normal = 1j * self.axis / self.length * self.width
        points = self.start[..., None] + self.axis[..., None] * along + normal[..., None] * across
        return np.asarray(points, np.complex64)

    def corners(self) -> Points:
        return self.points(np.array([0, 1, 1, 0]), np.array([-0.5, -0.5, 0.5, 0.5]))

    def hold(self, points: Points) -> Flags:
        """Whether each segment (rows) holds each point (columns)."""
        length = self.length[:, None]
        offset = (points - self.middle[:, None]) * (self.axis.conj()[:, None] / length)
        return np.asarray(
            (np.abs(offset.real) < length / 2) & (np.abs(offset.imag) < self.width[:, None] / 2)
        )


@dataclass(frozen=True)
class Candidates:
    """What a source of segments hands to the assembler."""

    segments: Segments
    appearance: Floats
    """For each segment and label, the log-odds that it looks like that part; -inf rules the label out."""
    clashes: Floats | None = None
    """What each pair of segments pays for being in one body. By default, no evidence can be used twice."""

    def pair_costs(self) -> Floats:
        """The clashes, with a last row and column for a missing part, which clashes with nothing."""
        table = np.zeros((len(self.segments) + 1,) * 2, np.float32)
        if self.clashes is None:
            table[:-1, :-1][same_evidence(self.segments, self.segments)] = np.inf
        else:
            table[:-1, :-1] = self.clashes
        return table


def sample(layers: Floats, points: Points) -> Floats:
    """The pixel nearest to each point."""
    pixels = np.rint(points.imag).astype(np.intp), np.rint(points.real).astype(np.intp)
    places = np.ravel_multi_index(pixels, layers.shape[:2], mode="clip")
    return np.asarray(layers.reshape(-1, *layers.shape[2:])[places])


def joined(groups: Iterable[Segments]) -> Segments:
    starts, ends, widths = zip(*((each.start, each.end, each.width) for each in groups), strict=True)
    return Segments(np.concatenate(starts), np.concatenate(ends), np.concatenate(widths))


def split_in_halves(segments: Segments, least_aspect: float) -> Segments:
    """The segments, and both halves of the long ones: a straight limb is found as one rectangle."""
    long = segments[segments.length >= least_aspect * segments.width]
    halves = Segments(long.start, long.middle, long.width), Segments(long.middle, long.end, long.width)
    return joined([segments, *halves])


def same_evidence(rows: Segments, columns: Segments) -> Flags:
    """Which pairs are one thing seen twice, as a segment and its reverse, its half or its near copy are."""
    overlap = rows.hold(columns.middle) | columns.hold(rows.middle).T
    turn = (rows.axis / rows.length)[:, None] * (columns.axis / columns.length).conj()
    ratio = rows.width[:, None] / columns.width
    return np.asarray(overlap & (np.abs(turn.real) > 0.85) & (ratio < 1.7) & (ratio > 1 / 1.7))


def same_ends(rows: Segments, columns: Segments) -> Flags:
    """Which pairs join the same two points. Two people's limbs may overlap without being the same."""
    apart = np.maximum(np.abs(rows.start[:, None] - columns.start), np.abs(rows.end[:, None] - columns.end))
    return np.asarray(apart < 0.15 * np.minimum(rows.length[:, None], columns.length))
