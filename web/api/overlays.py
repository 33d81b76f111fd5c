"""The overlays that a record does not hold, computed when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from flask import Blueprint

from detector.record import Json
from detector.scaling import scaled
from search import Picture
from web.arguments import choice
from web.pictures import decoded
from web.state import state

if TYPE_CHECKING:
    from detector.boxes import Floats
    from detector.networks.body.network import BodyNetwork

routes = Blueprint("overlays", __name__)


@routes.get("/pictures/<int:picture_id>/overlay")
def overlay(picture_id: int) -> Json:
    regions = _LAYERS[choice("layer", _LAYERS)]
    return {"regions": [each for each in regions(state().index.picture(picture_id)) if each["polygons"]]}


def _parts(picture: Picture) -> Iterator[Json]:
    from detector.silhouette import labelled_parts

    for number, person in enumerate(picture.people, 1):
        if person.parts:
            for label, polygon in labelled_parts(person.outline, person.joints, person.inferred).items():
                yield _region(number, label, [polygon])


def _bare_skin(picture: Picture) -> Iterator[Json]:
    """What `body-skin:` measures."""
    from detector.tracing import trace

    with decoded(picture, or_thumbnail=True) as image:
        rgb, enlargement = np.asarray(image), np.divide((picture.width, picture.height), image.size)
        for number, person in enumerate(scaled(picture.findings, *image.size).people, 1):
            if person.skin_share is not None:
                sight = _body_network().sight(rgb, person.box)
                borders = trace(sight.skin_mask)
                yield _region(number, "skin", (sight.grid_to_picture(each) * enlargement for each in borders))


def _skin_colours(picture: Picture) -> Iterator[Json]:
    """What `skin:` measures."""
    from detector.colour import read_colour
    from detector.tracing import trace

    with decoded(picture, or_thumbnail=True) as image:
        mask = read_colour(np.asarray(image)).skin_mask
    if mask is not None:
        enlargement = np.divide((picture.width, picture.height), mask.shape[::-1])
        yield _region(None, "skin-like", ((each + 0.5) * enlargement for each in trace(mask)))


_LAYERS: dict[str, Callable[[Picture], Iterator[Json]]] = {
    "parts": _parts,
    "skin": _bare_skin,
    "skin-like": _skin_colours,
}


def _region(person: int | None, label: str, polygons: Iterable[Floats | Sequence[float]]) -> Json:
    flat = [np.round(polygon, 1).ravel().tolist() for polygon in polygons]
    return {"person": person, "label": label, "polygons": flat}


@cache
def _body_network() -> BodyNetwork:
    from detector.networks.body.network import BodyNetwork

    return BodyNetwork(threads=1)
