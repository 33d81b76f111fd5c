"""Findings drawn on their picture."""

from PIL import Image, ImageDraw, ImageFont

from detector.findings import Box, Findings, Person
from detector.scaling import scaled

_PERSON, _CANDIDATE, _OBJECT, _BODY = "#2ee66b", "#ffb020", "#4db8ff", "#ff5ce1"


def draw(image: Image.Image, findings: Findings) -> Image.Image:
    """A copy of `image`, which may have any size: people in green, candidates in amber, objects in blue."""
    canvas = image.convert("RGB")
    pen = ImageDraw.Draw(canvas)
    findings = scaled(findings, *canvas.size)
    line = max(1, round(max(canvas.size) / 400))
    font = ImageFont.load_default(8 + 4 * line)

    def frame(box: Box, colour: str, width: int, label: str = "") -> None:
        pen.rectangle((box.x, box.y, box.x + box.width, box.y + box.height), outline=colour, width=width)
        pen.text((box.x + 2 * line, box.y + line), label, colour, font, stroke_width=1, stroke_fill="black")

    for thing in findings.objects:
        frame(thing.box, _OBJECT, line, thing.name)
    for candidate in findings.candidates:
        frame(candidate.box, _CANDIDATE, 1)
    for number, person in enumerate(findings.people, 1):
        frame(person.box, _PERSON, line, f"#{number} {person.score:.2f}")
        _draw_body(pen, person, line)
    return canvas


def _draw_body(pen: ImageDraw.ImageDraw, person: Person, line: int) -> None:
    for polygon in person.outline:
        pen.line(polygon + polygon[:2], _PERSON, line)
    for segment in person.segments.values():
        pen.line((segment.start, segment.end), _BODY, line)
    for x, y, _ in person.joints.values():
        pen.circle((x, y), 2 * line, _BODY)
