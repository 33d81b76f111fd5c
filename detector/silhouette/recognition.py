"""The whole method: a mask in, and for each person a verdict, parts and joints out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.findings import Box, Candidate, Findings, Joint, Person, Presence, View
from detector.silhouette.alignment import Aligned
from detector.silhouette.assembly import Match, identify, steadied, unsided
from detector.silhouette.context import reason_in_context
from detector.silhouette.contour import as_outline, find_contours
from detector.silhouette.figure import find_figure
from detector.silhouette.geometry import Mask
from detector.silhouette.joints import place_joints
from detector.silhouette.model import SUBPARTS, Model, learned_model
from detector.silhouette.several_people import separate

Verdict = Literal["person", "undecided", "not_person"]


@dataclass(frozen=True)
class Reading:
    """What one contour, or one person's share of it, looks like. Coordinates are the mask's pixels.

    Left and right are those of a person who faces the viewer.
    """

    verdict: Verdict
    similarity: float
    view: View
    box: Box
    outline: Floats = field(repr=False, compare=False)
    parts: Mapping[str, Floats] = field(repr=False, compare=False)
    """Each identified part's polygon. Together they cover the outline."""
    joints: Mapping[str, Joint] = field(repr=False)
    """Those that lie inside the mask's frame."""
    inferred: frozenset[str]
    """The joints of parts that were missed: the model alone places them."""
    recovered: tuple[Aligned, ...] = field(repr=False, compare=False)
    """The parts that context reasoning found among the edges and added to the outline."""
    match: Match = field(repr=False, compare=False)


def decide(similarity: float, model: Model) -> Verdict:
    """The two thresholds."""
    if similarity >= model.threshold("person"):
        return "person"
    return "not_person" if similarity < model.threshold("not_person") else "undecided"


def read_shape(mask: Mask, edges: Mask | None = None) -> list[Reading]:
    """Read the shapes in a mask, most like a person first.

    Each contour gives one reading, or one for each person if it holds several. A mask with no region of
    50 pixels gives none. With `edges`, the picture's edge pixels in an array of the mask's size (see
    `find_edges`), an undecided contour goes through context reasoning.

    >>> [reading.verdict for reading in read_shape(np.ones((40, 40), dtype=bool))]
    ['not_person']
    """
    if mask.ndim != 2:
        raise ValueError(f"a mask has two dimensions, not {mask.ndim}")
    if edges is not None and edges.shape != mask.shape:
        raise ValueError(f"the edges' shape {edges.shape} is not the mask's, {mask.shape}")
    model = learned_model()
    readings = []
    for contour in find_contours(mask.astype(bool, copy=False)):
        matches = separate(identify(contour, model), model)
        for match in matches if len(matches) > 1 else [steadied(matches[0], model)]:
            recovered: list[Aligned] = []
            if edges is not None and decide(match.similarity, model) == "undecided":
                match, recovered = reason_in_context(match, edges, model)
            readings.append(_reading(match, recovered, mask.shape, model))
    return sorted(readings, key=lambda reading: -reading.similarity)


def _reading(match: Match, recovered: list[Aligned], size: tuple[int, ...], model: Model) -> Reading:
    contour, (height, width) = match.shape.contour, size

    def framed(polygon: Floats) -> Floats:
        return np.clip(contour.in_pixels(polygon), 0, (width - 1, height - 1))

    placed, inferred = place_joints(match, model, seen={})
    joints = {name: at for name, at in placed.items() if 0 <= at.x < width and 0 <= at.y < height}
    outline = framed(contour.points)
    return Reading(
        verdict=decide(match.similarity, model),
        similarity=match.similarity,
        view=match.view,
        box=Box(*outline.min(axis=0).tolist(), *(np.ptp(outline, axis=0) + 1).tolist()),
        outline=outline,
        parts={name: framed(polygon) for name, polygon in part_polygons(match)},
        joints=joints,
        inferred=frozenset(inferred & joints.keys()),
        recovered=tuple(recovered),
        match=match,
    )


def part_polygons(match: Match) -> Iterator[tuple[str, Floats]]:
    shape = match.shape
    if "head" in match.parts:
        yield "head", shape.branch(match.parts["head"])
    bare = {"head", "left_arm", "right_arm"} <= match.parts.keys() and match.trunk in ("lower", "legs")
    yield "torso" if bare else "trunk", shape.without(None, list(match.parts.values()))
    for name, branch in sorted(match.parts.items(), key=lambda part: (unsided(part[0]), part[0])):
        if name in match.subparts:
            near, far = (name.replace(unsided(name), subpart) for subpart in SUBPARTS[unsided(name)])
            yield near, shape.without(branch, [match.subparts[name]])
            yield far, shape.branch(match.subparts[name])
        elif name != "head":
            yield name, shape.branch(branch)


def judge_silhouette(rgb: NDArray[np.uint8]) -> Findings:
    """The people in a two-colour picture, in its pixels. Undecided shapes are the candidates."""
    readings = read_shape(find_figure(rgb))
    people = [_person(reading) for reading in readings if reading.verdict == "person"]
    people.sort(key=lambda person: -person.box.width * person.box.height)
    candidates = tuple(
        Candidate(each.box, each.similarity) for each in readings if each.verdict == "undecided"
    )
    presence: Presence = "person" if people else "unsure" if candidates else "clear"
    return Findings(
        rgb.shape[1], rgb.shape[0], presence=presence, people=tuple(people), candidates=candidates
    )


def _person(reading: Reading) -> Person:
    return Person(
        box=reading.box,
        score=reading.similarity,
        joints=reading.joints,
        outline=as_outline(reading.outline),
        parts=tuple(reading.parts),
        inferred=tuple(sorted(reading.inferred)),
        view=reading.view,
        similarity=reading.similarity,
    )
