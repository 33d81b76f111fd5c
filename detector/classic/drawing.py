"""A picture of the candidate segments and of the chosen, labelled ones."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from detector import drawing
from detector.assembly.several_people import SEGMENTS_A_LABEL, shortlist
from detector.classic.appearance import find_candidates
from detector.classic.judge import PERSON
from detector.classic.people import judged_sightings
from detector.classic.views import find_views
from detector.colour import read_colour
from detector.findings import Segment
from detector.pixels import resize_to_side

_SIDE = 900


def draw_segments(rgb: NDArray[np.uint8]) -> Image.Image:
    """Bodies that are not judged to be people are drawn as doubtful."""
    zoom = _SIDE / max(rgb.shape[:2])
    candidates: list[Segment] = []
    people: list[dict[str, Segment]] = []
    doubtful: list[dict[str, Segment]] = []
    for view in find_views(rgb, read_colour(rgb).monochrome):
        segments = shortlist(find_candidates(view), SEGMENTS_A_LABEL).segments
        candidates += segments.moved(view.scale, view.offset).moved(zoom).records()
        for sighting, score in judged_sightings(view):
            body = replace(sighting.body, segments=sighting.body.segments.moved(zoom))
            (people if score >= PERSON else doubtful).append(body.named_segments())
    return drawing.draw_segments(Image.fromarray(resize_to_side(rgb, _SIDE)), candidates, people, doubtful)
