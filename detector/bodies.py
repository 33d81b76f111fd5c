"""Giving each counted person a body and a face: joints, outline, parts and the words for their pose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detector.assembly.neural import candidate_segments, choose
from detector.boxes import overlaps
from detector.faces.finder import Heads
from detector.faces.owners import are_people, face_presence, owners, reported
from detector.findings import Box, Candidate, Findings, Person
from detector.networks.body.rivalry import exclusive, repeats
from detector.networks.body.sight import BodySight
from detector.posture import with_posture
from detector.silhouette import read_person
from detector.work import Work

LEAST_HEIGHT = 48
"""In pixels of the original file. A smaller person keeps their box alone."""
MOST_BODIES = 40
"""So do the less prominent people of a larger crowd."""
_DETAIL = ((24, 2048), (72, 1024))
"""If someone has fewer pixels than the first number, the picture is decoded again at the second."""
_SAME_PERSON = 0.3
_WITH_A_FACE = 0.55
"""The least score of someone with a sure face."""

Pixels = NDArray[np.uint8]


def enough_pixels(work: Work, boxes: Iterable[Sequence[float]]) -> Pixels:
    """The picture from which to crop the people in these boxes."""
    smallest = min((max(box[2:]) for box in boxes), default=np.inf)
    side = next((side for pixels, side in _DETAIL if smallest < pixels), None)
    return np.asarray(work.decoded.at(side).image) if side else work.rgb


def with_bodies(work: Work, found: Findings, heads: Heads, detail: Pixels) -> Findings:
    """`found` has boxes alone. A second box on one body stops counting; a sure face without one counts."""
    first = _sights(work, detail, found.people)
    doubles = repeats(first, [each.score for each in found.people])
    people = [each for number, each in enumerate(found.people) if number not in doubles]
    candidates = [Candidate(found.people[n].box, found.people[n].score / 2) for n in doubles]
    candidates += found.candidates

    sights = _sights(work, detail, people, first.values())
    owned = {row: n for n, row in owners(heads, [each.box for each in people], sights).items()}
    for row in np.flatnonzero(are_people(heads, work.rgb)):
        if (number := owned.get(int(row))) is None:
            people.append(Person(_box_for(heads.take([row]), candidates), _WITH_A_FACE))
        else:
            people[number] = replace(people[number], score=max(people[number].score, _WITH_A_FACE))
    people.sort(key=lambda each: -each.score * each.box.width * each.box.height)
    candidates.sort(key=lambda each: -each.score)

    found = replace(found, people=tuple(people), candidates=tuple(candidates))
    found = _described(work, found, _sights(work, detail, people, first.values()), heads)
    found = replace(found, presence="person" if people else found.presence)
    return replace(found, face_presence=face_presence(found, heads))


def person_at(work: Work, box: Box) -> Findings:
    """With whoever is in a box that the user has drawn, and their face, and nobody else."""
    found = replace(work.found, people=(Person(box, 1.0),))
    heads = work.networks.faces.find(work.rgb, [box])
    sights = _sights(work, enough_pixels(work, [box]), found.people)
    found = _described(work, found, sights, heads)
    return replace(found, faces=tuple(each for each in found.faces or () if each.person))


def _described(work: Work, found: Findings, sights: Mapping[int, BodySight], heads: Heads) -> Findings:
    people = list(found.people)
    owned = owners(heads, [each.box for each in people], sights)
    work.sights = sights = {
        number: sight.with_head(heads.take(owned[number])) if number in owned else sight
        for number, sight in exclusive(sights).items()
    }
    for (number, sight), (joints, segments) in zip(sights.items(), choose([*sights.values()]), strict=True):
        person = replace(people[number], joints=joints, segments=segments)
        person = replace(person, outline=sight.outline(), skin_share=sight.skin_share())
        people[number] = read_person(work.rgb, person)
    [look], size = Work.features([work]), work.decoded.image.size
    people = [with_posture(each, size, sights.get(n), look.features) for n, each in enumerate(people)]
    offered = tuple(candidate_segments([*sights.values()])) if work.keep_segments else ()
    found = replace(found, people=tuple(people), candidate_segments=offered)
    return replace(found, faces=reported(heads, owned, found))


def _sights(
    work: Work, detail: Pixels, people: Sequence[Person], known: Iterable[BodySight] = ()
) -> dict[int, BodySight]:
    """By each person's place in `people`."""
    least = LEAST_HEIGHT * work.decoded.image.height / work.decoded.height
    seen = {each.box: each for each in known}
    return {
        number: seen.get(each.box) or work.networks.body.sight(work.rgb, each.box, detail)
        for number, each in enumerate(people[:MOST_BODIES])
        if each.box.height >= least
    }


def _box_for(head: Heads, candidates: list[Candidate]) -> Box:
    """That of the candidate who fits, who then is none any more, or else where the body should be."""
    boxes = [each.box for each in candidates]
    for number in owners(head, boxes, {}):
        if overlaps(np.array([boxes[number]]), head.bodies)[0, 0] >= _SAME_PERSON:
            return candidates.pop(number).box
    return Box(*head.bodies[0].tolist())
