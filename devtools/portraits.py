"""Portraits, which the sets hardly have, cut from pictures of upright people. Their joints give the shot."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from detector.findings import Box
from detector.posture import rules
from detector.posture.words import VIEWS
from devtools.pictures import Rgb, annotation_mask, read_rgb
from devtools.posture_labels import Sitter

CUTS = {"close-up": (-0.15, 0.42), "half": (0.75, 1.1)}
"""Where the lower edge runs, in torso lengths below the shoulders. Between these the shot is debatable."""
_CLOSE_UPS = 0.7
_LEAST_TORSO = 80
"""In pixels. A smaller person's portrait would be a blur."""
_HIDDEN_BY_A_CUT = {"lying", "bending", "upside-down", "arms-raised", "arms-out"}
"""These words might or might not hold for what is left."""


class Portrait(NamedTuple):
    rgb: Rgb
    box: Box
    words: set[str]
    sitter: Sitter


def portraits(people: Iterable[tuple[Sitter, set[str]]]) -> Iterator[Portrait]:
    rng = np.random.default_rng(0)
    for sitter, words in people:
        torso = _upright_torso(sitter)
        if torso < _LEAST_TORSO or words & _HIDDEN_BY_A_CUT or not words & {"half", "full"}:
            continue
        shot = "close-up" if rng.random() < _CLOSE_UPS else "half"
        _, shoulders = rules.centre(sitter.joints, "shoulder")
        bottom = round(shoulders + rng.uniform(*CUTS[shot]) * torso)
        if bottom < sitter.box.y + sitter.box.height:
            yield Portrait(*_cut(sitter, bottom, rng), words & {*VIEWS} | {shot}, sitter)


def _upright_torso(sitter: Sitter) -> float:
    """Its length, from the head where the hips are out of view. 0 for someone who leans, or lacks a label."""
    shoulders, hips, ears = (rules.centre(sitter.joints, kind) for kind in ("shoulder", "hip", "ear"))
    if not (shoulders and ears and sitter.annotation.get("segmentation")):
        return 0
    start, end, torsos = (shoulders, hips, 1) if hips else (ears, shoulders, 0.4)
    return (end[1] - start[1]) / torsos if abs(rules.slant(start, end)) < 25 else 0


def _cut(sitter: Sitter, bottom: int, rng: np.random.Generator) -> tuple[Rgb, Box]:
    """A window of any usual shape, which may graze the hair or leave room, and the person's box in it."""
    top = max(0, round(sitter.box.y - rng.uniform(-0.12, 0.35) * (bottom - sitter.box.y)))
    width = (bottom - top) * rng.choice([2 / 3, 3 / 4, 1, 4 / 3, 3 / 2])
    middle = rules.centre(sitter.joints, "ear")[0] + rng.normal(0, 0.08) * width
    window = np.s_[top:bottom, max(0, round(middle - width / 2)) : round(middle + width / 2)]
    mask = annotation_mask(sitter.picture, sitter.annotation)[window]
    return read_rgb(sitter.picture.path)[window].copy(), Box(*cv2.boundingRect(mask.astype(np.uint8)))
