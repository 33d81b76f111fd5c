"""Step 3: cuts by the short-cut rule, under the salience constraint."""

from math import dist
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.silhouette.geometry import Complexes, Indices, Mask, as_complex, as_points, shifted

SMALLEST_PART = 0.012
"""Of the shape's area."""
_SALIENT = 2.0  # The slides' Tp. A half disc has 1.57.
_TRIES = (1, 3)  # Nearly always the shortest chord stays inside; the next ones are tried together.


class Cut(NamedTuple):
    """A chord. The contour from `start` on to `end` bounds its smaller side, whose area is `area`."""

    start: int
    end: int
    area: float

    def arc(self, count: int) -> Indices:
        """The smaller side's points, on a contour of `count` points."""
        return np.arange(self.start, self.start + (self.end - self.start) % count + 1) % count


def salience(arc: Floats, chord: Floats) -> Floats:
    """How far a part protrudes: the length of its outline over that of its cut."""
    return arc / (chord + 1e-9)


class Chords:
    """Straight lines from some points of a contour to others. `starts` broadcasts to the shape of `ends`."""

    def __init__(self, points: Floats, starts: Indices, ends: Indices) -> None:
        self._ring, self._starts, self._ends = as_complex(points), starts, ends
        self._ahead = shifted(self._ring, 1) - self._ring
        self.vectors: Complexes = self._ring[ends] - self._ring[starts]

    def areas_cut_off(self) -> Floats:
        """The share of the shape between each chord and the contour from its start on to its end."""
        steps = (self._ring.conj() * self._ahead).imag
        swept = steps.cumsum()
        whole = swept[-1]
        swept -= steps
        closing = (self._ring[self._starts].conj() * self.vectors).imag
        wraps = self._ends < self._starts
        shares: Floats = (swept[self._ends] - swept[self._starts] - closing) / whole + wraps
        return shares

    def head_inwards(self) -> Mask:
        """Whether each chord leaves both of its ends towards the inside: a cheap part of `stay_inside`."""
        ahead = self._ahead.conj()
        behind = shifted(ahead, -1)
        concave = (behind * self._ahead).imag <= 0

        def leaves(at: Indices, sense: np.ufunc) -> Mask:
            first, second = (sense((edge[at] * self.vectors).imag, 0) for edge in (behind, ahead))
            inwards: Mask = first & second | concave[at] & (first | second)
            return inwards

        return leaves(self._starts, np.greater) & leaves(self._ends, np.less)


def stay_inside(points: Floats, starts: Indices, ends: Indices) -> Mask:
    """Whether each chord, given that it heads inwards, meets the contour nowhere but at its ends."""
    closed = np.concatenate([points, points[:1]])
    ring = as_complex(closed)
    origins = ring[starts]
    chords = ring[ends] - origins
    above = as_points(1j * chords) @ closed.T > (origins * chords.conj()).imag[:, None]
    chord, edge = np.divmod((above[:, :-1] != above[:, 1:]).ravel().nonzero()[0], len(points))
    # Seen from each chord's own axes, in which it runs from 0 to 1.
    near, far = (ring[[edge, edge + 1]] - origins[chord]) / chords[chord]
    meeting, height = (near.conj() * far).imag, far.imag - near.imag
    crossed = np.abs(meeting - height / 2) < (0.5 - 1e-6) * np.abs(height)
    inside: Mask = np.bincount(chord[crossed], minlength=len(starts)) == 0
    return inside


def short_cuts(points: Floats, minima: Indices) -> list[Cut]:
    """From each minimum, the shortest salient cut into each half of the contour.

    Of two cuts that cross, the shorter stays.
    """
    count = len(points)
    steps = np.arange(4, count // 2 + 1)
    starts = np.concatenate([minima, minima])
    ends = np.arange(count).take(
        np.concatenate([minima[:, None] + steps, minima[:, None] - steps]), mode="wrap"
    )
    chords = Chords(points, starts[:, None], ends)
    lengths, areas = np.abs(chords.vectors), chords.areas_cut_off()
    allowed = (
        (salience(steps * dist(points[0], points[1]), lengths) > _SALIENT)
        & (np.abs(areas - 0.5) < 0.5 - SMALLEST_PART)
        & chords.head_inwards()
    )
    lengths[~allowed] = np.inf

    shortest: dict[int, tuple[float, Cut]] = {}
    for tries in _TRIES:
        rows, columns = _take_shortest(lengths, tries)
        if not len(rows):
            break
        inside = stay_inside(points, starts[rows], ends[rows, columns])
        rows, columns = rows[inside], columns[inside]
        at = rows, columns
        measures = rows, np.abs(chords.vectors[at]), starts[rows], ends[at], areas[at]
        for row, length, start, end, area in zip(*(each.tolist() for each in measures), strict=True):
            cut = Cut(start, end, area) if area <= 0.5 else Cut(end, start, 1 - area)
            shortest.setdefault(row, (length, cut))
        lengths[rows] = np.inf

    kept: list[Cut] = []
    for _, cut in sorted(shortest.values()):
        if not _clashes(cut, kept, count):
            kept.append(cut)
    return kept


def _take_shortest(lengths: Floats, count: int) -> tuple[Indices, Indices]:
    """The places of each row's shortest finite entries, the shortest first. They become infinite."""
    rows, taken = np.arange(len(lengths)), []
    for _ in range(count):
        columns = lengths.argmin(axis=1)
        taken.append(np.array([rows, columns])[:, lengths[rows, columns] < np.inf])
        lengths[rows, columns] = np.inf
    rows, columns = np.concatenate(taken, axis=1)
    return rows, columns


def _clashes(cut: Cut, others: list[Cut], count: int) -> bool:
    """Whether a chord crosses or repeats another."""
    start, span = cut.start, (cut.end - cut.start) % count
    for one, other, _ in others:
        low, high = (one - start) % count, (other - start) % count
        if low > high:
            low, high = high, low
        if 0 < low < span < high or (low == 0 and high == span):
            return True
    return False
