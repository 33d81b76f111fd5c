"""A picture of the candidate segments and of the chosen, labelled ones."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from detector.assembly.bodies import SEGMENTS_A_LABEL, shortlist
from detector.assembly.labels import KIND_OF_LABEL, NAMES
from detector.assembly.segments import Segments
from detector.classic.appearance import find_candidates
from detector.classic.judge import PERSON
from detector.classic.people import judged_sightings
from detector.classic.views import find_views
from detector.colour import read_colour
from detector.pixels import resize_to_side

_SIDE = 900
_CANDIDATE = (0, 190, 255, 110)
_COLOURS = ("#ffd400", "#ff5ce1", "#ff4040", "#ff9a3c", "#2ee66b", "#b6f542")
"""For each kind of part."""


def draw_segments(rgb: NDArray[np.uint8]) -> Image.Image:
    """Candidates in thin blue; each body's parts in colour with their initials, in bold if it is a person."""
    image = Image.fromarray(resize_to_side(rgb, _SIDE))
    pen, zoom = ImageDraw.Draw(image, "RGBA"), _SIDE / max(rgb.shape[:2])
    for view in find_views(rgb, read_colour(rgb).monochrome):
        candidates = shortlist(find_candidates(view), SEGMENTS_A_LABEL).segments
        for rectangle in _rectangles(candidates.moved(view.scale, view.offset).moved(zoom)):
            pen.line(rectangle, _CANDIDATE)
        for sighting, score in judged_sightings(view):
            labels, segments = sighting.body.labels, sighting.body.segments.moved(zoom)
            for label, rectangle, middle in zip(labels, _rectangles(segments), segments.middle, strict=True):
                colour = _COLOURS[KIND_OF_LABEL[label]]
                initials = "".join(word[0] for word in NAMES[label].upper().split("_"))
                pen.line(rectangle, colour, 3 if score >= PERSON else 1)
                place = float(middle.real), float(middle.imag)
                pen.text(
                    place, initials, colour, anchor="mm", font_size=14, stroke_width=2, stroke_fill="black"
                )
    return image


def _rectangles(segments: Segments) -> list[list[tuple[float, float]]]:
    return [[(z.real, z.imag) for z in (*corners, corners[0])] for corners in segments.corners().tolist()]
