"""The prominence step: whom a picture is about, and how sharp its subject is."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from detector.findings import Findings, Person

if TYPE_CHECKING:
    from detector.work import Work

BLURRED = 0.3
"""A subject with less `sharpness` is blurred."""
_LEAST_SIZE = 0.09
"""Of a main person: the side of a square as large as their box, where the picture's is 1."""
_NEAR_THE_BEST = 0.5
_LEAST_SCORE = 0.5


def judge_prominence(work: Work) -> Findings:
    from detector.sharpness import sharpnesses

    found = work.found
    whole, *own = sharpnesses(work.rgb, found.people)
    weights = [
        _weight(person, found, sharp / max(*own, 1e-6))
        for person, sharp in zip(found.people, own, strict=True)
    ]
    least = max(_LEAST_SIZE, _NEAR_THE_BEST * max(weights, default=0))
    people = tuple(
        replace(person, prominence="main" if weight >= least else "bystander")
        for person, weight in zip(found.people, weights, strict=True)
    )
    main = [(weight, sharp) for weight, sharp in zip(weights, own, strict=True) if weight >= least]
    sharpness = sum(w * sharp for w, sharp in main) / sum(w for w, _ in main) if main else whole
    return replace(found, people=people, sharpness=sharpness)


def _weight(person: Person, found: Findings, focus: float) -> float:
    """Their size, less if they stand at an edge, are softer than the sharpest person, or show no head."""
    x, y, width, height = person.box
    size = math.sqrt(width * height / (found.width * found.height))
    off_centre = abs(2 * (x + width / 2) / found.width - 1)
    seen = person.joints.keys() - person.inferred
    is_fragment = bool(person.outline) and not seen & {"head_top", "neck", "left_shoulder", "right_shoulder"}
    is_doubtful = person.score < _LEAST_SCORE
    return size * (1 - 0.5 * off_centre**4) * min(1, focus / 0.7) * (0.2 if is_fragment or is_doubtful else 1)
