"""The appearance step: how each person with an outline looks, as an embedding and as colours."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from detector.colour.naming import colour_shares, named
from detector.findings import Findings
from detector.networks import DATA
from detector.networks.appearance import SIDE, embed_people, unit
from detector.networks.shapes import WIDTH
from detector.perceptron import Floats
from detector.pixels import filled
from detector.work import Work

DIRECTIONS = DATA / "colour_directions.npy"
"""For each colour of a top and of a bottom, the way in which it moves an embedding towards its words."""


def describe_appearances(work: Work) -> Findings:
    people, rows = list(work.found.people), np.zeros((len(work.found.people), WIDTH), np.float32)
    if outlined := [number for number, person in enumerate(people) if person.outline]:
        embeddings, shares = measure(work, outlined)
        rows[outlined] = unit(embeddings + shares.reshape(len(shares), -1) @ _directions())
        for number, own in zip(outlined, shares, strict=True):
            people[number] = replace(people[number], colours=named(own))
    return replace(work.found, people=tuple(people), appearances=rows)


def measure(work: Work, numbers: list[int]) -> tuple[Floats, Floats]:
    """The plain embeddings and the colour shares of the people at these places in the findings."""
    people, scale = work.found.people, np.divide(SIDE, work.decoded.image.size)
    masks = [filled(people[number].outline, (SIDE, SIDE), scale) for number in numbers]
    pixels = cv2.resize(work.rgb, (SIDE, SIDE))
    embeddings = embed_people(pixels, masks, Work.features([work])[0], work.networks.pooling)
    sights = (work.sights.get(n) or work.networks.body.sight(work.rgb, people[n].box) for n in numbers)
    shares = np.array(
        [colour_shares(work.rgb, people[n], each) for n, each in zip(numbers, sights, strict=True)]
    )
    return embeddings, shares * (not work.colour.monochrome)


@cache
def _directions() -> Floats:
    return np.asarray(np.load(DIRECTIONS), np.float32)
