"""How far one pose is from many, whatever their position and size.

Two poses are compared on the joints that both have, each weighted by both confidences. Moved to a common
centre and scaled to a root-mean-square radius of 1, they lie a root-mean-square distance apart. A joint that
the example has and the person lacks counts as a miss, and one that it lacks does not count.

The nearest people get a second, slower look, which forgives what a network gets wrong most often: one stray
joint, and which leg is which.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.skeleton import JOINTS, MIRRORED
from search.arrays import Ids, Vector

Joints = Mapping[str, Sequence[float]]
"""By name: x, y and a confidence."""
Packed = Mapping[str, NDArray[Any]]

_MISS = 0.7
_LEAST_SHARED = 0.5
"""Of the example's weight. A person who shares less cannot be compared with it."""
_DOUBTFUL = 0.1
"""A joint with less than this share of the best one's confidence counts as not seen."""
_SECOND_LOOKS = 1000
_OTHER_LEG = [
    MIRRORED[row] if name.endswith(("hip", "knee", "ankle")) else row for row, name in enumerate(JOINTS)
]
_OTHER_LEG_COST = 0.06
_STEPS = 127
_UNKNOWN = (0, 0, 0)
_CHUNK = 2048  # People at a time, whose products stay in the CPU's cache.
_BITS = 1 << np.arange(len(JOINTS))


def pack(people: Sequence[Joints]) -> Packed:
    """Three bytes a joint, and a bit for each that is known."""
    places, weights = _normalised(people)
    x, y, weights = (np.rint(each * _STEPS).astype(np.int8) for each in (*places, weights))
    return {"x": x, "y": y, "weights": weights, "known": ((weights > 0) @ _BITS).astype(np.uint16)}


def distances(packed: Packed, example: Joints, mirror: bool) -> Vector:
    """For each packed person; infinite if they cannot be compared."""
    (x, y), weight = (each[..., 0, :] for each in _normalised([example]))
    other_side = list(MIRRORED)
    sides = [(x, y, weight), (-x[other_side], y[other_side], weight[other_side])][: 1 + mirror]
    x, y, weight = (np.array(each, np.float32) for each in zip(*sides, strict=True))
    weight /= weight.sum(axis=1, keepdims=True)
    # For each side, and each set of joints that a person may have.
    shares = np.zeros((len(sides), 1), np.float32)
    for joint in weight.T:
        shares = np.hstack([shares, shares + joint[:, None]])
    shares[shares < _LEAST_SHARED] = np.nan
    squares = np.full(len(packed["known"]), np.inf, np.float32)

    def compare(rows: Ids, second_look: bool = False) -> None:
        people = {name: each.take(rows, axis=0) for name, each in packed.items()}
        apart = 2 - 2 * _cosines(people, x, y, weight)
        if second_look:
            apart = np.sqrt(apart.clip(0)) * _mean_distances(people, x, y, weight)
        shared = shares.take(people["known"], axis=1)
        squares[rows] = np.fmin.reduce(shared * (apart - _MISS**2) + _MISS**2, initial=np.inf)

    comparable = np.flatnonzero(np.isfinite(shares).any(axis=0).take(packed["known"]))
    for start in range(0, len(comparable), 8 * _CHUNK):
        compare(comparable[start : start + 8 * _CHUNK])
    compare(_lowest(squares), second_look=True)
    return np.sqrt(squares.clip(0, out=squares), out=squares)


def _lowest(squares: Vector) -> Ids:
    """About `_SECOND_LOOKS` of the rows, by a bound from a sample: partitioning them all takes too long."""
    step = 1 + len(squares) // 50_000
    sample, rank = np.append(squares[::step], np.inf), _SECOND_LOOKS // step
    return np.flatnonzero(squares < np.sort(sample)[min(rank, len(sample) - 1)])


def _mean_distances(people: Packed, x: Vector, y: Vector, weight: Vector) -> Vector:
    """For each side of the example and each person, with the legs paired whichever way fits better."""
    theirs, found = people["x"] + np.complex64(1j) * people["y"], []
    for order, cost in ((slice(None), 0), (_OTHER_LEG, _OTHER_LEG_COST)):
        weights = weight[:, None, order] * people["weights"]
        with np.errstate(invalid="ignore", divide="ignore"):
            weights /= weights.sum(axis=2, keepdims=True)
            poses = [
                each - (weights * each).sum(axis=2, keepdims=True)
                for each in ((x + 1j * y)[:, None, order], theirs)
            ]
            ours, own = (
                each / np.sqrt((weights * np.abs(each) ** 2).sum(axis=2, keepdims=True)) for each in poses
            )
        found.append(np.hypot((weights * np.abs(ours - own)).sum(axis=2), cost))
    nearest: Vector = np.fmin(*found)
    return nearest


def _cosines(people: Packed, x: Vector, y: Vector, weight: Vector) -> Vector:
    """Between each side of the example and each person, about their weighted centres.

    Every weighted sum is the example's numbers times the person's, so matrix products give them all.
    """
    by_weight = np.concatenate([weight, weight * x, weight * y, weight * (x * x + y * y)])
    by_x, by_y = np.concatenate([weight, weight * x]), np.concatenate([weight, weight * y])
    count = len(people["known"])
    sums = [np.empty((len(each), count), np.float32) for each in (by_weight, by_x, by_y, weight)]
    for start in range(0, count, _CHUNK):
        piece = slice(start, start + _CHUNK)
        own, own_x, own_y = (people[name][piece].astype(np.float32) for name in ("weights", "x", "y"))
        weighted_x, weighted_y = own * own_x, own * own_y
        own_x *= weighted_x
        own_y *= weighted_y
        own_x += own_y
        factors = zip((by_weight, by_x, by_y, weight), (own, weighted_x, weighted_y, own_x), strict=True)
        for each, (left, right) in zip(sums, factors, strict=True):
            np.matmul(left, right.T, out=each[:, piece])
    (total, our_x, our_y, our_square), (their_x, both_x), (their_y, both_y), (their_square,) = (
        np.split(each, len(each) // len(weight)) for each in sums
    )
    covariance = total * (both_x + both_y) - our_x * their_x - our_y * their_y
    ours = total * our_square - our_x * our_x - our_y * our_y
    theirs = total * their_square - their_x * their_x - their_y * their_y
    # Where the shared joints all but coincide, only rounding is left of their spread.
    spread = (ours > 1e-5 * total * our_square) & (theirs > 1e-5 * total * their_square)
    cosines: Vector = covariance / np.sqrt(np.where(spread, ours * theirs, np.float32(np.nan)))
    return cosines


def _normalised(people: Sequence[Joints]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Places within -1..1, of shape (2, people, joints), and weights: the roots of the confidences."""
    listed = chain.from_iterable(joints.get(name, _UNKNOWN) for joints in people for name in JOINTS)
    values = np.fromiter(listed, float).reshape(-1, len(JOINTS), 3).transpose(2, 0, 1)
    tiny = np.finfo(float).tiny
    places, sure = values[:2], values[2] / values[2].max(axis=1, keepdims=True).clip(tiny)
    known = sure >= _DOUBTFUL
    centres = (places * known).sum(axis=2, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    places = (places - centres) * known
    return places / np.abs(places).max(axis=(0, 2), keepdims=True).clip(tiny), np.sqrt(sure) * known
