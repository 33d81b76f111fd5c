"""The neural engine's people step: boxes, then bodies."""

from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from detector.assembly.neural import candidate_segments
from detector.bodies import describe_people, sights_of
from detector.findings import Findings
from detector.networks.detections import Detections
from detector.networks.gate import gate_odds
from detector.networks.rules import shipped_rules
from detector.networks.windows import windows
from detector.space import empty_thirds
from detector.steps import Strength
from detector.work import Work


def find_people(batch: Sequence[Work]) -> list[Findings]:
    thorough, results = batch[0].strength is Strength.THOROUGH, []
    for work, seen, look in zip(batch, _detect(batch, thorough), Work.features(batch), strict=True):
        found = shipped_rules(work.colour.monochrome, thorough).apply(seen, work.decoded.image.size)
        sights = sights_of(work.rgb, found.people, work.networks.body, work.decoded.height / found.height)
        work.sights = sights
        if work.keep_segments:
            found = replace(found, candidate_segments=tuple(candidate_segments([*sights.values()])))
        found = replace(found, people=describe_people(work.rgb, found.people, sights, look.features))
        results.append(replace(found, space=empty_thirds(work.rgb, found)))
    return results


def untoned(image: Image.Image, monochrome: bool) -> Image.Image:
    """The box detector finds more people in a toned print once it is plain grey."""
    return image.convert("L").convert("RGB") if monochrome else image


def _detect(batch: Sequence[Work], thorough: bool) -> list[Detections]:
    networks, cuts = batch[0].networks, [windows(*work.decoded.image.size) for work in batch]
    views, odds = [], []
    for work, look, cut in zip(batch, Work.features(batch), cuts, strict=True):
        parts = [window.cut(work.decoded.image) for window in cut]
        views += [untoned(part, work.colour.monochrome) for part in parts or [work.decoded.image]]
        odds += [gate_odds(each.features) for each in networks.looks(parts) or [look]]
    seen = iter(networks.boxes.detect(views, odds, thorough))
    return [Detections.joined([window.place(next(seen)) for window in cut] or [next(seen)]) for cut in cuts]
