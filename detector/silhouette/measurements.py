"""What the model's Gaussians are over: aspect ratios, length ratios and positions.

None of it changes when a shape is moved, turned, rescaled or mirrored. Ratios enter as logarithms, so one
Gaussian with a full covariance holds the ratio of any two lengths in it.
"""

from dataclasses import dataclass
from math import dist, hypot, log

import cv2
import numpy as np

from detector.boxes import Floats
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.geometry import Complexes, Indices, as_complex, norm
from detector.silhouette.ribbons import Surroundings

_BODY_STATIONS = 8
_NEAR = np.array([0.15, 0.3, 0.5], dtype=np.float32)


@dataclass(frozen=True)
class Trunks:
    """For each hypothesis, the ribbon that is left when its other parts are cut off.

    It fixes the torso coordinates: u runs from the centre towards the head, v towards the person's left
    if they face the viewer, and both are in units of the length.
    """

    centre: Complexes
    up: Complexes
    length: Floats
    measured: Floats


def measure_branches(shape: Decomposition) -> Floats:
    """A row for each branch: its own ribbon, its cut, and the rest of the body as seen from its joint."""
    ribbons, width = shape.ribbons, shape.ribbons.width
    spines = as_complex(ribbons.spine)
    joints, axes = spines[:, 0], spines[:, -1] - spines[:, 0]
    arcs, chords = _arcs_and_chords(shape)
    turns = shape.curvature[shape.ends]

    rest = Surroundings(ribbons.spine[:, 0], ~shape.members, shape.samples)
    shares, centres = rest.rings(_BODY_STATIONS)
    near = rest.within(_NEAR)[..., 0] / len(shape.samples)
    inwards = np.sign((shares[:, :4] * (centres[:, :4] - joints[:, None])).sum(axis=1)).conj()
    return np.array(
        [
            np.log(ribbons.aspect),
            np.log(ribbons.length),
            *ribbons.profile.T[[0, 1, 3]],
            np.sqrt(np.maximum(1 - np.abs(axes) / ribbons.length, 0)),
            np.log(arcs / (2 * ribbons.length + width)),
            np.sqrt(_concavity(shape, 4)),
            np.log(chords / width + 0.1),
            np.minimum(*turns),
            np.maximum(*turns),
            np.log(rest.reach),
            *np.sqrt(shares).T,
            *(near / _NEAR**2).T,
            np.abs((inwards * np.sign(axes)).imag),
            np.abs((inwards * np.sign(centres[:, -2] - centres[:, 2])).imag),
        ]
    ).T


def _arcs_and_chords(shape: Decomposition) -> tuple[Floats, Floats]:
    """The lengths of each branch's outline and of its cut."""
    ring, (starts, ends) = as_complex(shape.contour.points), shape.ends
    return (ends - starts) % len(ring) * abs(ring[1] - ring[0]), np.abs(ring[starts] - ring[ends])


def _concavity(shape: Decomposition, inset: int) -> Floats:
    """How much each branch's outline turns inwards, but for some points at either end."""
    concave, (starts, ends) = np.maximum(-shape.curvature, 0), shape.ends
    totals = np.concatenate([[0], concave, concave]).cumsum()
    first = (starts + inset) % len(concave)
    sums: Floats = totals[first + (ends - starts + (1 - 2 * inset)) % len(concave)] - totals[first]
    return sums


def measure_trunks(shape: Decomposition, branches: Indices) -> Trunks:
    """A row of `branches` holds a hypothesis's head, three legs and two arms, or -1 for none."""
    points, (x, y) = shape.contour.points, shape.samples.T
    powers = np.array([np.ones_like(x), x, y, x * x, x * y, y * y]) / len(x)

    # Moments, perimeter and concavity all add up, so a trunk's are the shape's less its parts'.
    perimeter, concavity = len(points) * dist(points[0], points[1]), -np.minimum(shape.curvature, 0).sum()
    whole = [*powers.sum(axis=1).tolist(), perimeter, concavity]
    sums = np.zeros((len(shape.cuts) + 1, len(whole)))
    sums[:-1, :6] = shape.members.astype(np.float32) @ powers.T
    sums[:-1, 6] = np.subtract(*_arcs_and_chords(shape))
    sums[:-1, 7] = _concavity(shape, -3)
    left = (whole - sums[branches.T].sum(axis=0)).T
    area = np.maximum(left[0], 0.01)
    x, y, xx, xy, yy = left[1:6] / area
    centre = x + 1j * y
    spread = xx + yy - x * x - y * y
    elongation = xx - yy + 2j * xy - centre * centre  # Its angle is twice that of the long axis.

    found = branches >= 0
    joints = np.concatenate([as_complex(shape.ribbons.spine[:, 0]), [0]])
    outwards = (joints[branches[:, :4]] - centre[:, None]) * found[:, :4]
    from_legs = -outwards[:, 1:].sum(axis=1)
    up = np.sign(
        np.where(found[:, 0], outwards[:, 0], np.where(from_legs, from_legs, np.sqrt(elongation))) + 1e-12
    )
    elongation *= up.conj() ** 2
    along = np.maximum((spread + elongation.real) / 2, 1e-4)
    length, width = np.sqrt(12 * along), np.sqrt(12 * np.maximum(spread - along, 1e-4))

    measured = np.empty((11, len(branches)))
    measured[:7] = [
        np.log(area / length**2),
        np.log(length),
        np.log(area / (length * width)),
        np.minimum(6 * np.abs(elongation.imag) / (length * width), 1),
        np.log(np.maximum(left[6], 0.1) / (length + width)),
        np.sqrt(np.maximum(left[7], 0)),
        found[:, 4:].sum(axis=1),
    ]
    measured.T[:, 7:] = _measure_body(points, whole)
    return Trunks(centre, up, length, measured.T)


def _measure_body(points: Floats, whole: list[float]) -> list[float]:
    """The whole body is the coarsest merged part: its two extents, its perimeter and its convex hull."""
    _, x, y, xx, xy, yy, perimeter, _ = whole
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    mean, half = (xx + yy) / 2, hypot((xx - yy) / 2, xy)
    hull = cv2.contourArea(cv2.convexHull(points.astype(np.float32)))
    return [log(max(each, 1e-4)) for each in (mean - half, mean + half, perimeter, hull)]


def measure_placement(shape: Decomposition, trunks: Trunks, rows: Indices, branches: Indices) -> Floats:
    """Where branches join the trunks of the hypotheses in `rows`, and where they point."""
    spines = as_complex(shape.ribbons.spine)
    place = (spines[branches, 0] - trunks.centre[rows]) / (trunks.up * trunks.length)[rows]  # u + iv
    axes = np.sign(spines[:, -1] - spines[:, 0])[branches] / trunks.up[rows]
    outwards = axes.imag * np.tanh(20 * place.imag)
    return np.array([place.real, np.abs(place.imag), axes.real, outwards, *trunks.measured[rows, :2].T]).T


def measure_pairs(shape: Decomposition, first: Indices, second: Indices) -> Floats:
    """How two legs or two arms compare."""
    ribbons = shape.ribbons
    both = np.array([first, second])
    one, other = np.log([ribbons.length, ribbons.width]).T[both]
    apart = norm(np.subtract(*ribbons.spine[:, [0, -1]][both]))
    return np.concatenate([np.abs(one - other), (one + other) / 2, apart], axis=1)


def measure_subparts(shape: Decomposition, limb: int, inner: Indices) -> Floats:
    """Branches inside a limb as its forearm or calf."""
    lengths = shape.ribbons.length
    measured: Floats = np.log([shape.ribbons.aspect, lengths, lengths / lengths[limb]]).T[inner]
    return measured
