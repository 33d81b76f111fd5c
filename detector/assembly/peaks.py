"""The neural engine's evidence: the body network's peaks, and what speaks for each being its joint."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from detector.assembly.segments import Points, sample
from detector.boxes import Floats, areas, intersections
from detector.networks.body.crops import MASK_STRIDE
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import OUT_OF_VIEW, BodySight
from detector.skeleton import JOINTS, MIRRORED

ELSEWHERE, RIGHT, ANOTHER_PERSONS, TWINS = range(4)
"""Whose place a peak may be. A joint's twin is the same joint on the other side."""

JOINT_OF_PEAK = np.arange(len(JOINTS)).repeat(PEAKS)
TWIN_OF_PEAK = np.take(MIRRORED, JOINT_OF_PEAK)
_KIND = np.unique(np.minimum(JOINT_OF_PEAK, TWIN_OF_PEAK), return_inverse=True)[1]
_KINDS = np.eye(_KIND.max() + 1, dtype=np.float32)[:, _KIND]
_SAME = JOINT_OF_PEAK[:, None] == JOINT_OF_PEAK
_TWINS = (JOINT_OF_PEAK[:, None] == TWIN_OF_PEAK) & ~_SAME
_RELATIONS = np.array([_SAME, _TWINS, ~(_SAME | _TWINS)], np.float32)
_NO_HEAVIER = np.triu(np.ones((PEAKS, PEAKS), np.float32))
_MOST_RIVALS = 3
_NEAR = 0.2
"""In torso lengths."""
_LEAST_MASS = 0.004


class Peaks:
    """One person's peaks, all in a row."""

    def __init__(self, sight: BodySight) -> None:
        self.sight = sight
        self.cell = MASK_STRIDE / sight.frame.scale
        """The side of a cell of the masks, in the picture's pixels."""
        self.torso = max(0.7 * float(np.count_nonzero(sight.mask)) ** 0.5, 12.0) * self.cell
        """Roughly its length. The mask's area gives that even if it is out of frame or seen end on."""
        x, y, masses = sight.peaks.astype(np.float32).transpose(2, 0, 1)
        self.masses = masses.ravel()
        self.in_view = sight.absent < OUT_OF_VIEW
        self.usable = (masses >= np.minimum(masses[:, :1], _LEAST_MASS)) & self.in_view[:, None]
        # A broad hill comes as a peak and its flanks, and its middle lies between them.
        tops = x + 1j * y
        towards = tops[:, None] - tops[..., None]
        pulls = self.nearness(towards) * _NO_HEAVIER * (masses[:, None] + 1e-9)
        self.places: Points = (tops + (pulls * towards).sum(axis=2) / pulls.sum(axis=2)).ravel()
        self.kinship = self._kinship(self)

    def nearness(self, offsets: Points) -> Floats:
        return np.asarray(np.exp(np.square(np.abs(offsets)) * (-0.5 / (_NEAR * self.torso) ** 2)))

    def on_grid(self, points: Points) -> Points:
        """From the picture's pixels to the cells of the masks."""
        return points * (1 / self.cell) + (complex(*self.sight.frame.shift) / MASK_STRIDE - (0.5 + 0.5j))

    def features(self, rivals: Sequence[Peaks]) -> Floats:
        """A row a peak: its mass, the masks under it, and who else lays claim to its place."""
        theirs = np.zeros((4, len(self.places)), np.float32)
        for rival in rivals:
            theirs[:3] += self._kinship(rival) @ rival.masses
            theirs[3] += rival._mask_at(self.places)
        best, absent = self.masses[::PEAKS], self.sight.absent
        own = [self.masses, self._mask_at(self.places), np.full(len(self.places), best.sum() / len(best))]
        of_joints = [each[joints] for each in (best, absent) for joints in (JOINT_OF_PEAK, TWIN_OF_PEAK)]
        shares = np.concatenate([own + of_joints, self.kinship @ self.masses, theirs], dtype=np.float32)
        return np.concatenate([shares, np.log(shares + 0.01), _KINDS]).T

    def _kinship(self, other: Peaks) -> Floats:
        """How near each peak is to the other's peaks: of the same joint, of its twin and of all the rest."""
        return _RELATIONS * self.nearness(self.places[:, None] - other.places)

    def _mask_at(self, points: Points) -> Floats:
        return sample(self.sight.person, self.on_grid(points))


def with_rivals(sights: Sequence[BodySight]) -> list[tuple[Peaks, list[Peaks]]]:
    """Each person, with the few others whose boxes overlap theirs most."""
    people = [Peaks(sight) for sight in sights]
    if len(people) < 2:
        return [(person, []) for person in people]
    boxes = np.array([sight.box for sight in sights], float)
    shared = intersections(boxes, boxes) / np.sqrt(areas(boxes) + 1)
    np.fill_diagonal(shared, 0)
    nearest = np.argsort(-shared, kind="stable")[:, :_MOST_RIVALS].tolist()
    return [(people[own], [people[n] for n in row if shared[own, n]]) for own, row in enumerate(nearest)]
