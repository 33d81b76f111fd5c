"""The looks that a thorough analysis takes."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats, areas
from detector.networks.labels import PERSON
from detector.networks.sightings import Sightings

_WHOLE_CELLS = 440
_TILE_CELLS = 280
_MOST_TILES = 3
TILE = 0.5
"""A tile's share of the picture's width and of its height."""
_CORNERS = np.array(list(product(np.linspace(0, 1 - TILE, 9), repeat=2)))
_SMALL = 0.02
"""The share of the picture under which a person is worth a tile."""
_SUSPECTED = 0.2
_EDGE = 0.01

Sight = Callable[[Sequence[Image.Image], int], list[Sightings]]
"""DETR on pictures, at a number of cells."""


class Tile(NamedTuple):
    corner: Floats
    """Its top left, in shares of the picture."""
    seen: Sightings
    """In shares of the tile."""


class Passes(NamedTuple):
    whole: Sightings
    tiles: tuple[Tile, ...]


def look_closely(sight: Sight, images: Sequence[Image.Image]) -> list[Passes]:
    wholes = sight(images, _WHOLE_CELLS)
    corners = [choose_tiles(seen) for seen in wholes]
    cuts = [_cut(image, corner) for image, own in zip(images, corners, strict=True) for corner in own]
    close = iter(sight(cuts, _TILE_CELLS))
    tiles = (tuple(Tile(corner, next(close)) for corner in own) for own in corners)
    return list(map(Passes, wholes, tiles))


def choose_tiles(seen: Sightings) -> list[Floats]:
    """The corners of the few tiles that hold the most small people, best first."""
    boxes, chances = seen.boxes, seen.probabilities[:, PERSON]
    worth = chances * (chances >= _SUSPECTED) * (areas(boxes) < _SMALL)
    holds = np.array([is_whole_in(corner, boxes) for corner in _CORNERS])
    # Of tiles that hold the same people, the one that has them in its middle.
    offsets = np.abs(boxes[:, :2] + boxes[:, 2:] / 2 - (_CORNERS[:, None] + TILE / 2)).sum(axis=2)
    chosen: list[Floats] = []
    while len(chosen) < _MOST_TILES and (holds @ worth).any():
        best = (holds * (1 - offsets / 4) @ worth).argmax()
        chosen.append(_CORNERS[best])
        worth = worth * ~holds[best]
    return chosen


def is_whole_in(corner: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Which boxes keep clear of the tile's edges, other than those that are the picture's own."""
    start = np.where(corner > 0, corner + _EDGE, -np.inf)
    end = np.where(corner < 1 - TILE, corner + TILE - _EDGE, np.inf)
    return np.asarray(((boxes[:, :2] >= start) & (boxes[:, :2] + boxes[:, 2:] <= end)).all(axis=1))


def _cut(image: Image.Image, corner: Floats) -> Image.Image:
    """Rounded outwards, so that even a one-pixel picture has tiles."""
    (left, top), (right, bottom) = np.floor(corner * image.size), np.ceil((corner + TILE) * image.size)
    return image.crop((left, top, right, bottom))
