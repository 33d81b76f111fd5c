"""Findings in the pixels of another size of the same picture."""

from dataclasses import replace
from itertools import cycle
from math import sqrt

from detector.findings import Box, Findings, Joint, Person, Point, Segment


def scaled(findings: Findings, width: int, height: int) -> Findings:
    across, down = width / findings.width, height / findings.height

    def pairs(values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(value * factor for value, factor in zip(values, cycle((across, down))))

    def point(x: float, y: float) -> Point:
        return x * across, y * down

    def segment(old: Segment) -> Segment:
        return Segment(point(*old.start), point(*old.end), old.width * sqrt(across * down))

    def person(old: Person) -> Person:
        return replace(
            old,
            box=Box(*pairs(old.box)),
            joints={name: Joint(*point(x, y), sure) for name, (x, y, sure) in old.joints.items()},
            segments={name: segment(each) for name, each in old.segments.items()},
            outline=tuple(map(pairs, old.outline)),
        )

    return replace(
        findings,
        width=width,
        height=height,
        people=tuple(map(person, findings.people)),
        candidates=tuple(replace(each, box=Box(*pairs(each.box))) for each in findings.candidates),
        objects=tuple(replace(each, box=Box(*pairs(each.box))) for each in findings.objects),
        candidate_segments=tuple(map(segment, findings.candidate_segments)),
    )
