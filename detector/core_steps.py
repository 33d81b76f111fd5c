"""The functions of the steps that every scan has. Each one's libraries load when it first runs."""

from collections.abc import Sequence
from dataclasses import replace

from detector.findings import Findings
from detector.space import empty_thirds
from detector.work import Work


def colour(work: Work) -> Findings:
    read = work.colour
    return replace(work.found, monochrome=read.monochrome, skin=read.skin, fingerprint=read.fingerprint)


def embedding(batch: Sequence[Work]) -> list[Findings]:
    pairs = zip(batch, Work.features(batch), strict=True)
    return [replace(work.found, embedding=features.embedding) for work, features in pairs]


def classic_people(work: Work) -> Findings:
    from detector.classic import find_people

    found = find_people(work.rgb, work.colour)
    return replace(found, space=empty_thirds(work.rgb, found))
