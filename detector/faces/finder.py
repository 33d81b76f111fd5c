"""Running the face network over a picture."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats, areas
from detector.faces import maps
from detector.networks import DATA
from detector.networks.session import Session
from detector.pixels import resize_to_side

MODEL = DATA / "faces.onnx"
_GLANCE, _CLOSE_LOOK = 120, 100
"""The side of a square with as many pixels as the network gets of a whole picture, and of one person."""
_WORTH_A_CROP = 1.4
"""A person is cropped if that shows them so many times larger than the glance did."""
_SEARCH_SIDE = 1280
"""A search enlarges a smaller picture towards this."""
_MOST_ZOOM = 2
_TOP = 180
"""The pyramid ends at this long side, where the network can see a face that fills the picture."""
_LEAST_IN_COPY = 20
"""A smaller face, in pixels, is left to the level below."""
_TILE, _MARGIN = 1024, 64
_LEAST = 0.05
_SAME = 0.3


class Heads(NamedTuple):
    """A row for each, the likeliest first."""

    boxes: Floats
    """From brow to chin."""
    scores: Floats
    """That a face shows."""
    head_scores: Floats
    """That it is a head, seen from any side."""
    points: Floats
    """For each of `maps.POINTS`: x, y and the chance that it is in view."""
    bodies: Floats
    """The box that the person may fill."""

    @property
    def centres(self) -> Floats:
        return self.boxes[:, :2] + self.boxes[:, 2:] / 2

    def take(self, rows: Any) -> "Heads":
        return Heads(*(each[rows] for each in self))

    def moved(self, factor: float, shift: tuple[float, float] = (0, 0)) -> "Heads":
        boxes, bodies = (each * factor + (*shift, 0, 0) for each in (self.boxes, self.bodies))
        points = self.points * (factor, factor, 1) + (*shift, 0)
        return self._replace(boxes=boxes, points=points, bodies=bodies)


class FaceFinder:
    """Its network ships in the package and runs on the CPU. Results are in the pixels of the given array."""

    def __init__(self, threads: int | None = None) -> None:
        self._network = Session(MODEL, threads, arena=False)  # A crowd takes 200 MB for a moment.

    def find(self, rgb: NDArray[np.uint8], people: Iterable[Sequence[float]] = ()) -> Heads:
        """A glance at the whole picture, and a closer look into each box that may hold a person."""
        zoom = min(_MOST_ZOOM, _GLANCE / np.sqrt(rgb.shape[0] * rgb.shape[1]))
        parts = [glance := self.look(rgb, zoom)]
        if (is_huge := fill(glance, rgb)).any():  # It may be half of a face that overflows the picture.
            parts = [glance.take(~is_huge), self.look(rgb, zoom / 2)]
        for x, y, width, height in people:
            margin = 0.04 * max(width, height) + 2
            left, top = int(max(0, x - margin)), int(max(0, y - margin))
            # A head is in the upper part of a tall box.
            crop = rgb[top : int(y + min(height, 2 * width) + margin), left : int(x + width + margin)]
            closer = _CLOSE_LOOK / np.sqrt(max(1, crop.shape[0] * crop.shape[1]))
            if crop.size and closer > _WORTH_A_CROP * zoom:
                parts.append(self.look(crop, min(closer, _MOST_ZOOM)).moved(1, (left, top)))
        return distinct(parts, rgb)

    def search(self, rgb: NDArray[np.uint8], side: int | None = None) -> Heads:
        """A look at every pixel, or at the picture with a long side of `side`, and at ever smaller copies."""
        long = max(rgb.shape[:2])
        side = min(side or max(long, _SEARCH_SIDE), _MOST_ZOOM * long)
        level, least, parts = resize_to_side(rgb, side), 0, []
        while True:
            heads = _joined(_tiles(self._network, level))
            parts.append(heads.take(heads.boxes[:, 3] >= least).moved(long / side))
            if side <= _TOP:
                return distinct(parts, rgb)
            level, least = resize_to_side(level, side := side // 2), _LEAST_IN_COPY

    def look(self, rgb: NDArray[np.uint8], zoom: float) -> Heads:
        """At about this zoom: one that wastes little on padding."""
        shape = np.array(rgb.shape[:2])
        room = np.rint(shape * zoom / maps.MULTIPLE).clip(min=1) * maps.MULTIPLE
        side = max(1, int(shape.max() * (room / shape).min()))
        return _joined(_tiles(self._network, resize_to_side(rgb, side))).moved(shape.max() / side)


def fill(heads: Heads, rgb: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Which of them fill much of the picture."""
    return np.asarray(areas(heads.boxes) > rgb.shape[0] * rgb.shape[1] / 4)


def _joined(parts: Iterable[Heads]) -> Heads:
    return Heads(*map(np.concatenate, zip(*parts, strict=True)))


def distinct(parts: Iterable[Heads], rgb: NDArray[np.uint8]) -> Heads:
    """Each head once, within the picture."""
    heads, size = _joined(parts), rgb.shape[1::-1]
    kept = cv2.dnn.NMSBoxes(heads.boxes.tolist(), (heads.scores + heads.head_scores).tolist(), 0, _SAME)
    heads = heads.take(np.array(kept, int))
    return heads._replace(boxes=within(heads.boxes, size), bodies=within(heads.bodies, size))


def _tiles(network: Session, rgb: NDArray[np.uint8]) -> Iterator[Heads]:
    """Tiles keep the memory small. Each is seen with a margin, and reports the heads of its own cells."""
    for top, left in product(*(range(0, side, _TILE) for side in rgb.shape[:2])):
        y, x = max(0, top - _MARGIN), max(0, left - _MARGIN)
        tile = rgb[y : top + _TILE + _MARGIN, x : left + _TILE + _MARGIN]
        below, beside = (-side % maps.MULTIPLE for side in tile.shape[:2])
        said = network(pixels=np.pad(tile, ((0, below), (0, beside), (0, 0)))[None])["maps"][0]
        heat = _chances(said[..., maps.FACE]) + _chances(said[..., maps.HEAD])
        rows, columns = np.nonzero((heat >= cv2.dilate(heat, np.ones((3, 3)))) & (heat > 2 * _LEAST))
        cells = (np.column_stack([columns, rows]) + 0.5) * maps.STRIDE + (x, y)
        ends = np.minimum((left + _TILE, top + _TILE), np.add(rgb.shape[1::-1], maps.STRIDE / 2))
        own = ((cells > (left, top)) & (cells < ends)).all(axis=1)
        yield _read(said[rows, columns][own], cells[own])


def _read(rows: Floats, cells: Floats) -> Heads:
    sides = np.exp(rows[:, maps.SIZE]) * maps.STRIDE
    unit = sides[:, 1:]
    centres, reach = cells + rows[:, maps.CENTRE] * unit, np.exp(rows[:, maps.BODY]) * unit
    places = cells[:, None] + rows[:, maps.PLACES].reshape(-1, len(maps.POINTS), 2) * unit[:, None]
    return Heads(
        np.hstack([centres - sides / 2, sides]),
        _chances(rows[:, maps.FACE]),
        _chances(rows[:, maps.HEAD]),
        np.dstack([places, _chances(rows[:, maps.VISIBLE])]),
        np.hstack([centres - reach[:, :2], reach[:, :2] + reach[:, 2:]]),
    )


def _chances(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def within(boxes: Floats, size: tuple[int, ...]) -> Floats:
    starts, ends = boxes[:, :2].clip(0, size), (boxes[:, :2] + boxes[:, 2:]).clip(0, size)
    return np.hstack([starts, ends - starts])
