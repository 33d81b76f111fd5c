"""The coarse match hypotheses: which branch is the head, which are legs and which are arms."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.silhouette.decomposition import Decomposition
from detector.silhouette.geometry import Indices, Mask
from detector.silhouette.measurements import Trunks, measure_pairs, measure_placement, measure_trunks
from detector.silhouette.model import TRUNKS, Model, weight

SLOTS = ("head", "lower", "leg", "leg", "arm", "arm")
MISSING = -1

_SHORTLIST = {"head": 4, "lower": 3, "leg": 6, "arm": 4}
_HOPELESS = -6.0  # A log ratio.
_SMALLEST_TRUNK = 0.15
_PARTS = np.array([list(_SHORTLIST).index(part) for part in SLOTS])
_KINDS = np.array([4, 1, 2, 1, 0, 0])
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

    @cached_property
    def person_given_hypothesis(self) -> Floats:
        """P(person | H): the weights of the identified parts. A trunk vouches for its torso only."""
        weights: Floats = weight("torso") + (self.branches != MISSING) @ _WEIGHTS
        return weights


def trunk_kinds(branches: Indices) -> Indices:
    """For each hypothesis, its trunk's index in TRUNKS."""
    kinds: Indices = (branches != MISSING) @ _KINDS
    return kinds


def hypothesise(
    shape: Decomposition, measured: Floats, model: Model, admissible: Mask | None = None
) -> Hypotheses:
    """Every way to label the likeliest branches, from the trunk alone up, in which no two parts overlap.

    `admissible` says which branches may be a head, merged legs, a leg and an arm, in four rows.
    """
    heads, lowers, legs, arms = _shortlists(measured, model, admissible)
    overlaps = np.zeros((len(measured) + 1,) * 2, bool)  # The last entries serve MISSING.
    overlaps[:-1, :-1] = shape.holds | shape.holds.T

    def up_to_two(limbs: list[int]) -> list[tuple[int, int]]:
        pairs = [pair for pair in combinations(limbs, 2) if not overlaps[pair]]
        return [(limb, MISSING) for limb in (MISSING, *limbs)] + pairs

    below = [(MISSING, *pair) for pair in up_to_two(legs)] + [(each, MISSING, MISSING) for each in lowers]
    # A head that the joints vouch for is one, however poorly the rest fits a whole body.
    tops = heads if heads and admissible is not None else [MISSING, *heads]
    rows = np.array(tops)[:, None]
    for options in np.array(below), np.array(up_to_two(arms)):
        taken = overlaps[rows].any(axis=1)
        old, new = (~taken[:, options].any(axis=2)).nonzero()
        rows = np.concatenate([rows[old], options[new]], axis=1)
    cut_off = np.append(shape.ribbons.area, 0)[rows].sum(axis=1)
    return measure_hypotheses(shape, measured, rows[cut_off < 1 - _SMALLEST_TRUNK])


def _shortlists(measured: Floats, model: Model, admissible: Mask | None) -> list[list[int]]:
    densities = model.gaussians(*(f"shortlist.{part}" for part in _SHORTLIST)).log_density(measured)
    ratios = densities[::2] - densities[1::2]
    hopeful = ratios > _HOPELESS
    if admissible is not None:
        hopeful[0] = True
        hopeful &= admissible
    lists = zip(np.argsort(-ratios).tolist(), hopeful.tolist(), _SHORTLIST.values(), strict=True)
    return [[branch for branch in order if kept[branch]][:most] for order, kept, most in lists]


def measure_hypotheses(shape: Decomposition, measured: Floats, branches: Indices) -> Hypotheses:
    trunks = measure_trunks(shape, branches)
    factors = {}
    kinds = trunk_kinds(branches)
    for kind in sorted(set(kinds.tolist())):
        (rows,) = (kinds == kind).nonzero()
        factors[f"trunk.{TRUNKS[kind]}"] = Factor(rows, trunks.measured[rows])

    slots, rows = (branches.T != MISSING).nonzero()
    if len(rows):
        matched = branches[rows, slots]
        parts = np.concatenate([measured[matched], measure_placement(shape, trunks, rows, matched)], axis=1)
        limits = _PARTS[slots].searchsorted(np.arange(len(_SHORTLIST) + 1)).tolist()
        for part, (first, last) in zip(_SHORTLIST, pairwise(limits), strict=True):
            if first < last:
                factors[f"part.{part}"] = Factor(rows[first:last], parts[first:last])

    for part, slot in (("leg", 2), ("arm", 4)):
        if len(rows := (branches[:, slot + 1] != MISSING).nonzero()[0]):
            pairs = measure_pairs(shape, branches[rows, slot], branches[rows, slot + 1])
            factors[f"pair.{part}"] = Factor(rows, pairs)
    return Hypotheses(branches, trunks, factors)
