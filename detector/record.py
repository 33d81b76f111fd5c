"""Findings as JSON and back: the one place that knows the record's names for them."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from detector.findings import Box, Candidate, Findings, Joint, Person, Segment, Skin, Thing

Json = dict[str, Any]


def findings_record(findings: Findings) -> Json:
    return {
        "width": findings.width,
        "height": findings.height,
        "presence": findings.presence,
        "count": findings.count,
        "people": [_person_record(number, person) for number, person in enumerate(findings.people, 1)],
        "candidates": [_scored_box(candidate) for candidate in findings.candidates],
        "objects": [{"name": thing.name, **_scored_box(thing)} for thing in findings.objects],
        "space": list(findings.space),
        "monochrome": findings.monochrome,
        "skin": findings.skin and {name: round(value, 4) for name, value in asdict(findings.skin).items()},
    }


def findings_from_record(record: Mapping[str, Any]) -> Findings:
    """The inverse of `findings_record`, but for its rounding."""
    return Findings(
        width=record["width"],
        height=record["height"],
        presence=record["presence"],
        people=tuple(_person_from_record(person) for person in record["people"]),
        candidates=tuple(Candidate(Box(*each["box"]), each["score"]) for each in record["candidates"]),
        objects=tuple(Thing(each["name"], Box(*each["box"]), each["score"]) for each in record["objects"]),
        space=tuple(record["space"]),
        monochrome=record["monochrome"],
        skin=record["skin"] and Skin(**record["skin"]),
    )


def _pixels(values: tuple[float, ...]) -> list[float]:
    return [round(float(value), 1) for value in values]


def _share(value: float | None) -> float | None:
    return None if value is None else round(float(value), 4)


def _scored_box(found: Person | Candidate | Thing) -> Json:
    return {"box": _pixels(found.box), "score": _share(found.score)}


def _person_record(number: int, person: Person) -> Json:
    return {
        "id": number,
        **_scored_box(person),
        "joints": {name: [*_pixels((x, y)), _share(sure)] for name, (x, y, sure) in person.joints.items()},
        "inferred": list(person.inferred),
        "segments": {
            name: {"from": _pixels(start), "to": _pixels(end), "width": round(float(width), 1)}
            for name, (start, end, width) in person.segments.items()
        },
        "outline": [_pixels(polygon) for polygon in person.outline],
        "parts": list(person.parts),
        "view": person.view,
        "similarity": _share(person.similarity),
        "poses": list(person.poses),
        "shot": person.shot,
        "skin_share": _share(person.skin_share),
    }


def _person_from_record(record: Mapping[str, Any]) -> Person:
    return Person(
        box=Box(*record["box"]),
        score=record["score"],
        joints={name: Joint(*joint) for name, joint in record["joints"].items()},
        inferred=tuple(record["inferred"]),
        segments={
            name: Segment(tuple(each["from"]), tuple(each["to"]), each["width"])
            for name, each in record["segments"].items()
        },
        outline=tuple(tuple(polygon) for polygon in record["outline"]),
        parts=tuple(record["parts"]),
        view=record["view"],
        similarity=record["similarity"],
        poses=tuple(record["poses"]),
        shot=record["shot"],
        skin_share=record["skin_share"],
    )
