"""Bodies for made-up pictures: real ones from the body network, each bent in a way of its own."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from detector.bodies import LEAST_HEIGHT, describe_people, sights_of
from detector.findings import Box, Findings, Joint, Person, Point, Segment
from detector.networks.body.network import BodyNetwork
from detector.record import from_json, to_json
from devtools.datasets import Labelled
from devtools.pictures import read_rgb

_ONE_IN = 8
_BEND = 0.06
"""The farthest that a point strays, as a share of the person's size."""


def real_bodies(scenes: Sequence[Labelled], work: Path) -> list[Person]:
    """In the labelled boxes of a part of the scenes."""
    kept = work / "bodies.json"
    if not kept.exists():
        network, people = BodyNetwork(), []
        for scene in scenes[::_ONE_IN]:
            if boxes := [Person(Box(*each["bbox"]), 1) for each in scene.noticeable]:
                rgb = read_rgb(scene.path)
                people += describe_people(rgb, boxes, sights_of(rgb, boxes, network))
        whole = tuple(person for person in people if person.joints and person.outline)
        kept.write_bytes(to_json(Findings(0, 0, people=whole)))
    return list(from_json(kept.read_bytes()).people)


def with_body(person: Person, bodies: Sequence[Person], chance: random.Random) -> Person:
    """Any of the bodies, fitted into the person's box. As in a scan, a very small person gets none."""
    if person.box.height < LEAST_HEIGHT:
        return person
    body = chance.choice(bodies)
    left, top, width, height = body.box
    size, scale = max(width, height), min(person.box.width / width, person.box.height / height)
    waves = [
        (size * chance.uniform(0, _BEND), chance.uniform(3, 8) / size, chance.uniform(0, math.tau))
        for _ in "xy"
    ]

    def moved(x: float, y: float) -> Point:
        across, down = (
            reach * math.sin(rate * at + phase)
            for (reach, rate, phase), at in zip(waves, (y, x), strict=True)
        )
        return person.box.x + (x - left + across) * scale, person.box.y + (y - top + down) * scale

    return replace(
        body,
        box=person.box,
        joints={name: Joint(*moved(x, y), sure) for name, (x, y, sure) in body.joints.items()},
        segments={
            name: Segment(moved(*start), moved(*end), thickness * scale)
            for name, (start, end, thickness) in body.segments.items()
        },
        outline=tuple(
            tuple(at for point in map(moved, ring[::2], ring[1::2]) for at in point) for ring in body.outline
        ),
    )
