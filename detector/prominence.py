"""The prominence step: whom a picture is about, and how sharp its subject is."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from detector.findings import Box, Findings, Person

if TYPE_CHECKING:
    from detector.work import Work

BLURRED = 0.3
"""A subject with less `sharpness` is blurred."""
_LEAST_SIZE = 0.09
"""Of a main person: the side of a square as large as their box, where the picture's is 1."""
_CROWD = 30
"""Among so many people, that size doubles."""
_NEAR_THE_BEST = 0.5
_NEAR_THE_LARGEST_THING = 0.27
"""A picture of a bus is not about its driver, but one of a horse is about its rider too."""
_LEAST_SCORE = 0.5
_LEAST_CONFIDENCE = 0.4
_UPPER_JOINTS = {"head_top", "neck", "left_shoulder", "right_shoulder"}


def judge_prominence(work: Work) -> Findings:
    from detector.sharpness import sharpnesses

    found = work.found
    whole, *own = sharpnesses(work.rgb, found.people)
    weights = [
        _weight(person, found, sharp / max(*own, 1e-6))
        for person, sharp in zip(found.people, own, strict=True)
    ]
    rivals = [_NEAR_THE_LARGEST_THING * _size(thing.box, found) * thing.score for thing in found.objects]
    least = max(_LEAST_SIZE * (1 + len(weights) / _CROWD), _NEAR_THE_BEST * max(weights, default=0), *rivals)
    people = tuple(
        replace(person, prominence="main" if weight >= least else "bystander")
        for person, weight in zip(found.people, weights, strict=True)
    )
    main = [(weight, sharp) for weight, sharp in zip(weights, own, strict=True) if weight >= least]
    sharpness = sum(w * sharp for w, sharp in main) / sum(w for w, _ in main) if main else whole
    return replace(found, people=people, sharpness=sharpness)


def _size(box: Box, found: Findings) -> float:
    return math.sqrt(box.width * box.height / (found.width * found.height))


def _weight(person: Person, found: Findings, focus: float) -> float:
    """Their size, less if they stand at an edge or are softer than the sharpest person."""
    if person.score < _LEAST_SCORE or _is_fragment(person, found):
        return 0
    off_centre = abs((2 * person.box.x + person.box.width) / found.width - 1)
    return _size(person.box, found) * (1 - 0.5 * off_centre**4) * min(1, focus / 0.7)


def _is_fragment(person: Person, found: Findings) -> bool:
    """Only a hand or the legs show. The body network then guesses at the rest, with little confidence."""
    seen = (person.joints[name].confidence for name in _UPPER_JOINTS & person.joints.keys())
    has_face = any(face.person == person.id for face in found.faces or ())
    return bool(person.outline) and not has_face and max(seen, default=0) < _LEAST_CONFIDENCE
