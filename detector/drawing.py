"""Findings drawn on their picture."""

import cmath
from collections.abc import Iterable, Mapping

from PIL import Image, ImageDraw, ImageFont

from detector.findings import Box, Findings, Person, Point, Segment
from detector.scaling import scaled
from detector.skeleton import BONES

_PERSON, _CANDIDATE, _OBJECT, _CANDIDATE_SEGMENT = "#2ee66b", "#ffb020", "#4db8ff", "#00beffc0"
_SIDES = {"left": "#ffe14d", "right": "#ff5ce1"}
_MIDDLE = _FACE = "#ffffff"
_FINER = 2  # Pillow draws no smooth lines, so they are drawn larger and reduced.


class Pen:
    """Draws on a clear sheet over a picture. Widths are in units that grow with the picture.

    A point is drawn at `point * zoom + margin`.
    """

    def __init__(self, image: Image.Image, zoom: float = 1, margin: float = 0) -> None:
        self._image, self._zoom, self._margin = image, zoom, margin
        self._sheet = Image.new("RGBA", (image.width * _FINER, image.height * _FINER))
        self._draw = ImageDraw.Draw(self._sheet)
        self._unit = max(1, max(image.size) / 600) * _FINER
        self._font = ImageFont.load_default(round(12 * self._unit))

    def line(self, points: Iterable[Point], colour: str, width: float = 1) -> None:
        self._draw.line([self._at(*point) for point in points], colour, round(width * self._unit), "curve")

    def ring(self, points: Iterable[Point], colour: str, width: float = 1, fill: str | None = None) -> None:
        points = list(points)
        if fill:
            self._draw.polygon([self._at(*point) for point in points], fill)
        self.line([*points, *points[:2]], colour, width)

    def frame(self, box: Box, colour: str, width: float) -> None:
        left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
        self.ring([(left, top), (right, top), (right, bottom), (left, bottom)], colour, width)

    def dot(self, x: float, y: float, radius: float, fill: str, edge: str) -> None:
        self._draw.circle(self._at(x, y), radius * self._unit, fill, edge, round(self._unit))

    def text(self, x: float, y: float, words: str, colour: str, anchor: str = "la") -> None:
        """Moved as far as it must be to stay in the picture."""
        margin, stroke = 3 * self._unit, round(1.5 * self._unit)
        left, top, right, bottom = self._font.getbbox(words, anchor=anchor)
        x, y = self._at(x, y)
        x = max(min(x + margin * (anchor == "la"), self._sheet.width - right - margin), margin - left)
        y = max(min(y, self._sheet.height - bottom - margin), margin - top)
        self._draw.text((x, y), words, colour, self._font, anchor, stroke_width=stroke, stroke_fill="black")

    def finished(self) -> Image.Image:
        canvas, sheet = self._image.convert("RGB"), self._sheet.reduce(_FINER)
        canvas.paste(sheet, mask=sheet)
        return canvas

    def _at(self, x: float, y: float) -> Point:
        return (x * self._zoom + self._margin) * _FINER, (y * self._zoom + self._margin) * _FINER


def draw(image: Image.Image, findings: Findings) -> Image.Image:
    """A copy of `image`, which may have any size: people in green, candidates in amber, objects in blue.

    Faces are white. A person's left side is yellow and their right pink. An inferred joint is hollow.
    """
    pen, findings = Pen(image), scaled(findings, *image.size)
    for thing in findings.objects:
        pen.frame(thing.box, _OBJECT, 1)
        pen.text(*thing.box[:2], thing.name, _OBJECT)
    for candidate in findings.candidates:
        pen.frame(candidate.box, _CANDIDATE, 0.5)
    for person in findings.people:
        weight = max(_prominence(person, image), 0.4)
        pen.frame(person.box, _PERSON, max(weight, 0.5))
        for polygon in person.outline:
            pen.ring(zip(polygon[::2], polygon[1::2], strict=True), _PERSON, 1.5 * weight)
        _draw_skeleton(pen, person, weight)
    for face in findings.faces or ():
        weight = min(10 * face.box.height / max(image.size), 1)
        pen.frame(face.box, _FACE, max(weight, 0.5))
        for name, (x, y, _) in face.points.items() if weight > 0.4 else ():
            pen.dot(x, y, 2.5 * weight, _colour(name), _colour(name))
    for number, person in enumerate(findings.people, 1):
        poses = person.poses if _prominence(person, image) > 0.5 else ()
        pen.text(*person.box[:2], " ".join([f"#{number}", *poses]), _PERSON)
    return pen.finished()


def draw_segments(
    image: Image.Image,
    candidates: Iterable[Segment],
    bodies: Iterable[Mapping[str, Segment]],
    doubtful: Iterable[Mapping[str, Segment]] = (),
) -> Image.Image:
    """A dimmed copy of `image`, in whose pixels the segments lie.

    Candidates are thin and blue. A body's parts carry their initials, and are thin if it is doubtful.
    """
    pen = Pen(image.convert("RGB").point(lambda value: value * 0.6))
    for segment in candidates:
        pen.ring(_corners(segment), _CANDIDATE_SEGMENT, 0.5)
    for some, width in ((doubtful, 1), (bodies, 2)):
        parts = [part for body in some for part in body.items()]
        for name, segment in parts:
            pen.ring(_corners(segment), _colour(name), width)
        for name, (start, end, _) in parts:
            initials = "".join(word[0] for word in name.upper().split("_"))
            pen.text((start[0] + end[0]) / 2, (start[1] + end[1]) / 2, initials, _colour(name), "mm")
    return pen.finished()


def side_by_side(first: Image.Image, second: Image.Image) -> Image.Image:
    """At the size of `first`. A wide picture goes above the other."""
    across, down = (0, first.height) if first.width > 1.6 * first.height else (first.width, 0)
    both = Image.new("RGB", (first.width + across, first.height + down))
    both.paste(first)
    both.paste(second.resize(first.size), (across, down))
    return both


def _prominence(person: Person, image: Image.Image) -> float:
    """Up to 1. Small people get fine lines and no words, which would hide them and their neighbours."""
    return min(3 * max(person.box[2:]) / max(image.size), 1)


def _draw_skeleton(pen: Pen, person: Person, weight: float) -> None:
    for near, far in BONES:
        if near in person.joints and far in person.joints:
            colour = _colour(near) if _colour(near) == _colour(far) else _MIDDLE
            is_seen = near not in person.inferred and far not in person.inferred
            pen.line(
                [person.joints[near][:2], person.joints[far][:2]], colour, weight * (2.5 if is_seen else 1)
            )
    for name, (x, y, _) in person.joints.items():
        fill, edge = ("black", _colour(name)) if name in person.inferred else (_colour(name), "black")
        pen.dot(x, y, 4 * weight, fill, edge)


def _colour(name: str) -> str:
    return _SIDES.get(name.partition("_")[0], _MIDDLE)


def _corners(segment: Segment) -> list[Point]:
    start, end = complex(*segment.start), complex(*segment.end)
    across = 1j * cmath.rect(segment.width / 2, cmath.phase(end - start))
    return [(z.real, z.imag) for z in (start + across, end + across, end - across, start - across)]
