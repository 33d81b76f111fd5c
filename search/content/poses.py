"""How far one pose is from many, whatever their position and size.

Two poses are compared on the joints that both have, weighted by confidence. Moved to a common centre and
scaled to a root-mean-square radius of 1, they lie a root-mean-square distance apart. A joint that the example
has and the person lacks counts as a miss, and one that it lacks does not count.

A first look at everyone weighs by the example's confidences alone, which makes it matrix products. The
nearest get a second look. That weighs by their own confidences too, and forgives what a network gets wrong
most often: one stray joint, and which leg is which.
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
_LEG = ("hip", "knee", "ankle")
_OTHER_LEG = [MIRRORED[row] if name.endswith(_LEG) else row for row, name in enumerate(JOINTS)]
_OTHER_LEG_COST = 0.06
_STEPS = 127
_UNKNOWN = (0, 0, 0)
_CHUNK = 2048  # People at a time, whose widened numbers stay in the CPU's cache.


def is_pose(joints: Joints) -> bool:
    """Whether two joints that count are in different places."""
    return bool(_normalised([joints])[0].any())


def pack(people: Sequence[Joints]) -> Packed:
    """Three bytes a joint, and a bit for each that is known."""
    places, weights = _normalised(people)
    return {
        "places": np.rint(np.hstack([places.real, places.imag]) * _STEPS).astype(np.int8),
        "weights": np.rint(weights * _STEPS).astype(np.int8),
        "known": ((weights > 0) @ (1 << np.arange(len(JOINTS)))).astype(np.uint16),
    }


def distances(
    packed: Packed, joints: Joints, mirror: bool, reach: float = np.inf, fewest: int = 0, turn: bool = False
) -> Vector:
    """For each packed person. With `turn`, the same figure seen from behind is as near.

    It is infinite if they cannot be compared, and may be for one who is neither within `reach` nor among
    the `fewest` nearest.
    """
    example, known = _Example(joints, mirror, turn), packed["known"]
    squares, least = np.full(len(known), np.inf, np.float32), np.fmin.reduce(example.missed)

    def look_at(sets: NDArray[np.bool_]) -> Ids:
        rows = np.flatnonzero(sets.take(known))
        for start in range(0, len(rows), 4 * _CHUNK):
            chosen = rows[start : start + 4 * _CHUNK]
            squares[chosen] = example.first_look(packed["places"].take(chosen, axis=0), known[chosen])
        return rows

    # The joints that most people lack already put them out of reach.
    rows = look_at(least <= reach**2)
    bound = _smallest(squares[rows], _SECOND_LOOKS)
    if len(rows) < _SECOND_LOOKS or np.count_nonzero(squares <= reach**2) < fewest:
        look_at((least > reach**2) & (least < bound))
        bound = _smallest(squares, _SECOND_LOOKS)
    nearest = np.flatnonzero(squares < bound)
    squares[nearest] = example.second_look({name: each[nearest] for name, each in packed.items()})
    return np.sqrt(squares.clip(0, out=squares), out=squares)


class _Example:
    """Each array has a row for each form of the example: as given, mirrored, turned round."""

    def __init__(self, joints: Joints, mirror: bool, turn: bool) -> None:
        [places], [weights] = _normalised([joints])
        other_side = list(MIRRORED)
        self.places = np.array([places, -places[other_side].conj()][: 1 + mirror])
        self.weights = np.array([weights, weights[other_side]][: 1 + mirror]) / weights.sum()
        if turn:
            self.places = np.vstack([self.places, self.places[:, other_side]])
            self.weights = np.vstack([self.weights, self.weights[:, other_side]])

        # These have a column for each set of joints that a person may have, by its bits.
        terms = np.array([np.ones_like(self.places), self.places, np.abs(self.places) ** 2]) * self.weights
        sums = np.zeros((*terms.shape[:2], 1), complex)
        for joint in range(len(JOINTS)):
            sums = np.concatenate([sums, sums + terms[..., joint, None]], axis=2)
        shared = np.where(sums[0].real >= _LEAST_SHARED, sums[0].real, np.nan)
        centre = sums[1] * (1 / shared)
        spread = sums[2].real - shared * np.abs(centre) ** 2
        radius = np.sqrt(np.where(spread > 1e-6, spread, np.nan))
        self.missed = (1 - shared) * _MISS**2
        columns = [1 / shared, centre.real, centre.imag, 2 * shared / radius, 2 * shared + self.missed]
        self._table = np.array(columns, np.float32).reshape(-1, shared.shape[1])

        weights, nothing = self.weights, np.zeros_like(self.weights)
        weighted = weights * self.places
        by_place = [[weights, nothing], [nothing, weights], [weighted.real, weighted.imag]]
        self._by_place = np.block(by_place).astype(np.float32)
        self._by_square = np.hstack([weights, weights]).astype(np.float32)

    def first_look(self, places: NDArray[np.int8], known: NDArray[np.uint16]) -> Vector:
        """Squared distances."""
        sums = np.empty((len(self._by_place), len(known)), np.float32)
        square = np.empty((len(self._by_square), len(known)), np.float32)
        for start in range(0, len(known), _CHUNK):
            piece = slice(start, start + _CHUNK)
            wide = places[piece].astype(np.float32)
            np.matmul(self._by_place, wide.T, out=sums[:, piece])
            np.square(wide, out=wide)
            for side, weights in zip(square, self._by_square, strict=True):
                np.matmul(wide, weights, out=side[piece])
        x, y, product = sums.reshape(3, *square.shape)
        per_weight, our_x, our_y, gain, unrelated = self._table.take(known, axis=1).reshape(5, *square.shape)
        # Where a person's joints all but coincide, only rounding is left of their spread.
        spread = np.maximum(square - (x * x + y * y) * per_weight, 1)
        apart = unrelated - gain * (product - our_x * x - our_y * y) / np.sqrt(spread)
        nearer: Vector = np.fmin.reduce(apart, initial=np.inf)
        return nearer

    @np.errstate(invalid="ignore", divide="ignore")  # Who shares one joint or none comes out as NaN.
    def second_look(self, people: Packed) -> NDArray[np.float64]:
        """Squared distances, each the product of a root-mean-square distance and a mean one."""
        x, y = np.hsplit(people["places"], 2)
        (weights, gaps), (other_weights, other_gaps) = (
            _gaps(self.places[:, None, legs], x + 1j * y, self.weights[:, None, legs] * people["weights"])
            for legs in (slice(None), _OTHER_LEG)
        )
        other_legs = np.hypot((other_weights * other_gaps).sum(axis=2), _OTHER_LEG_COST)
        mean = np.fmin((weights * gaps).sum(axis=2), other_legs)
        missed = self.missed[:, people["known"]]
        apart = (1 - missed / _MISS**2) * mean * np.sqrt((weights * gaps**2).sum(axis=2)) + missed
        nearer: NDArray[np.float64] = np.fmin.reduce(apart, initial=np.inf)
        return nearer


def _gaps(
    ours: NDArray[Any], theirs: NDArray[Any], weights: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each joint's share of the weight, and its distance once both poses have one centre and size."""
    weights = (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)

    def standard(places: NDArray[np.complex64]) -> NDArray[np.complex64]:
        places = places - (weights * places).sum(axis=2, keepdims=True)
        radius = np.sqrt((weights * (places.real**2 + places.imag**2)).sum(axis=2, keepdims=True))
        scaled: NDArray[np.complex64] = places * (1 / radius)
        return scaled

    return weights, np.abs(standard(ours.astype(np.complex64)) - standard(theirs.astype(np.complex64)))


def _smallest(values: Vector, count: int) -> float:
    """What about so many of the values lie below. A sample tells, since sorting them all takes too long."""
    step = 1 + len(values) // 50_000
    return float(np.sort(values[::step])[count // step :].min(initial=np.inf))


def _normalised(people: Sequence[Joints]) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
    """For each person, places as x + iy within the unit circle, and weights. Both are 0 where unseen."""
    listed = chain.from_iterable(joints.get(name, _UNKNOWN) for joints in people for name in JOINTS)
    x, y, sure = np.fromiter(listed, float).reshape(-1, len(JOINTS), 3).transpose(2, 0, 1)
    tiny = np.finfo(float).tiny
    sure = sure / sure.max(axis=1, keepdims=True).clip(tiny)
    known = sure >= _DOUBTFUL
    places = (x + 1j * y) * known
    places = (places - places.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)) * known
    return places / np.abs(places).max(axis=1, keepdims=True).clip(tiny), np.sqrt(sure) * known
