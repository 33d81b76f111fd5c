"""Step 5: ribbons. A ribbon has a spine that starts at its joint, a length and a width."""

from dataclasses import dataclass

import numpy as np

from detector.boxes import Floats
from detector.silhouette.geometry import Complexes, Mask, as_complex, as_points

STATIONS = 4
"""The places along a ribbon at which its width and its spine are measured."""


@dataclass(frozen=True)
class Ribbons:
    """Several ribbons, one a row."""

    spine: Floats
    """(n, STATIONS + 2, 2): the joint, the stations and the tip."""
    length: Floats
    area: Floats
    profile: Floats
    """(n, STATIONS): the width at each station over the mean width."""

    @property
    def width(self) -> Floats:
        return self.area / self.length

    @property
    def aspect(self) -> Floats:
        return self.width / self.length


def squared_distances(points: Floats, samples: Floats) -> Floats:
    """(points, samples)"""
    x, y = points.astype(np.float32).T[..., None]
    squares: Floats = np.square(samples[:, 0] - x) + np.square(samples[:, 1] - y)
    return squares


class Surroundings:
    """For each of some joints, a region of the shape, measured in rings around that joint."""

    def __init__(self, joints: Floats, members: Mask, samples: Floats) -> None:
        squares = squared_distances(joints, samples)
        self.reach: Floats = np.sqrt(np.maximum((squares * members).max(axis=1), 0.02**2))
        """How far each region extends from its joint."""
        self._squares = np.where(members, squares, np.float32(np.inf))
        self._powers = np.ones((len(samples), 3), np.float32)
        self._powers[:, 1:] = samples

    def within(self, radii: Floats) -> Floats:
        """Of the samples nearer than each of a row's radii: their number, and their sums of x and y."""
        inside = self._squares[:, None] < np.square(radii, dtype=np.float32)[..., None]
        sums = inside.reshape(-1, len(self._powers)).astype(np.float32) @ self._powers
        return sums.reshape(*inside.shape[:2], 3).astype(float)

    def rings(self, count: int) -> tuple[Floats, Complexes]:
        """The shares of the shape and the centres of rings of equal depth. An empty one's centre is 0."""
        sums = self.within(self.reach[:, None] * (np.arange(1, count + 1) * (1.00001 / count)))
        sums[:, 1:] -= sums[:, :-1]
        return sums[..., 0] / len(self._powers), as_complex(sums[..., 1:]) / np.maximum(sums[..., 0], 1)


def fit_ribbons(joints: Floats, members: Mask, samples: Floats) -> Ribbons:
    """A ribbon for each row of `members`, which says which of the shape's `samples` lie in the part.

    The spine runs through the centres of rings around the joint, so it follows a bent limb.
    """
    parts = Surroundings(joints, members, samples)
    shares, centres = parts.rings(STATIONS)
    spine = as_complex(joints)[:, None].repeat(STATIONS + 2, axis=1)
    np.copyto(spine[:, 1:-1], centres, where=shares > 0)
    spine[:, -1] = spine[:, -2] + np.sign(spine[:, -2] - spine[:, -3]) * parts.reach / (2 * STATIONS)
    area = np.maximum(shares.sum(axis=1), 1e-3)
    length = np.maximum(np.abs(spine[:, 1:] - spine[:, :-1]).sum(axis=1), 0.02)
    return Ribbons(as_points(spine), length, area, shares * STATIONS / area[:, None])
