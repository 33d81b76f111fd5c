"""The thorough analysis's evidence of presence, and the thresholds that training/thorough.py has set."""

import json
from dataclasses import replace
from functools import cache

from detector.networks.models import DATA
from detector.networks.rules import Rules
from detector.networks.thorough.passes import Passes

SHIFTS = DATA / "thorough.json"
"""How far each threshold lies from the ordinary one, so that both follow a retrained gate."""

_DETR_WEIGHT = 0.5
"""With more looks DETR has more chances to see a person in nothing."""


def evidence(passes: Passes, gate_odds: float) -> float:
    best = max(
        float(seen.person_odds.max()) for seen in (passes.whole, *(tile.seen for tile in passes.tiles))
    )
    return _DETR_WEIGHT * best + gate_odds


@cache
def thorough_rules(ordinary: Rules) -> Rules:
    shifts = json.loads(SHIFTS.read_bytes())
    return replace(
        ordinary, clear=ordinary.clear + shifts["clear"], person=ordinary.person + shifts["person"]
    )
