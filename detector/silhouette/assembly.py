"""Dynamic model assembling: the best coarse hypothesis, then its limbs' subparts."""

from dataclasses import dataclass

import numpy as np

from detector.findings import View
from detector.silhouette.contour import Contour, Floats, Mask, cross
from detector.silhouette.decomposition import Decomposition, decompose
from detector.silhouette.guidance import admissible_branches
from detector.silhouette.hypotheses import MISSING, SLOTS, hypothesise, trunk_kinds
from detector.silhouette.measurements import measure_branches, measure_subparts
from detector.silhouette.model import SUBPARTS, TRUNKS, VIEWS, Model, weight
from detector.silhouette.similarity import log_goodness, similarity
from detector.skeleton import SIDES


@dataclass(frozen=True)
class Match:
    """The best hypothesis for a contour, in the contour's coordinates."""

    shape: Decomposition
    view: View
    log_goodness: float
    trunk: str
    """One of TRUNKS."""
    trunk_ends: Floats
    """The end nearer the head, then the other."""
    parts: dict[str, int]
    """The branch of each of head, lower, left_arm, right_arm, left_leg and right_leg that was identified."""
    subparts: dict[str, int]
    """For the limbs that divide further, the branch that is the forearm or the calf."""

    @property
    def similarity(self) -> float:
        return similarity(self.log_goodness)


def unsided(name: str) -> str:
    return name.removeprefix("left_").removeprefix("right_")


def identify(contour: Contour, model: Model, seen: Floats | None = None) -> Match:
    """With joints that were `seen` (see `held_joints`), only the hypotheses that agree with them compete."""
    shape = decompose(contour)
    admissible = None if seen is None else admissible_branches(shape, seen)
    return assemble(shape, measure_branches(shape), model, admissible)


def assemble(
    shape: Decomposition, measured: Floats, model: Model, admissible: dict[str, Mask] | None = None
) -> Match:
    hypotheses = hypothesise(shape, measured, model, admissible)
    goodness = log_goodness(hypotheses, model)
    view, best = np.unravel_index(goodness.argmax(), goodness.shape)
    trunks = hypotheses.trunks
    centre, up = trunks.centre[best], trunks.up[best]
    parts = _name_parts(hypotheses.branches[best].tolist(), cross(up, shape.ribbons.spine[:, 1] - centre))

    log_best, posterior = goodness[view, best], hypotheses.person_given_hypothesis[best]
    subparts = {}
    for name, branch in parts.items():
        limb = unsided(name)
        if limb in ("arm", "leg") and (found := _likeliest_subpart(shape, measured, limb, branch, model)):
            # The limb's own likelihood is counted already, so a subpart can only take from it.
            finer = posterior + sum(map(weight, SUBPARTS[limb])) - weight(limb)
            gain = min(found[1], 0) + np.log(finer / posterior)
            if gain > 0:
                subparts[name], log_best, posterior = found[0], log_best + gain, finer

    trunk = TRUNKS[trunk_kinds(hypotheses.branches)[best]]
    ends = centre + np.outer([0.5, -0.5], up * trunks.length[best])
    return Match(shape, VIEWS[view], float(log_best), trunk, ends, parts, subparts)


def _name_parts(branches: list[int], leftwards: Floats) -> dict[str, int]:
    parts: dict[str, int] = {}
    for part in dict.fromkeys(SLOTS):
        found = [each for slot, each in zip(SLOTS, branches, strict=True) if slot == part and each != MISSING]
        if SLOTS.count(part) == 1:
            parts |= dict(zip([part], found, strict=False))
        elif found:
            found.sort(key=lambda branch: -leftwards[branch])
            sides = SIDES if len(found) == 2 or leftwards[found[0]] > 0 else SIDES[1:]
            parts |= {f"{side}_{part}": branch for side, branch in zip(sides, found, strict=False)}
    return parts


def _likeliest_subpart(
    shape: Decomposition, measured: Floats, limb: str, branch: int, model: Model
) -> tuple[int, float] | None:
    inner = np.flatnonzero(shape.holds[branch])[1:]
    if not len(inner):
        return None
    ratios = model.log_ratio(f"subpart.{limb}", measure_subparts(shape, measured, branch, inner))
    return int(inner[ratios.argmax()]), float(ratios.max())
