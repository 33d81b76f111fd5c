"""The appearance step: how each person with an outline looks, as an embedding and as colours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.clothes import WEIGHTS, wearing
from detector.colour.naming import colour_shares, named
from detector.findings import Findings
from detector.networks.engine import ImageFeatures, Networks, unit
from detector.networks.shapes import GRID, WIDTH
from detector.perceptron import Perceptron
from detector.pixels import filled
from detector.work import Work

_MASK_SIDE = GRID * 8


def describe_appearances(work: Work) -> Findings:
    people, rows = list(work.found.people), np.zeros((len(work.found.people), WIDTH), np.float32)
    if outlined := [number for number, person in enumerate(people) if person.outline]:
        scale = np.divide(_MASK_SIDE, work.decoded.image.size)
        masks = [filled(people[number].outline, (_MASK_SIDE,) * 2, scale) for number in outlined]
        shares = np.array([_colour_shares(work, number) for number in outlined])
        rows[outlined] = embeddings(pooled(masks, Work.features([work])[0], work.networks), shares)
        for number, own in zip(outlined, shares, strict=True):
            people[number] = replace(people[number], colours=named(own))
    return replace(work.found, people=tuple(people), appearances=rows)


def pooled(masks: Sequence[NDArray[np.uint8]], look: ImageFeatures, networks: Networks) -> Floats:
    """For each mask, the picture tower's own pooling of the patches under it, and beside it of them all."""
    covers = [
        cv2.resize(each.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA) for each in masks
    ]
    own = networks.pool(look, np.reshape(covers, (len(masks), -1)))
    return np.hstack([own, np.broadcast_to(look.embedding, own.shape)])


def embeddings(inputs: Floats, shares: Floats) -> Floats:
    """From `pooled` and the colours: what a crop of each person would give, and what they wear."""
    to_crop, colour_words = _shipped()
    crops, chances = np.split(to_crop.outputs(inputs), [WIDTH], axis=1)
    return unit(unit(crops) + shares.reshape(len(shares), -1) @ colour_words + wearing(shares, chances))


def _colour_shares(work: Work, number: int) -> Floats:
    person = work.found.people[number]
    sight = work.sights.get(number) or work.networks.body.sight(work.rgb, person.box)
    return colour_shares(work.rgb, person, sight) * (not work.colour.monochrome)


@cache
def _shipped() -> tuple[Perceptron, Floats]:
    with np.load(WEIGHTS) as arrays:
        return Perceptron.load(WEIGHTS), arrays["colour_words"].astype(np.float32)
