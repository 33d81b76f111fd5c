"""How far one pose is from many, whatever their position and size.

Two poses are compared on the joints that both have, each weighted by both confidences. Moved to a common
centre and scaled to a root-mean-square radius of 1, they lie a root-mean-square distance apart. A joint
that the example has and the person lacks counts as a miss, and one that it lacks does not count.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.skeleton import JOINTS, MIRRORED
from search.arrays import Vector

Joints = Mapping[str, Sequence[float]]
"""By name: x, y and a confidence."""

_MISS = 0.5
_LEAST_SHARED = 0.5
"""Of the example's weight. A person who shares less cannot be compared with it."""
_STEPS = 127
_UNKNOWN = (0, 0, 0)
_CHUNK = 2048  # People at a time, whose products stay in the CPU's cache.
_BITS = 1 << np.arange(len(JOINTS))


def pack(people: Sequence[Joints]) -> Mapping[str, NDArray[Any]]:
    """Three bytes a joint, and a bit for each that is known."""
    places, weights = _normalised(people)
    x, y, weights = (np.rint(each * _STEPS).astype(np.int8) for each in (*places, weights))
    return {"x": x, "y": y, "weights": weights, "known": ((weights > 0) @ _BITS).astype(np.uint16)}


def distances(packed: Mapping[str, NDArray[Any]], example: Joints, mirror: bool) -> Vector:
    """For each packed person; infinite if they cannot be compared."""
    (x, y), weight = (each[..., 0, :] for each in _normalised([example]))
    other_side = list(MIRRORED)
    sides = [(x, y, weight), (-x[other_side], y[other_side], weight[other_side])][: 1 + mirror]
    x, y, weight = (np.array(each, np.float32) for each in zip(*sides, strict=True))
    weight /= weight.sum(axis=1, keepdims=True)
    shares = weight @ (np.arange(1 << len(JOINTS)) & _BITS[:, None] > 0).astype(np.float32)
    shares[shares < _LEAST_SHARED] = np.nan
    rows = np.flatnonzero(np.isfinite(shares).any(axis=0)[packed["known"]])

    squares = np.full(len(packed["known"]), np.inf, np.float32)
    for start in range(0, len(rows), 8 * _CHUNK):
        chosen = rows[start : start + 8 * _CHUNK]
        apart = 2 - 2 * _cosines(
            {name: each.take(chosen, axis=0) for name, each in packed.items()}, x, y, weight
        )
        shared = shares.take(packed["known"][chosen], axis=1)
        squares[chosen] = np.fmin.reduce(shared * (apart - _MISS**2) + _MISS**2, initial=np.inf)
    return np.sqrt(squares.clip(0))


def _cosines(people: Mapping[str, NDArray[Any]], x: Vector, y: Vector, weight: Vector) -> Vector:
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
        each.reshape(-1, len(weight), count) for each in sums
    )
    covariance = total * (both_x + both_y) - our_x * their_x - our_y * their_y
    ours = total * our_square - our_x * our_x - our_y * our_y
    theirs = total * their_square - their_x * their_x - their_y * their_y
    # Where the shared joints all but coincide, only rounding is left of their spread.
    spread = (ours > 1e-5 * total * our_square) & (theirs > 1e-5 * total * their_square)
    cosines: Vector = covariance / np.sqrt(np.where(spread, ours * theirs, np.float32(np.nan)))
    return cosines


def _normalised(people: Sequence[Joints]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Places within -1..1, of shape (2, people, joints), and weights that peak at 1 for each person."""
    listed = chain.from_iterable(joints.get(name, _UNKNOWN) for joints in people for name in JOINTS)
    values = np.fromiter(listed, float).reshape(-1, len(JOINTS), 3).transpose(2, 0, 1)
    places, weights = values[:2], values[2]
    known = weights > 0
    centres = (places * known).sum(axis=2, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    places = (places - centres) * known
    tiny = np.finfo(float).tiny
    return (
        places / np.abs(places).max(axis=(0, 2), keepdims=True).clip(tiny),
        weights / weights.max(axis=1, keepdims=True).clip(tiny),
    )
