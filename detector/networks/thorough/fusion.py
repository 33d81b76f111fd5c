"""One set of sightings from several passes, by a weighted vote among the boxes that show one person."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats, areas, overlaps
from detector.networks.labels import PERSON
from detector.networks.rescoring import rescored
from detector.networks.sightings import Sightings
from detector.networks.thorough.passes import TILE, Passes, Tile, is_whole_in
from detector.perceptron import Perceptron

_LEAST_SCORE = 0.02
_SAME_PERSON = 0.5
_TILE_VOTE = 2
"""Against the whole picture's 1, for a person of up to `_TILE_SIZED` of the picture. It shrinks beyond."""
_TILE_SIZED = 0.04


def fuse(passes: Passes, gate_odds: float, rescorer: Perceptron) -> Sightings:
    """The people of all passes, and the objects of the whole picture.

    A pass that had a person in full view and reports nobody there votes with a score of 0.
    """
    whole = rescored(passes.whole, gate_odds, rescorer)
    close = [rescored(seen, gate_odds, rescorer) for _, seen in passes.tiles]
    placed = (seen.boxes * TILE + [*corner, 0, 0] for corner, seen in passes.tiles)
    boxes = np.vstack([whole.boxes, *placed])
    scores = np.concatenate([seen.probabilities[:, PERSON] for seen in (whole, *close)])
    sources = np.arange(len(boxes)) // len(whole.boxes)
    votes = _votes(boxes, passes.tiles)
    own = votes[np.arange(len(boxes)), sources]
    # The best box stays even if it is weak, so that an unsure picture has a spot to show.
    rows = np.flatnonzero((own > 0) & (scores >= min(_LEAST_SCORE, scores[own > 0].max())))
    rows = rows[np.argsort(-(scores * own)[rows], kind="stable")]

    groups = [rows[members] for members in _groups(boxes[rows], scores[rows], sources[rows])]
    fused, people = np.empty((len(groups), 4)), np.zeros((len(groups), whole.probabilities.shape[1]))
    for number, members in enumerate(groups):
        weights = scores[members] * own[members]
        fused[number] = np.average(boxes[members], axis=0, weights=weights)
        silent = np.delete(votes[members[0]], sources[members])
        people[number, PERSON] = weights.sum() / (own[members].sum() + silent.sum())
    objects = whole.probabilities.copy()
    objects[:, PERSON] = 0
    fits = np.concatenate([np.zeros(len(fused)), whole.fits])
    return Sightings(np.vstack([fused, whole.boxes]), np.vstack([people, objects]), fits)


def _votes(boxes: Floats, tiles: tuple[Tile, ...]) -> Floats:
    """How much each pass has to say about each box; a column a pass."""
    by_size = _TILE_VOTE * _TILE_SIZED / areas(boxes).clip(min=_TILE_SIZED)
    return np.column_stack(
        [np.ones(len(boxes)), *(by_size * is_whole_in(corner, boxes) for corner, _ in tiles)]
    )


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
