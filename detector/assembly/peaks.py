"""The neural engine's appearance: how likely each of the body network's peaks is to be its joint."""

from collections.abc import Sequence

import numpy as np

from detector.assembly.segments import Floats, Points, sample
from detector.boxes import areas, intersections
from detector.networks.body.crops import MASK_STRIDE
from detector.networks.body.peaks import PEAKS
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS, MIRRORED

ELSEWHERE, RIGHT, ANOTHER_PERSONS = range(3)
"""What a peak may be."""

JOINT_OF_PEAK = np.arange(len(JOINTS)).repeat(PEAKS)
_TWIN_OF_PEAK = np.take(MIRRORED, JOINT_OF_PEAK)
_KIND = np.unique(np.minimum(JOINT_OF_PEAK, _TWIN_OF_PEAK), return_inverse=True)[1]
_KINDS = np.eye(_KIND.max() + 1, dtype=np.float32)[:, _KIND]
_SAME = JOINT_OF_PEAK[:, None] == JOINT_OF_PEAK
_TWINS = (JOINT_OF_PEAK[:, None] == _TWIN_OF_PEAK) & ~_SAME
_RELATIONS = np.array([_SAME, _TWINS, ~(_SAME | _TWINS)], np.float32)
_MOST_RIVALS = 3
_NEAR = 0.15
"""In torso lengths."""


def places(sight: BodySight) -> Points:
    """All peaks in a row, in the picture's pixels."""
    return np.asarray(sight.peaks[..., 0] + 1j * sight.peaks[..., 1], np.complex64).ravel()


def on_grid(sight: BodySight, points: Points) -> Points:
    """From the picture's pixels to the cells of the sight's masks."""
    frame = sight.frame
    return points * (frame.scale / MASK_STRIDE) + (complex(*frame.shift) / MASK_STRIDE - (0.5 + 0.5j))


def torso_length(sight: BodySight) -> float:
    """Roughly, in cells. The mask's area gives it even where the torso is out of frame or seen end on."""
    return max(0.7 * np.count_nonzero(sight.mask) ** 0.5, 12.0)


def rivals_of(sights: Sequence[BodySight]) -> list[list[BodySight]]:
    """For each person, the few others whose boxes overlap theirs most."""
    if len(sights) < 2:
        return [[] for _ in sights]
    boxes = np.array([sight.box for sight in sights], float)
    shared = intersections(boxes, boxes) / np.sqrt(areas(boxes) + 1)
    np.fill_diagonal(shared, 0)
    nearest = np.argsort(-shared, kind="stable")[:, :_MOST_RIVALS].tolist()
    return [[sights[other] for other in row if shared[own, other]] for own, row in enumerate(nearest)]


def describe_peaks(sight: BodySight, rivals: Sequence[BodySight]) -> Floats:
    """A row of features a peak: its mass, the masks under it, and who else lays claim to its place."""
    points, masses = places(sight), sight.peaks[..., 2].ravel()
    reach = _NEAR * torso_length(sight) * MASK_STRIDE / sight.frame.scale

    def claims(by: BodySight) -> Floats:
        """The mass that lies near each peak: of the same joint, of its twin and of all others."""
        gaps = np.abs(points[:, None] - places(by))
        return np.asarray((_RELATIONS * np.exp(gaps * gaps * (-0.5 / reach**2))) @ by.peaks[..., 2].ravel())

    theirs = np.zeros((4, len(points)))
    for rival in rivals:
        theirs[:3] += claims(rival)
        theirs[3] += sample(rival.person, on_grid(rival, points))
    best = sight.peaks[:, 0, 2]
    shares = np.concatenate(
        [
            [masses, best[JOINT_OF_PEAK], best[_TWIN_OF_PEAK], sample(sight.person, on_grid(sight, points))],
            [sight.absent[JOINT_OF_PEAK], sight.absent[_TWIN_OF_PEAK], np.full(len(points), best.mean())],
            claims(sight),
            theirs,
        ]
    )
    return np.concatenate([shares, np.log(shares + 0.01), _KINDS], dtype=np.float32).T
