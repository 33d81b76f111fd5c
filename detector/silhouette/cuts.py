"""Step 3: cuts by the short-cut rule, under the salience constraint."""

from typing import NamedTuple

import numpy as np

from detector.silhouette.contour import Floats, Indices, Mask, cross, norm

SMALLEST_PART = 0.012
"""Of the shape's area."""
_SALIENT = 2.0  # The slides' Tp. A half disc has 1.57.
_TRIES = 4


class Cut(NamedTuple):
    """A chord. The contour from `start` on to `end` bounds its smaller side, whose area is `area`."""

    start: int
    end: int
    area: float

    def arc(self, count: int) -> Indices:
        """The smaller side's points, on a contour of `count` points."""
        return (self.start + np.arange((self.end - self.start) % count + 1)) % count


def salience(arc: Floats, chord: Floats) -> Floats:
    """How far a part protrudes: the length of its outline over that of its cut."""
    return arc / (chord + 1e-9)


def areas_cut_off(points: Floats, starts: Indices, ends: Indices) -> Floats:
    """The share of the shape between each chord and the contour from its start on to its end."""
    swept = np.concatenate([[0], cross(points, np.roll(points, -1, axis=0)).cumsum()])
    area = swept[ends] - swept[starts] + (ends < starts) * swept[-1] + cross(points[ends], points[starts])
    shares: Floats = area / swept[-1]
    return shares


def heads_inwards(points: Floats, starts: Indices, ends: Indices) -> Mask:
    """Whether each chord leaves both of its ends towards the inside: a cheap part of `stays_inside`."""
    ahead = np.roll(points, -1, axis=0) - points
    behind = np.roll(ahead, 1, axis=0)
    convex = cross(behind, ahead) > 0

    def leaves(at: Indices, chord: Floats) -> Mask:
        first, second = cross(behind[at], chord) > 0, cross(ahead[at], chord) > 0
        return np.where(convex[at], first & second, first | second)

    chords = points[ends] - points[starts]
    return leaves(starts, chords) & leaves(ends, -chords)


def stays_inside(points: Floats, starts: Indices, ends: Indices) -> Mask:
    """Whether each chord, given that it heads inwards, meets the contour nowhere but at its ends."""
    origins = points[starts]
    chords = points[ends] - origins
    closed = np.concatenate([points, points[:1]])
    normals = chords[:, ::-1] * (-1, 1)
    sides = normals @ closed.T - (normals * origins).sum(axis=1)[:, None]
    chord, edge = np.nonzero((sides[:, :-1] > 0) != (sides[:, 1:] > 0))
    share = sides[chord, edge] / (sides[chord, edge] - sides[chord, edge + 1])
    meeting = closed[edge] + share[:, None] * (closed[edge + 1] - closed[edge]) - origins[chord]
    along = (meeting * chords[chord]).sum(axis=1) / ((chords[chord] ** 2).sum(axis=1) + 1e-12)
    inside: Mask = np.bincount(chord[(along > 1e-6) & (along < 1 - 1e-6)], minlength=len(starts)) == 0
    return inside


def short_cuts(points: Floats, minima: Indices) -> list[Cut]:
    """From each minimum, the shortest salient cut into each half of the contour.

    Of two cuts that cross, the shorter stays.
    """
    count = len(points)
    steps = np.arange(4, count // 2 + 1)
    starts = np.tile(minima, 2)[:, None]
    ends = np.concatenate([minima[:, None] + steps, minima[:, None] - steps]) % count
    lengths = norm(points[ends] - points[starts])
    areas = areas_cut_off(points, starts, ends)
    allowed = (
        (salience(steps * float(norm(points[1] - points[0])), lengths) > _SALIENT)
        & (np.minimum(areas, 1 - areas) > SMALLEST_PART)
        & heads_inwards(points, starts, ends)
    )
    lengths[~allowed] = np.inf

    rows = np.arange(len(starts))
    found = []
    for _ in range(_TRIES):
        rows = rows[np.isfinite(lengths[rows].min(axis=1))]
        if not len(rows):
            break
        best = lengths[rows].argmin(axis=1)
        inside = stays_inside(points, starts[rows, 0], ends[rows, best])
        for row, column in zip(rows[inside], best[inside], strict=True):
            start, end, area = int(starts[row, 0]), int(ends[row, column]), float(areas[row, column])
            cut = Cut(start, end, area) if area <= 0.5 else Cut(end, start, 1 - area)
            found.append((lengths[row, column], cut))
        lengths[rows, best] = np.inf
        rows = rows[~inside]

    kept: list[Cut] = []
    for _, cut in sorted(found):
        if not any(_clash(cut, other, count) for other in kept):
            kept.append(cut)
    return kept


def _clash(one: Cut, other: Cut, count: int) -> bool:
    span = (one.end - one.start) % count
    low, high = sorted(((other.start - one.start) % count, (other.end - one.start) % count))
    return 0 < low < span < high or (low, high) == (0, span)
