"""Step 5: ribbons. A ribbon has a spine that starts at its joint, a length and a width."""

from dataclasses import dataclass

import numpy as np

from detector.silhouette.contour import Floats, Mask, norm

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


def rings(distances: Floats, members: Mask, samples: Floats, count: int) -> tuple[Floats, Floats]:
    """Each row's members in `count` rings of equal depth: the rings' shares of all samples, and centres.

    `distances` (rows, samples) are in units of the outermost ring's radius.
    """
    row, sample = np.nonzero(members)
    ring = row * count + np.minimum(distances[members] * count, count - 1).astype(np.intp)
    size = len(members) * count
    counts = np.bincount(ring, minlength=size)
    sums = np.stack([np.bincount(ring, values[sample], size) for values in samples.T], axis=1)
    centres = sums / np.maximum(counts, 1)[:, None]
    return counts.reshape(-1, count) / len(samples), centres.reshape(-1, count, 2)


def distances_from(joints: Floats, samples: Floats) -> Floats:
    x, y = joints.astype(np.float32).T
    distances: Floats = np.sqrt((samples[:, 0] - x[:, None]) ** 2 + (samples[:, 1] - y[:, None]) ** 2)
    return distances


def fit_ribbons(joints: Floats, members: Mask, samples: Floats) -> Ribbons:
    """A ribbon for each row of `members`, which says which of the shape's `samples` lie in the part.

    The spine runs through the centres of rings around the joint, so it follows a bent limb.
    """
    distances = distances_from(joints, samples) * members
    reach = np.maximum(distances.max(axis=1), 0.02)
    shares, centres = rings(distances / reach[:, None], members, samples, STATIONS)
    centres = np.where(shares[..., None] > 0, centres, joints[:, None])
    last = centres[:, -1] - centres[:, -2]
    tips = centres[:, -1] + last / (norm(last)[:, None] + 1e-9) * (reach / (2 * STATIONS))[:, None]
    spine = np.concatenate([joints[:, None], centres, tips[:, None]], axis=1)
    area = np.maximum(shares.sum(axis=1), 1e-3)
    length = np.maximum(norm(np.diff(spine, axis=1)).sum(axis=1), 0.02)
    return Ribbons(spine, length, area, shares * STATIONS / area[:, None])
