"""What the model's Gaussians are over: aspect ratios, length ratios and positions.

None of it changes when a shape is moved, turned, rescaled or mirrored. Ratios enter as logarithms, so one
Gaussian with a full covariance holds the ratio of any two lengths in it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from detector.silhouette.contour import Floats, Indices, cross, direction, norm
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.ribbons import distances_from, rings

_BODY_STATIONS = 8
_NEAR = np.array([0.15, 0.3, 0.5], dtype=np.float32)


@dataclass(frozen=True)
class Trunks:
    """For each hypothesis, the ribbon that is left when its other parts are cut off.

    It fixes the torso coordinates: u runs from the centre towards the head, v towards the person's left
    if they face the viewer, and both are in units of the length.
    """

    centre: Floats
    up: Floats
    length: Floats
    measured: Floats

    def coordinates(self, rows: Indices, points: Floats) -> tuple[Floats, Floats]:
        offsets = (points - self.centre[rows]) / self.length[rows, None]
        return (offsets * self.up[rows]).sum(axis=-1), cross(self.up[rows], offsets)


def measure_branches(shape: Decomposition) -> Floats:
    """A row for each branch: its own ribbon, its cut, and the rest of the body as seen from its joint."""
    ribbons, points = shape.ribbons, shape.contour.points
    starts, ends = np.array([cut[:2] for cut in shape.cuts], dtype=int).reshape(-1, 2).T
    joints, tips = ribbons.spine[:, 0], ribbons.spine[:, -1]
    arcs = (ends - starts) % len(points) * norm(points[1] - points[0])
    turns = shape.curvature[starts], shape.curvature[ends]
    concave = _along_arcs(np.maximum(-shape.curvature, 0), starts + 4, ends - 3)

    rest = ~shape.members
    distances = distances_from(joints, shape.samples)
    reach = (distances * rest).max(axis=1)
    shares, centres = rings(distances / reach[:, None], rest, shape.samples, _BODY_STATIONS)
    near = np.count_nonzero((distances[:, None] < _NEAR[:, None]) & rest[:, None], axis=2) / rest.shape[1]
    inwards = direction((shares[:, :4, None] * (centres[:, :4] - joints[:, None])).sum(axis=1))
    onwards = direction(centres[:, -2] - centres[:, 2])
    return np.column_stack(
        [
            np.log(ribbons.aspect),
            np.log(ribbons.length),
            ribbons.profile[:, [0, 1, 3]],
            np.sqrt(np.maximum(1 - norm(tips - joints) / ribbons.length, 0)),
            np.log(arcs / (2 * ribbons.length + ribbons.width)),
            np.sqrt(concave),
            np.log(norm(points[starts] - points[ends]) / ribbons.width + 0.1),
            np.minimum(*turns),
            np.maximum(*turns),
            np.log(reach),
            np.sqrt(shares),
            near / _NEAR**2,
            np.abs(cross(inwards, direction(tips - joints))),
            np.abs(cross(inwards, onwards)),
        ]
    )


def _along_arcs(values: Floats, starts: Indices, ends: Indices) -> Floats:
    count = len(values)
    totals = np.concatenate([[0], np.tile(values, 2).cumsum()])
    sums: Floats = totals[starts % count + (ends - starts) % count] - totals[starts % count]
    return sums


def measure_trunks(shape: Decomposition, head: Indices, legs: Indices, arms: Indices) -> Trunks:
    """`head` (n), `legs` (n, 3) and `arms` (n, 2) hold the hypotheses' branches, or -1 for none."""
    points = shape.contour.points
    starts, ends = np.array([cut[:2] for cut in shape.cuts], dtype=int).reshape(-1, 2).T
    x, y = shape.samples.T
    powers = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y]) / len(x)
    spacing = norm(points[1] - points[0])
    concave = np.maximum(-shape.curvature, 0)

    # Moments, perimeter and concavity all add up, so a trunk's are the shape's less its parts'.
    whole = np.array([*powers.sum(axis=0), len(points) * spacing, concave.sum()])
    branches = np.zeros((len(starts) + 1, len(whole)))
    branches[:-1, :6] = shape.members @ powers
    branches[:-1, 6] = (ends - starts) % len(points) * spacing - norm(points[starts] - points[ends])
    branches[:-1, 7] = _along_arcs(concave, starts - 3, ends + 4)
    left = whole - branches[np.column_stack([head, legs, arms])].sum(axis=1)
    area = np.maximum(left[:, 0], 0.01)
    centre = left[:, 1:3] / area[:, None]
    xx, xy, yy = (left[:, 3:6] / area[:, None] - centre[:, [0, 0, 1]] * centre[:, [0, 1, 1]]).T

    joints = np.vstack([shape.ribbons.spine[:, 0], [0, 0]])
    from_legs = ((centre[:, None] - joints[legs]) * (legs >= 0)[..., None]).sum(axis=1)
    angle = np.arctan2(2 * xy, xx - yy) / 2
    up = np.where(
        legs.max(axis=1, keepdims=True) >= 0, from_legs, np.column_stack([np.cos(angle), np.sin(angle)])
    )
    up = direction(np.where(head[:, None] >= 0, joints[head] - centre, up))
    c, s = up.T
    along = np.maximum(c * c * xx + 2 * c * s * xy + s * s * yy, 1e-4)
    across = np.maximum(xx + yy - along, 1e-4)
    length, width = np.sqrt(12 * along), np.sqrt(12 * across)
    measured = np.column_stack(
        [
            np.log(area / length**2),
            np.log(length),
            np.log(area / (length * width)),
            np.minimum(np.abs(c * s * (yy - xx) + (c * c - s * s) * xy) / np.sqrt(along * across), 1),
            np.log(np.maximum(left[:, 6], 0.1) / (length + width)),
            np.sqrt(np.maximum(left[:, 7], 0)),
            (arms >= 0).sum(axis=1),
            np.tile(_measure_body(points, whole), (len(head), 1)),
        ]
    )
    return Trunks(centre, up, length, measured)


def _measure_body(points: Floats, whole: Floats) -> Floats:
    """The whole body is the coarsest merged part: its two extents, its perimeter and its convex hull."""
    _, x, y, xx, xy, yy, perimeter, _ = whole
    spreads = np.linalg.eigvalsh([[xx - x * x, xy - x * y], [xy - x * y, yy - y * y]])
    hull = cv2.contourArea(cv2.convexHull(points.astype(np.float32)))
    logs: Floats = np.log(np.maximum([*spreads, perimeter, hull], 1e-4))
    return logs


def measure_placement(shape: Decomposition, trunks: Trunks, rows: Indices, branches: Indices) -> Floats:
    """Where branches join the trunks of the hypotheses in `rows`, and where they point."""
    spines = shape.ribbons.spine[branches]
    u, v = trunks.coordinates(rows, spines[:, 0])
    axes = direction(spines[:, -1] - spines[:, 0])
    up = trunks.up[rows]
    outwards = cross(up, axes) * np.tanh(20 * v)
    return np.column_stack([u, np.abs(v), (axes * up).sum(axis=1), outwards, trunks.measured[rows, :2]])


def measure_pairs(shape: Decomposition, first: Indices, second: Indices) -> Floats:
    """How two legs or two arms compare."""
    ribbons = shape.ribbons
    lengths, widths = (np.log(values[[first, second]]) for values in (ribbons.length, ribbons.width))
    apart = norm(ribbons.spine[first] - ribbons.spine[second])
    return np.column_stack(
        [
            np.abs(lengths[0] - lengths[1]),
            np.abs(widths[0] - widths[1]),
            lengths.mean(axis=0),
            widths.mean(axis=0),
            apart[:, [0, -1]],
        ]
    )


def measure_subparts(shape: Decomposition, branches: Floats, limb: int, inner: Indices) -> Floats:
    """Branches inside a limb as its forearm or calf. `branches` is from `measure_branches`."""
    lengths = shape.ribbons.length
    return np.column_stack([branches[inner, :2], np.log(lengths[inner] / lengths[limb])])
