"""The classic engine's findings for one picture."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detector.classic.judge import CANDIDATE, PERSON, doubt, judge, verdict
from detector.classic.outlines import box_around, cut_outline
from detector.classic.sightings import Sighting, find_sightings
from detector.classic.views import View, find_views
from detector.colour import Colour
from detector.findings import Box, Candidate, Findings, Person
from detector.posture import with_posture


def find_people(rgb: NDArray[np.uint8], colour: Colour) -> Findings:
    """Presence, people and candidates, in the pixels of `rgb`."""
    scored = [each for view in find_views(rgb, colour.monochrome) for each in judged_sightings(view)]
    people = [_person(rgb, sighting, score) for sighting, score in scored if score >= PERSON]
    doubtful = [Candidate(_box(rgb, s), score) for s, score in scored if CANDIDATE <= score < PERSON]
    return Findings(
        width=rgb.shape[1],
        height=rgb.shape[0],
        presence=verdict(max([doubt(rgb, colour), *(score for _, score in scored)])),
        people=tuple(sorted(people, key=lambda person: -person.box.width * person.box.height)),
        candidates=tuple(sorted(doubtful, key=lambda candidate: -candidate.score)),
    )


def judged_sightings(view: View) -> Iterator[tuple[Sighting, float]]:
    """Bodies come best first, so the search ends with the first that is not a person."""
    for sighting in find_sightings(view):
        score = judge(sighting)
        yield sighting, score
        if score < PERSON:
            return


def _box(rgb: NDArray[np.uint8], sighting: Sighting) -> Box:
    return sighting.outline.box if sighting.outline else box_around(sighting.body.segments, rgb.shape)


def _person(rgb: NDArray[np.uint8], sighting: Sighting, score: float) -> Person:
    body, (height, width) = sighting.body, rgb.shape[:2]
    joints = {name: at for name, at in body.joints().items() if 0 <= at.x < width and 0 <= at.y < height}
    person = Person(_box(rgb, sighting), score, joints, segments=body.named_segments())
    if outline := sighting.outline or cut_outline(rgb, body.segments):
        person = replace(
            person,
            outline=(tuple(outline.polygon.ravel().tolist()),),
            parts=tuple(outline.reading.parts),
            view=outline.reading.view,
            similarity=outline.reading.similarity,
            skin_share=sighting.view.skin_share(outline.polygon),
        )
    return with_posture(person, (width, height), None)
