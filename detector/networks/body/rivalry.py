"""People compete for pixels. The network sees one at a time, and may give an arm to both who embrace."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from detector.boxes import Floats, intersections
from detector.networks.body.crops import MASK_STRIDE
from detector.networks.body.sight import BodySight

_SAME_BODY = 0.6
"""Two masks that overlap by this much are one person's."""
_STEEPNESS = 3


def repeats(sights: Mapping[int, BodySight], scores: Sequence[float]) -> set[int]:
    """Those whose mask is, by and large, that of someone with a better score."""
    return {
        own
        for own, other, theirs in _rivals(sights)
        if (scores[own], other) < (scores[other], own)
        and _overlap(sights[own], sights[other], theirs) > _SAME_BODY
    }


def exclusive(sights: Mapping[int, BodySight]) -> dict[int, BodySight]:
    """Each pixel stays with whoever is surest of it."""
    masks = {number: sight.person for number, sight in sights.items()}
    for own, _, theirs in _rivals(sights):
        lead = np.log((1.001 - theirs) / (1.001 - sights[own].person))
        masks[own] = np.where(
            theirs > 0.5, np.minimum(masks[own], (0.4 + _STEEPNESS * lead).clip(0)), masks[own]
        )
    return {number: replace(sight, person=masks[number]) for number, sight in sights.items()}


def _rivals(sights: Mapping[int, BodySight]) -> Iterator[tuple[int, int, Floats]]:
    """Each pair whose boxes meet, both ways round, with the second's mask on the grid of the first."""
    numbers, boxes = list(sights), np.reshape([each.box for each in sights.values()], (-1, 4))
    for first, second in np.argwhere(intersections(boxes, boxes) * (1 - np.eye(len(boxes)))):
        own, other = sights[numbers[first]], sights[numbers[second]]
        zoom = own.frame.scale / other.frame.scale
        shift = (own.frame.shift - zoom * other.frame.shift) / MASK_STRIDE + (zoom - 1) / 2
        matrix = np.column_stack([zoom * np.eye(2), shift])
        yield (
            numbers[first],
            numbers[second],
            np.asarray(cv2.warpAffine(other.person, matrix, own.person.shape[::-1])),
        )


def _overlap(own: BodySight, other: BodySight, theirs: Floats) -> float:
    shared = np.count_nonzero(own.mask & (theirs > 0.5))
    area = np.count_nonzero(other.mask) * (own.frame.scale / other.frame.scale) ** 2
    return shared / max(1, np.count_nonzero(own.mask) + area - shared)
