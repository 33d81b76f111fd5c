"""The neural engine's people step: boxes and heads, a closer look at crowds, then bodies and faces."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from detector.bodies import Pixels, enough_pixels, with_bodies
from detector.crowds import (
    CROWD_SIDE,
    GROUP_SIDE,
    MANY,
    SEVERAL,
    SUSPECTED,
    crowd_side,
    crowd_windows,
    merged,
    rough_count,
)
from detector.effigies import shows_effigy
from detector.faces import LEVELS, Heads
from detector.faces.finder import distinct
from detector.faces.owners import are_people
from detector.findings import Findings
from detector.networks.detections import Detections
from detector.networks.doubt import closer_view, reconsidered
from detector.networks.engine import Networks
from detector.networks.gate import gate_odds
from detector.networks.labels import PERSON
from detector.networks.rules import shipped_rules
from detector.networks.windows import windows
from detector.perceptron import Perceptron
from detector.space import empty_thirds
from detector.steps import Strength, strength
from detector.work import Work

_MOST_CROPS = 20
_MOST_ZOOM = 1.5
_NO_ACCIDENT = 3
_DECODING_MARGIN = 1.0
"""How far the ordinary evidence may move when the picture is decoded at another size."""


def find_people(batch: Sequence[Work]) -> list[Findings]:
    return list(map(_people, batch, _detect(batch, batch[0].strength is Strength.THOROUGH)))


def _people(work: Work, seen: Detections) -> Findings:
    thorough, size = work.strength is Strength.THOROUGH, work.decoded.image.size
    rules = shipped_rules(work.colour.monochrome, thorough)
    suspects = seen.boxes[(seen.labels == PERSON) & (seen.scores >= SUSPECTED)] * (size * 2)
    detail = enough_pixels(work, suspects)
    zoom = detail.shape[1] / size[0]
    heads = work.networks.faces.find(detail, suspects[:_MOST_CROPS] * zoom).moved(1 / zoom)
    count = rough_count(work.networks.faces, seen, detail)
    if thorough or count >= MANY or heads.head_scores.sum() >= SEVERAL:
        seen, heads, detail = _among_many(work, seen, heads, detail, count)

    if shows_effigy(work, seen.likeliest_person if seen.evidence >= rules.person else None):
        seen = seen._replace(evidence=min(seen.evidence, rules.unsure))
        heads = heads._replace(scores=heads.scores.clip(max=LEVELS.doubtful))
    faces = np.count_nonzero(are_people(heads, work.rgb))
    if seen.evidence < rules.clear and (faces or (thorough and _ordinary_doubts(work))):
        seen = seen._replace(evidence=rules.unsure)
        if faces < _NO_ACCIDENT:  # Where the other networks see nobody, it may be a dog's or a bun's.
            heads = heads._replace(scores=heads.scores.clip(max=LEVELS.alone))
    found = with_bodies(work, rules.apply(seen, size), heads, detail)
    return replace(found, space=empty_thirds(work.rgb, found))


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
    wholes = (Detections.joined([window.place(next(seen)) for window in cut] or [next(seen)]) for cut in cuts)
    return [_reconsidered(work, whole, thorough) for work, whole in zip(batch, wholes, strict=True)]


def _reconsidered(work: Work, seen: Detections, thorough: bool) -> Detections:
    monochrome = work.colour.monochrome
    rules = shipped_rules(monochrome, thorough)
    look = partial(second_look, work.networks, work.decoded.image, seen, monochrome)
    return seen._replace(evidence=reconsidered(seen.evidence, (rules.clear, rules.person), look))


def second_look(
    networks: Networks,
    image: Image.Image,
    seen: Detections,
    monochrome: bool,
    gates: Sequence[Perceptron] = (),
) -> float:
    """The evidence of a closer view of the likeliest person. Training gives gates of its own."""
    view = closer_view(image, seen.likeliest_person)
    odds = gate_odds(networks.look(view).features, gates)
    return networks.boxes.detect([untoned(view, monochrome)], [odds])[0].evidence


def _among_many(
    work: Work, seen: Detections, heads: Heads, detail: Pixels, count: float
) -> tuple[Detections, Heads, Pixels]:
    """With the heads from all of the picture. In a crowd, both heads and boxes come from a closer look."""
    faces, size = work.networks.faces, work.decoded.image.size
    everywhere = faces.search(work.rgb, GROUP_SIDE * (2 if work.strength is Strength.THOROUGH else 1))
    if not (closer := crowd_side(count, everywhere, size)):
        return seen, distinct([heads, everywhere], work.rgb), detail
    image = work.decoded.at(CROWD_SIDE).image
    detail = np.asarray(image)
    heads = faces.search(detail, min(closer, int(_MOST_ZOOM * max(image.size)))).moved(size[0] / image.width)
    if cut := crowd_windows(heads, size):
        views = [untoned(window.cut(image), work.colour.monochrome) for window in cut]
        odds = gate_odds(Work.features([work])[0].features)
        seen = merged(seen, cut, work.networks.boxes.detect(views, [odds] * len(cut)))
    return seen, heads, detail


def _ordinary_doubts(work: Work) -> bool:
    """Whether an ordinary scan has left the picture uncleared, or might. A thorough one then does too."""
    if strength(work.found.versions) is Strength.NEURAL and work.found.presence != "clear":
        return True
    [seen] = _detect([work], thorough=False)
    return seen.evidence + _DECODING_MARGIN >= shipped_rules(work.colour.monochrome).clear
