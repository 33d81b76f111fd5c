"""What joints that were seen in the picture say about an outline's parts."""

from collections.abc import Mapping

import numpy as np

from detector.boxes import Floats
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.geometry import Mask, cross
from detector.silhouette.model import JOINTS_OF
from detector.silhouette.ribbons import squared_distances
from detector.skeleton import JOINTS, SIDES

_NEAR = 0.12  # How far outside the shape a joint may lie and still be of it, in the contour's units.
_SHOWN_BY = {"head": ("head_top",), "arm": ("elbow", "wrist"), "leg": ("knee", "ankle")}
_NEVER_HOLDS = {
    "head": ("shoulder", "hip", "knee"),
    "arm": ("head_top", "hip", "knee", "ankle"),
    "leg": ("head_top", "neck", "shoulder"),
}
_SIGNS = np.array([name.startswith(SIDES[0]) - name.startswith(SIDES[1]) for name in JOINTS])


def _columns(kinds: Mapping[str, tuple[str, ...]]) -> Mask:
    return np.array([[name.endswith(each) for each in kinds.values()] for name in JOINTS])


_SHOWS, _FORBIDS = _columns(_SHOWN_BY), _columns(_NEVER_HOLDS)
_SIDED = _columns({limb: JOINTS_OF[limb] for limb in ("arm", "leg")}) * _SIGNS[:, None]


def held_joints(shape: Decomposition, seen: Floats) -> Mask:
    """Entry i, j: branch i holds joint j. `seen` has a row for each of JOINTS, in pixels or NaN."""
    points = shape.contour.from_pixels(seen)
    if not np.isnan(points[1, 0]):
        # A hat or a bun may hold the top of the head, but not its middle.
        points[0] = (points[0] + points[1]) / 2
    squares = squared_distances(points, shape.samples)
    held: Mask = shape.members[:, squares.argmin(axis=1)] & (squares.min(axis=1) < _NEAR**2)
    return held


def admissible_branches(shape: Decomposition, seen: Floats) -> Mask:
    """For a head, merged legs, a leg and an arm: the branches that hold a joint of it, and none that it
    cannot have."""
    held = held_joints(shape, seen)
    admissible: Mask = (held @ _SHOWS & ~(held @ _FORBIDS)).T[[0, 2, 2, 1]]
    return admissible


def exchanged_limbs(shape: Decomposition, parts: Mapping[str, int], axis: Floats, seen: Floats) -> list[str]:
    """Which of "arm" and "leg" have the person's own left on the model's right, as from behind.

    The joints inside the identified limbs decide. Without any, it is the side of the trunk's `axis` on
    which the joints lie.
    """
    held = held_joints(shape, seen) @ _SIDED
    leftwards = np.nan_to_num(cross(axis[0] - axis[1], shape.contour.from_pixels(seen) - axis[1])) @ _SIDED
    exchanged = []
    for column, limb in enumerate(("arm", "leg")):
        left, right = (
            held[parts[name], column] if name in parts else 0 for name in (f"left_{limb}", f"right_{limb}")
        )
        if (left - right or leftwards[column]) < 0:
            exchanged.append(limb)
    return exchanged
