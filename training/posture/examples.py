"""The labelled people of the training sets, as the posture classifier sees them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.pictures import read_rgb
from benchmarks.posture_labels import SEATED_UNSEEN, Sitter
from detector.decoding import decode
from detector.networks.body.network import BodyNetwork
from detector.networks.body.sight import BodySight
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.posture.classifier import WORDS, has_evidence
from detector.posture.features import appearance, geometry
from detector.skeleton import MIRRORED


class Examples(NamedTuple):
    """Each has a row for each person."""

    appearances: np.ndarray
    geometries: np.ndarray
    """As photographed and mirrored, along the second axis."""
    evidence: np.ndarray
    truths: np.ndarray
    """For each of `WORDS`, and last for being seated with the legs unseen."""
    folds: np.ndarray

    def only(self, rows: np.ndarray) -> "Examples":
        return Examples(*(each[rows] for each in self))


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


def _appearances(people: Sequence[Sitter], kept: Path) -> np.ndarray:
    """Kept between runs, since they are slow and do not depend on the body network."""
    if not kept.exists() or len(np.load(kept)) != len(people):
        networks = Networks(prepare())
        patches = lru_cache(1)(lambda path: networks.look(decode(path).image).features)
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.save(
            kept, [appearance(each.box, each.picture_size, patches(each.picture.path)) for each in people]
        )
    return np.load(kept)


def examples(people: Sequence[tuple[Sitter, set[str]]], work: Path) -> Examples:
    network, pixels = BodyNetwork(), lru_cache(1)(read_rgb)
    geometries, evidence = [], []
    for sitter, _ in people:
        sight = network.sight(pixels(sitter.picture.path), sitter.box)
        geometries.append([geometry(sight), geometry(mirrored(sight))])
        evidence.append(has_evidence(sight.absent))
    return Examples(
        _appearances([sitter for sitter, _ in people], work / "appearances.npy"),
        np.array(geometries),
        np.array(evidence),
        np.array([[word in words for word in (*WORDS, SEATED_UNSEEN)] for _, words in people]),
        np.array([sitter.picture.fold for sitter, _ in people]),
    )
