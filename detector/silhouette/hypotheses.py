"""The coarse match hypotheses: which branch is the head, which are legs and which are arms."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from detector.silhouette.contour import Floats, Indices, Mask
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.measurements import Trunks, measure_pairs, measure_placement, measure_trunks
from detector.silhouette.model import TRUNKS, Model, weight

SLOTS = ("head", "lower", "leg", "leg", "arm", "arm")
MISSING = -1

_SHORTLIST = {"head": 4, "lower": 3, "leg": 6, "arm": 4}
_HOPELESS = -6.0  # A log ratio.
_SMALLEST_TRUNK = 0.15
_WEIGHTS = np.array([weight(part) for part in SLOTS])


class Factor(NamedTuple):
    """Measurements for one of the model's Gaussians, and the hypothesis that each row belongs to."""

    rows: Indices
    measured: Floats


@dataclass(frozen=True)
class Hypotheses:
    branches: Indices
    """(hypotheses, SLOTS): the branch that each part is matched to, or MISSING."""
    trunks: Trunks
    factors: dict[str, Factor]

    @property
    def person_given_hypothesis(self) -> Floats:
        """P(person | H): the weights of the identified parts. A trunk vouches for its torso only."""
        weights: Floats = weight("torso") + (self.branches != MISSING) @ _WEIGHTS
        return weights


def trunk_kinds(branches: Indices) -> Indices:
    """For each hypothesis, its trunk's index in TRUNKS."""
    found = branches != MISSING
    kinds: Indices = found @ np.array([4, 1, 2, 1, 0, 0])
    return kinds


def hypothesise(
    shape: Decomposition, measured: Floats, model: Model, admissible: dict[str, Mask] | None = None
) -> Hypotheses:
    """Every way to label the likeliest branches, from the trunk alone up, in which no two parts overlap."""
    heads, lowers, legs, arms = (_shortlist(part, measured, model, admissible) for part in _SHORTLIST)
    overlap = np.zeros((len(measured) + 1,) * 2, dtype=bool)  # The extra row and column serve MISSING.
    overlap[:-1, :-1] = shape.holds | shape.holds.T

    def up_to_two(limbs: list[int]) -> list[tuple[int, int]]:
        pairs = [pair for pair in combinations(limbs, 2) if not overlap[pair]]
        return [(limb, MISSING) for limb in (MISSING, *limbs)] + pairs

    below = [(MISSING, *pair) for pair in up_to_two(legs)] + [(each, MISSING, MISSING) for each in lowers]
    branches = np.array([MISSING, *heads])[:, None]
    for options in (np.array(below), np.array(up_to_two(arms))):
        old, new = np.nonzero(~overlap[branches[:, None, :, None], options[None, :, None]].any(axis=(2, 3)))
        branches = np.hstack([branches[old], options[new]])
    cut_off = np.append(shape.ribbons.area, 0)[branches].sum(axis=1)
    return measure_hypotheses(shape, measured, branches[cut_off < 1 - _SMALLEST_TRUNK])


def _shortlist(part: str, measured: Floats, model: Model, admissible: dict[str, Mask] | None) -> list[int]:
    ratios = model.log_ratio(f"shortlist.{part}", measured)
    if admissible:
        ratios[~admissible[part]] = -np.inf
    return [int(branch) for branch in np.argsort(-ratios)[: _SHORTLIST[part]] if ratios[branch] > _HOPELESS]


def measure_hypotheses(shape: Decomposition, measured: Floats, branches: Indices) -> Hypotheses:
    trunks = measure_trunks(shape, branches[:, 0], branches[:, 1:4], branches[:, 4:])
    factors = {}
    kinds = trunk_kinds(branches)
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        factors[f"trunk.{TRUNKS[kind]}"] = Factor(rows, trunks.measured[rows])

    rows, slots = np.nonzero(branches != MISSING)
    matched = branches[rows, slots]
    parts = np.hstack([measured[matched], measure_placement(shape, trunks, rows, matched)])
    for part in _SHORTLIST:
        if (chosen := (np.array(SLOTS) == part)[slots]).any():
            factors[f"part.{part}"] = Factor(rows[chosen], parts[chosen])

    for part, slot in (("leg", 2), ("arm", 4)):
        if len(rows := np.flatnonzero(branches[:, slot + 1] != MISSING)):
            pairs = measure_pairs(shape, branches[rows, slot], branches[rows, slot + 1])
            factors[f"pair.{part}"] = Factor(rows, pairs)
    return Hypotheses(branches, trunks, factors)
