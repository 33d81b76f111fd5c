"""The thorough analysis's evidence of presence, and the thresholds that training/thorough.py has set."""

import json
from dataclasses import replace
from functools import cache

from detector.networks.models import DATA
from detector.networks.rules import Rules
from detector.networks.thorough.passes import Passes

SHIFTS = DATA / "thorough.json"
"""How far each threshold lies from the ordinary one, so that both follow a retrained gate."""


def evidence(passes: Passes, gate_odds: float) -> float:
    return max(seen.evidence(gate_odds) for seen in (passes.whole, *(tile.seen for tile in passes.tiles)))


@cache
def thorough_rules(ordinary: Rules) -> Rules:
    shifts = json.loads(SHIFTS.read_bytes())
    return replace(
        ordinary, clear=ordinary.clear + shifts["clear"], person=ordinary.person + shifts["person"]
    )
