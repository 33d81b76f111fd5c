"""Bodies assembled in a picture, each with the evidence by which it is judged."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from detector.assembly.classifier import shipped_classifier
from detector.assembly.labels import ARMS, HEAD, KIND_OF_LABEL, KINDS, LEGS, MIRRORED
from detector.assembly.segments import Candidates
from detector.assembly.several_people import Body, assemble
from detector.boxes import Floats
from detector.classic.appearance import find_candidates
from detector.classic.outlines import Outline, read_figure
from detector.classic.views import FIGURE, FULL, SKIN, View


@dataclass(frozen=True)
class Sighting:
    """A body in the picture's pixels. Only a figure on a plain background has an outline."""

    view: View
    body: Body
    outline: Outline | None
    evidence: Floats


def find_sightings(view: View) -> Iterator[Sighting]:
    """Best first, and lazily: each costs a search."""
    outlines = None
    for body in assemble(tempered(find_candidates(view)), shipped_classifier()):
        placed = facing_the_viewer(replace(body, segments=body.segments.moved(view.scale, view.offset)))
        evidence = _body_evidence(view, body)
        if view.figure is None:
            yield Sighting(view, placed, None, np.array(evidence, np.float32))
            continue
        outlines = outlines or read_figure(view.picture, view.figure)
        if not outlines:
            return
        outline = max(outlines, key=lambda each: each.depth(placed.segments.middle[0]))
        evidence += [*_fit_to_figure(view, body, outline), outline.reading.similarity]
        yield Sighting(view, placed, outline, np.array(evidence, np.float32))
        outlines.remove(outline)
        if not outlines:
            return


def tempered(candidates: Candidates) -> Candidates:
    """The looks of one body's parts are not independent; at full weight they would drown the kinematics."""
    return replace(candidates, appearance=candidates.appearance * np.float32(0.5))


def facing_the_viewer(body: Body) -> Body:
    """Rectangles do not show which way a person faces, so left and right are named as if towards us."""
    torso = body.segments[0]
    to_the_left = -((body.segments.middle - torso.start) / torso.axis).imag
    labels = body.labels.copy()
    for left, right in ARMS, LEGS:
        if to_the_left[np.isin(labels, left)].sum() < to_the_left[np.isin(labels, right)].sum():
            labels = np.where(np.isin(labels, left + right), np.take(MIRRORED, labels), labels)
    return replace(body, labels=labels)


def _body_evidence(view: View, body: Body) -> list[float]:
    segments, torso = body.segments, body.segments[0]
    inner = segments.points(np.repeat([0.2, 0.5, 0.8], 3), np.tile([-0.25, 0, 0.25], 3))
    skin = view.at(inner)[..., SKIN].mean(axis=1) / FULL
    # Fur, wood and sand are skin-like all around a segment too.
    beside = view.at(segments.points(0.5, np.array([-2, -1.2, 1.2, 2])))[..., SKIN] / FULL
    return [
        body.score - float(body.appearance.sum()),
        len(body.labels),
        *np.bincount(np.take(KIND_OF_LABEL, body.labels), body.appearance, len(KINDS)),
        float(skin[body.labels == HEAD].sum()),
        float(skin[0]),
        float(skin.mean()),
        float(beside.mean()),
        float(torso.axis.imag / torso.length),
        float(np.log(torso.length / max(view.layers.shape[:2]))),
        view.monochrome,
    ]


def _fit_to_figure(view: View, body: Body, outline: Outline) -> list[float]:
    """How much of the outline's figure the body explains, and how much of the body lies on the figure."""
    rows, columns = np.nonzero(view.layers[::2, ::2, FIGURE] > FULL / 2)
    points = (2 * columns + 2j * rows).astype(np.complex64)
    points = points[outline.frames(points * view.scale + view.offset)]
    covered = body.segments.hold(points).any(axis=0).sum() / max(1, len(points))
    inside = view.at(body.segments.points(np.array([0.1, 0.5, 0.9]), 0))[..., FIGURE].mean() / FULL
    return [float(covered), float(inside)]
