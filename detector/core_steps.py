"""The functions of the steps that every scan has. Each one's libraries load when it first runs."""

from collections.abc import Sequence
from dataclasses import replace

from detector.findings import Findings
from detector.space import empty_thirds
from detector.steps import Strength
from detector.work import Work


def colour(work: Work) -> Findings:
    read = work.colour
    return replace(work.found, monochrome=read.monochrome, skin=read.skin, fingerprint=read.fingerprint)


def embedding(batch: Sequence[Work]) -> list[Findings]:
    pairs = zip(batch, Work.features(batch), strict=True)
    return [replace(work.found, embedding=features.embedding) for work, features in pairs]


def classic_people(work: Work) -> Findings:
    from detector.classic import find_people

    return _with_space(work, find_people(work.rgb, work.colour))


def neural_people(batch: Sequence[Work]) -> list[Findings]:
    from detector.assembly.neural import candidate_segments
    from detector.bodies import describe_people, sights_of

    networks, looks = batch[0].networks, Work.features(batch)
    images, monochrome = [work.decoded.image for work in batch], [work.colour.monochrome for work in batch]
    boxed = networks.find_people(images, looks, monochrome, batch[0].strength is Strength.THOROUGH)
    results = []
    for work, found, look in zip(batch, boxed, looks, strict=True):
        sights = sights_of(work.rgb, found.people, networks.body, work.decoded.height / found.height)
        if work.keep_segments:
            found = replace(found, candidate_segments=tuple(candidate_segments([*sights.values()])))
        people = describe_people(work.rgb, found.people, sights, look.features)
        results.append(_with_space(work, replace(found, people=people)))
    return results


def _with_space(work: Work, found: Findings) -> Findings:
    return replace(found, space=empty_thirds(work.rgb, found))
