"""An outline as a short vector, for finding like shapes by Euclidean distance.

Moving or rescaling an outline leaves its vector as it is. Turning it does not: someone who lies is not
like someone who stands.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Polygons = Sequence[Sequence[float]]

PROJECTION = Path(__file__).with_name("vector.npy")
SHAPE_SIZE = 48
"""The first half of a vector stays in a mirror, and the second changes its sign."""
SHAPE_VERSION = "1"
"""Vectors of different versions do not compare."""
CELLS, DIRECTIONS = 6, 8

_STEPS = 96
_PLACES = np.linspace(-1.6, 1.6, CELLS, dtype=np.float32)[:, None]
_BLUR = 0.38
_ANGLES = np.arange(DIRECTIONS, dtype=np.float32)[:, None] * np.float32(2 * np.pi / DIRECTIONS)
_BATCH = 64
_MIRROR = np.repeat(np.array([1, -1], np.float32), SHAPE_SIZE // 2)


def shape_vector(outline: Polygons) -> Vectors:
    """SHAPE_SIZE numbers for a `Person.outline`. They are NaN if it has no extent."""
    vector: Vectors = shape_vectors([outline])[0]
    return vector


def shape_vectors(outlines: Iterable[Polygons]) -> Vectors:
    """A row for each outline, several times faster than one at a time."""
    waiting, projection = iter(outlines), _projection()
    rows = [np.empty((0, SHAPE_SIZE), np.float32)]
    while batch := list(islice(waiting, _BATCH)):
        rows.append(histograms(batch).reshape(len(batch), -1) @ projection[:-1] + projection[-1])
    return np.concatenate(rows)


def mirrored_shape(vectors: Vectors) -> Vectors:
    """The vectors of the same outlines in a mirror."""
    return vectors * _MIRROR


def histograms(outlines: Sequence[Polygons]) -> Vectors:
    """How much of an outline runs each way in each place: (outlines, across, down, DIRECTIONS)."""
    stations, step = _stations(outlines)
    with np.errstate(invalid="ignore", divide="ignore"):
        chords = np.diff(stations) / step
        chords[np.abs(chords) > 1.001] = 0  # These leap from one polygon to the next.
        middles = (stations[:, 1:] + stations[:, :-1]) / 2
        middles = ((middles - middles.mean(axis=1, keepdims=True)) / step).astype(np.complex64)
        chords = (chords / (np.abs(chords) + 1e-9)).astype(np.complex64)
        chords *= np.sign((middles.conj() * chords).imag.sum(axis=1, keepdims=True))

        # Each axis is scaled halfway to its own spread, so a slim shape fills the cells and stays slim.
        points = np.stack([middles.real, middles.imag])[:, :, None]
        spreads = np.square(points).mean(axis=3, keepdims=True)
        points = points / (spreads * spreads.mean(axis=0)) ** 0.25
    across, down = np.exp(np.square(points - _PLACES) * np.float32(-0.5 / _BLUR**2))
    along = chords.real[:, None] * np.cos(_ANGLES) + chords.imag[:, None] * np.sin(_ANGLES)
    ways = np.square(np.square(np.maximum(along, 0)))
    cells = (across[:, :, None] * down[:, None]).reshape(len(outlines), -1, _STEPS)
    roots: Vectors = np.sqrt(cells @ ways.transpose(0, 2, 1) / _STEPS + np.float32(1e-6))
    return roots.reshape(-1, CELLS, CELLS, DIRECTIONS)


def _stations(outlines: Sequence[Polygons]) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
    """Evenly spaced points along each outline, as x + iy, and the distance between them."""
    rings = [[(*ring, *ring[:2]) for ring in outline if ring] or [(0, 0)] for outline in outlines]
    points = np.fromiter(chain.from_iterable(chain.from_iterable(rings)), float).view(complex)
    ring_ends = np.cumsum([len(ring) // 2 for outline in rings for ring in outline])
    lengths = np.abs(np.diff(points, prepend=points[0]))
    lengths[ring_ends[:-1]] = 0
    along = lengths.cumsum()
    ends = along[ring_ends[np.cumsum(list(map(len, rings))) - 1] - 1]
    perimeters = np.diff(ends, prepend=0)[:, None]
    places = ends[:, None] - perimeters * np.linspace(1 - 1e-6, 1e-6, _STEPS + 1)
    return np.interp(places, along, points), perimeters / _STEPS


@cache
def _projection() -> Vectors:
    """From a histogram to its vector. The last row is the bias."""
    projection: Vectors = np.load(PROJECTION)
    return projection
