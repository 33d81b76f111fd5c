"""The regions that a record does not hold, computed when someone wants to see them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, TypedDict

import numpy as np

from detector.boxes import Floats
from detector.colour import read_colour
from detector.decoding import Source, decode
from detector.findings import Findings
from detector.networks.body.network import BodyNetwork
from detector.scaling import scaled
from detector.silhouette import labelled_parts
from detector.tracing import trace

Layer = Literal["parts", "skin", "skin-like"]
Pixels = Callable[[], Source]


class Region(TypedDict):
    person: int | None
    label: str
    polygons: list[list[float]]
    """In the pixels of the findings."""


def regions(layer: Layer, findings: Findings, pixels: Pixels) -> list[Region]:
    return [each for each in _LAYERS[layer](findings, pixels) if each["polygons"]]


def _parts(findings: Findings, pixels: Pixels) -> Iterator[Region]:
    for number, person in enumerate(findings.people, 1):
        if person.parts:
            for label, polygon in labelled_parts(person.outline, person.joints, person.inferred).items():
                yield _region(number, label, [polygon])


def _bare_skin(findings: Findings, pixels: Pixels) -> Iterator[Region]:
    """What `body-skin:` measures."""
    image = decode(pixels()).image
    rgb, enlargement = np.asarray(image), np.divide((findings.width, findings.height), image.size)
    for number, person in enumerate(scaled(findings, *image.size).people, 1):
        if person.skin_share is not None:
            sight = _body_network().sight(rgb, person.box)
            borders = trace(sight.skin_mask)
            yield _region(number, "skin", (sight.grid_to_picture(each) * enlargement for each in borders))


def _skin_colours(findings: Findings, pixels: Pixels) -> Iterator[Region]:
    """What `skin:` measures."""
    mask = read_colour(np.asarray(decode(pixels()).image)).skin_mask
    if mask is not None:
        enlargement = np.divide((findings.width, findings.height), mask.shape[::-1])
        yield _region(None, "skin-like", ((each + 0.5) * enlargement for each in trace(mask)))


_LAYERS = {"parts": _parts, "skin": _bare_skin, "skin-like": _skin_colours}


def _region(person: int | None, label: str, polygons: Iterable[Floats | Sequence[float]]) -> Region:
    flat = [np.round(polygon, 1).ravel().tolist() for polygon in polygons]
    return Region(person=person, label=label, polygons=flat)


@cache
def _body_network() -> BodyNetwork:
    return BodyNetwork(threads=1)
