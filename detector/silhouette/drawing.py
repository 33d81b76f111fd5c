"""A picture of how a silhouette was read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from detector.silhouette.alignment import outline_of
from detector.silhouette.assembly import unsided
from detector.silhouette.figure import find_figure
from detector.silhouette.geometry import Floats, norm
from detector.silhouette.model import learned_model
from detector.silhouette.prediction import predict_missed_parts
from detector.silhouette.reading import Reading, read_shape

_SIDE, _MARGIN = 560, 44
_FINER = 2  # Pillow draws no smooth lines, so the picture is drawn larger and reduced.
_INK, _UNREAD, _MINIMUM, _RIBBON, _PREDICTED = "#202020", "#dddddd", "#d01010", "#1050b0", "#9020b0"
_COLOURS = {
    "head": "#f5cf70",
    "torso": "#b5d5ee",
    "trunk": "#b5d5ee",
    "arm": "#a5dba5",
    "upper_arm": "#a5dba5",
    "forearm": "#d0eeb5",
    "lower": "#e5c0dd",
    "leg": "#f3b59a",
    "thigh": "#f3b59a",
    "calf": "#fad8c0",
}


@dataclass(frozen=True)
class _Pen:
    draw: ImageDraw.ImageDraw
    scale: float

    def at(self, points: Floats) -> list[float]:
        places: list[float] = (((points + 0.5) * self.scale + _MARGIN) * _FINER).ravel().tolist()
        return places

    def line(self, points: Floats, colour: str, width: float = 1) -> None:
        self.draw.line(self.at(points), colour, round(width * _FINER), joint="curve")

    def dot(self, point: Floats, colour: str) -> None:
        self.draw.circle(self.at(point), 3 * _FINER, colour)

    def text(self, point: Floats, words: str, size: int, anchor: str = "mm") -> None:
        font, (x, y) = ImageFont.load_default(size * _FINER), self.at(point)
        self.draw.text((x, y), words, _INK, font, anchor, stroke_width=_FINER, stroke_fill="white")


def draw_silhouette(rgb: NDArray[np.uint8]) -> Image.Image:
    """Minima as red dots, cuts as black lines, ribbons in blue, labelled parts in colour, and predicted
    parts as purple outlines, under each shape's verdict."""
    figure = find_figure(rgb)
    readings = read_shape(figure)
    scale = _SIDE / max(figure.shape)
    width, height = (max(1, round(side * scale)) * _FINER for side in figure.shape[::-1])
    margin = _MARGIN * _FINER
    image = Image.new("RGB", (width + 2 * margin, height + 2 * margin), "white")
    image.paste(_UNREAD, (margin, margin), Image.fromarray(figure).resize((width, height)))
    pen = _Pen(ImageDraw.Draw(image), scale)
    for layer in (_draw_parts, _draw_ribbons, _draw_predictions, _draw_cuts, _draw_labels):
        for reading in readings:
            layer(pen, reading)
    return image.reduce(_FINER)


def _draw_parts(pen: _Pen, reading: Reading) -> None:
    for name, polygon in reading.parts.items():
        pen.draw.polygon(pen.at(polygon), _COLOURS[unsided(name)], _INK)


def _draw_cuts(pen: _Pen, reading: Reading) -> None:
    shape = reading.match.shape
    for cut in shape.cuts:
        pen.line(reading.outline[[cut.start, cut.end]], _INK)
    for minimum in shape.minima:
        pen.dot(reading.outline[minimum], _MINIMUM)


def _draw_ribbons(pen: _Pen, reading: Reading) -> None:
    """Each ribbon as its spine, crossed by a bar as long as its mean width."""
    match = reading.match
    ribbons, contour, branches = match.shape.ribbons, match.shape.contour, list(match.parts.values())
    trunk_width = (1 - ribbons.area[branches].sum()) / norm(match.trunk_ends[0] - match.trunk_ends[1])
    spines = [match.trunk_ends, *ribbons.spine[branches]]
    for spine, width in zip(spines, [trunk_width, *ribbons.width[branches]], strict=True):
        pen.line(contour.in_pixels(spine), _RIBBON, 2)
        start, end = spine[:2] if len(spine) == 2 else spine[1:3]
        across = (end - start)[::-1] * (-1, 1) / (norm(end - start) + 1e-9) * width / 2
        pen.line(contour.in_pixels(0.7 * start + 0.3 * end + np.array([across, -across])), _RIBBON, 2)


def _draw_predictions(pen: _Pen, reading: Reading) -> None:
    if reading.verdict == "not_person":
        return
    match, model = reading.match, learned_model()
    for part in predict_missed_parts(match, model):
        outline = match.shape.contour.in_pixels(outline_of(part))
        pen.line(np.vstack([outline, outline[:1]]), _PREDICTED, 1.5)


def _draw_labels(pen: _Pen, reading: Reading) -> None:
    for name, polygon in reading.parts.items():
        pen.text(polygon.mean(axis=0), name.replace("_", " "), 12)
    x, y, width, _ = reading.box
    verdict = f"{reading.verdict.replace('_', ' ')} {reading.similarity:.2f}"
    pen.text(np.array([x + width / 2, y - 10 / pen.scale]), verdict, 15, "ms")
