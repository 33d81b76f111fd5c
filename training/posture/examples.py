"""The labelled people of the training sets, and portraits cut from them, as the classifier sees them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from detector.boxes import overlaps
from detector.faces import FaceFinder
from detector.faces.owners import owners
from detector.findings import Box
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.networks.detr.rescoring import rescored
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.networks.rules import shipped_rules
from detector.posture import is_distant
from detector.posture.classifier import WORDS, has_evidence
from detector.posture.features import appearance, geometry
from detector.posture.words import SHOTS
from detector.skeleton import MIRRORED
from devtools import datasets
from devtools.pictures import Rgb, read_rgb
from devtools.portraits import portraits
from devtools.posture_labels import LABELS, SEATED_UNSEEN, Sitter, labelled
from training.presence import kept_examples, original, patch_features

_SAME_PERSON = 0.5
"""The overlap of a detected box with a labelled one."""
_IS_SHOT = np.isin(WORDS, SHOTS)


class Examples(NamedTuple):
    """Each has a row for each person."""

    appearances: np.ndarray
    geometries: np.ndarray
    """As photographed and mirrored, along the second axis."""
    evidence: np.ndarray
    """Whether a scan could give each word. It gives none to someone whom it misses."""
    truths: np.ndarray
    """For each of `WORDS`, and last for being seated with the legs unseen."""
    is_asked: np.ndarray
    """Whether each word is the classifier's to decide. A distant person's shot is not."""
    is_portrait: np.ndarray
    folds: np.ndarray

    def only(self, rows: np.ndarray) -> "Examples":
        return Examples(*(each[rows] for each in self))


class _Case(NamedTuple):
    sitter: Sitter
    words: set[str]
    box: Box
    is_found: bool = True
    portrait: Rgb | None = None


def mirrored(sight: BodySight) -> BodySight:
    width, rows, frame = sight.picture_size[0], list(MIRRORED), sight.frame
    shift = frame.size[0] - frame.scale * width - frame.shift[0], frame.shift[1]
    return replace(
        sight,
        box=sight.box._replace(x=width - sight.box.x - sight.box.width),
        frame=frame._replace(shift=np.array(shift)),
        peaks=sight.peaks[rows] * (-1, 1, 1) + (width, 0, 0),
        absent=sight.absent[rows],
        person=np.ascontiguousarray(sight.person[:, ::-1]),
    )


def _counted_boxes(data: Path, cache: Path) -> dict[Path, list[Box]]:
    """In the pictures that DETR has not learned from."""
    boxes = {}
    for scene, seen, gate in kept_examples(data, cache):
        size = scene.entry["width"], scene.entry["height"]
        found = shipped_rules().apply(rescored(seen, gate), size)
        boxes[scene.path] = [person.box for person in found.people]
    return boxes


def _as_detected(sitter: Sitter, words: set[str], counted: Mapping[Path, list[Box]]) -> _Case:
    """In the scan's box where it has one, and else in the labelled box."""
    boxes = counted.get(sitter.picture.path, [sitter.box])
    shared = overlaps(np.array([sitter.box]), np.reshape(boxes, (-1, 4)))[0]
    if shared.max(initial=0) < _SAME_PERSON:
        return _Case(sitter, words, sitter.box, is_found=False)
    return _Case(sitter, words, boxes[shared.argmax()])


def _appearances(cases: Sequence[_Case], data: Path, cache: Path) -> Iterator[np.ndarray]:
    """The cache has the patches of scenes-train already."""
    scenes, networks = datasets.load(data / "scenes-train"), Networks(prepare())
    kept = patch_features(map(original, scenes), len(scenes), cache / "features.npy")
    rows = {scene.path: row for row, scene in enumerate(scenes)}
    for sitter, _, box, _, portrait in cases:
        if portrait is not None:
            image = Image.fromarray(portrait)
            yield appearance(box, image.size, networks.look(image).features)
        elif sitter.picture.path in rows:
            yield appearance(box, sitter.picture_size, kept[rows[sitter.picture.path]])
        else:
            yield appearance(box, sitter.picture_size, networks.look(original(sitter.picture)).features)


def examples(data: Path, cache: Path) -> Examples:
    people, counted = labelled(data, LABELS["train"]), _counted_boxes(data, cache)
    cases = [_as_detected(*person, counted) for person in people]
    cases += [_Case(each.sitter, each.words, each.box, portrait=each.rgb) for each in portraits(people)]

    kept = cache / "appearances.npy"
    if not kept.exists() or len(np.load(kept)) != len(cases):
        np.save(kept, list(_appearances(cases, data, cache)))

    network, finder, pixels, rows = BodyNetwork(), FaceFinder(), lru_cache(1)(read_rgb), []
    for (sitter, words, box, is_found, portrait), looks in zip(cases, np.load(kept), strict=True):
        rgb = pixels(sitter.picture.path) if portrait is None else portrait
        sight, heads = network.sight(rgb, box), finder.find(rgb, [box])
        for row in owners(heads, [box], {0: sight}).values():
            sight = sight.with_head(heads.take(row))
        rows.append(
            Examples(
                appearances=looks,
                geometries=[geometry(sight), geometry(mirrored(sight))],
                evidence=has_evidence(sight.absent) & is_found,
                truths=[word in words for word in (*WORDS, SEATED_UNSEEN)],
                is_asked=~(_IS_SHOT & is_distant(box.height, sight.picture_size[1])),
                is_portrait=portrait is not None,
                folds=sitter.picture.fold,
            )
        )
    return Examples(*map(np.array, zip(*rows, strict=True)))
