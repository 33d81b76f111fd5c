"""A picture of how a silhouette was read."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector.drawing import Pen
from detector.silhouette.alignment import outline_of
from detector.silhouette.assembly import unsided
from detector.silhouette.figure import find_figure
from detector.silhouette.geometry import norm
from detector.silhouette.model import learned_model
from detector.silhouette.prediction import predict_missed_parts
from detector.silhouette.recognition import Reading, read_shape

_SIDE, _MARGIN = 560, 44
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


def draw_silhouette(rgb: NDArray[np.uint8]) -> Image.Image:
    """Minima as red dots, cuts as black lines, ribbons in blue, labelled parts in colour, and predicted
    parts as purple outlines, under each shape's verdict."""
    figure = find_figure(rgb)
    readings = read_shape(figure)
    scale = _SIDE / max(figure.shape)
    width, height = (max(1, round(side * scale)) for side in figure.shape[::-1])
    image = Image.new("RGB", (width + 2 * _MARGIN, height + 2 * _MARGIN), "white")
    image.paste(_UNREAD, (_MARGIN, _MARGIN), Image.fromarray(figure).resize((width, height)))
    pen = Pen(image, scale, _MARGIN + scale / 2)
    for layer in (_draw_parts, _draw_ribbons, _draw_predictions, _draw_cuts, _draw_labels):
        for reading in readings:
            layer(pen, reading)
    return pen.finished()


def _draw_parts(pen: Pen, reading: Reading) -> None:
    for name, polygon in reading.parts.items():
        pen.ring(polygon, _INK, 0.5, _COLOURS[unsided(name)])


def _draw_cuts(pen: Pen, reading: Reading) -> None:
    shape = reading.match.shape
    for cut in shape.cuts:
        pen.line(reading.outline[[cut.start, cut.end]], _INK)
    for minimum in shape.minima:
        x, y = reading.outline[minimum]
        pen.dot(x, y, 3, _MINIMUM, _MINIMUM)


def _draw_ribbons(pen: Pen, reading: Reading) -> None:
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


def _draw_predictions(pen: Pen, reading: Reading) -> None:
    if reading.verdict == "not_person":
        return
    match, model = reading.match, learned_model()
    for part in predict_missed_parts(match, model):
        pen.ring(match.shape.contour.in_pixels(outline_of(part)), _PREDICTED, 1.5)


def _draw_labels(pen: Pen, reading: Reading) -> None:
    for name, polygon in reading.parts.items():
        x, y = polygon.mean(axis=0)
        pen.text(x, y, name.replace("_", " "), "white", "mm")
    x, y, width, _ = reading.box
    verdict = f"{reading.verdict.replace('_', ' ')} {reading.similarity:.2f}"
    pen.text(x + width / 2, y, verdict, "white", "md")
