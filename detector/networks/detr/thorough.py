"""The thorough analysis: DETR looks at a larger size, and again at close range where people are small."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.boxes import Floats, areas, overlaps
from detector.networks.detections import Detections
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.rescoring import rescored
from detector.networks.labels import PERSON
from detector.networks.windows import Window

_WHOLE_CELLS = 440
_TILE_CELLS = 280
_MOST_TILES = 3
TILE = 0.5
"""A tile's share of the picture's width and of its height."""
_CORNERS = np.array(list(product(np.linspace(0, 1 - TILE, 9), repeat=2)))
_WINDOWS = [Window(corner, corner + TILE) for corner in _CORNERS]
_SMALL = 0.02
"""The share of the picture under which a person is worth a tile."""
_SUSPECTED = 0.2
_LEAST_SCORE = 0.02
_SAME_PERSON = 0.5
_TILE_VOTE = 2
"""Against the whole picture's 1, for a person of up to `_TILE_SIZED` of the picture. It shrinks beyond."""
_TILE_SIZED = 0.04

Predict = Callable[[Sequence[Image.Image], int], list[Predictions]]
"""DETR on pictures, at a number of cells."""


class Tile(NamedTuple):
    window: Window
    seen: Predictions
    """In shares of the tile."""


class Passes(NamedTuple):
    whole: Predictions
    tiles: tuple[Tile, ...]

    def evidence(self, gate_odds: float) -> float:
        return max(seen.evidence(gate_odds) for seen in (self.whole, *(tile.seen for tile in self.tiles)))


def look_closely(predict: Predict, images: Sequence[Image.Image]) -> list[Passes]:
    wholes = predict(images, _WHOLE_CELLS)
    chosen = [choose_tiles(seen) for seen in wholes]
    cuts = [window.cut(image) for image, own in zip(images, chosen, strict=True) for window in own]
    close = iter(predict(cuts, _TILE_CELLS))
    tiles = (tuple(Tile(window, next(close)) for window in own) for own in chosen)
    return list(map(Passes, wholes, tiles))


def choose_tiles(seen: Predictions) -> list[Window]:
    """The few tiles that hold the most small people, best first."""
    boxes, chances = seen.boxes, seen.probabilities[:, PERSON]
    worth = chances * (chances >= _SUSPECTED) * (areas(boxes) < _SMALL)
    holds = np.array([window.holds(boxes) for window in _WINDOWS])
    # Of tiles that hold the same people, the one that has them in its middle.
    offsets = np.abs(boxes[:, :2] + boxes[:, 2:] / 2 - (_CORNERS[:, None] + TILE / 2)).sum(axis=2)
    chosen: list[Window] = []
    while len(chosen) < _MOST_TILES and (holds @ worth).any():
        best = (holds * (1 - offsets / 4) @ worth).argmax()
        chosen.append(_WINDOWS[best])
        worth = worth * ~holds[best]
    return chosen


def fuse(passes: Passes, gate_odds: float) -> Detections:
    """The people of all passes, by a weighted vote among their boxes, and the objects of the whole picture.

    A pass that had a person in full view and reports nobody there votes with a score of 0.
    """
    whole = rescored(passes.whole, gate_odds)
    close = [window.place(rescored(seen, gate_odds)) for window, seen in passes.tiles]
    boxes, scores, labels, _ = Detections.joined([whole, *close])
    scores = scores * (labels == PERSON)
    sources = np.arange(1 + len(close)).repeat([len(each.boxes) for each in (whole, *close)])
    votes = _votes(boxes, passes.tiles)
    own = votes[np.arange(len(boxes)), sources]
    # The best box stays even if it is weak, so that an unsure picture has a spot to show.
    rows = np.flatnonzero((own > 0) & (scores >= min(_LEAST_SCORE, scores[own > 0].max())))
    rows = rows[np.argsort(-(scores * own)[rows], kind="stable")]

    things = whole.labels != PERSON
    fused = list(zip(whole.boxes[things], whole.scores[things], whole.labels[things], strict=True))
    for group in _groups(boxes[rows], scores[rows], sources[rows]):
        members = rows[group]
        weights, silent = scores[members] * own[members], np.delete(votes[members[0]], sources[members])
        score = weights.sum() / (own[members].sum() + silent.sum())
        fused.append((np.average(boxes[members], axis=0, weights=weights), score, PERSON))
    boxes, scores, labels = map(np.array, zip(*fused, strict=True))
    return Detections(boxes, scores, labels, passes.evidence(gate_odds))


def _votes(boxes: Floats, tiles: tuple[Tile, ...]) -> Floats:
    """How much each pass has to say about each box; a column a pass."""
    by_size = _TILE_VOTE * _TILE_SIZED / areas(boxes).clip(min=_TILE_SIZED)
    return np.column_stack([np.ones(len(boxes)), *(by_size * window.holds(boxes) for window, _ in tiles)])


def _groups(boxes: Floats, scores: Floats, sources: NDArray[np.intp]) -> Iterator[list[int]]:
    """Each box in turn, unless it is taken, with the box of each other pass that fits it best."""
    overlap, free = overlaps(boxes, boxes), np.ones(len(boxes), bool)
    fits = np.where(overlap >= _SAME_PERSON, overlap * np.sqrt(scores), 0)
    for row in range(len(boxes)):
        if free[row]:
            offers = (fits[row] * free * (sources == other) for other in set(sources) - {sources[row]})
            members = [row, *(int(offer.argmax()) for offer in offers if offer.any())]
            free[members] = False
            yield members
