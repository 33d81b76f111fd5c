"""Dynamic model assembling: the best coarse hypothesis, then its limbs' subparts."""

from dataclasses import dataclass, replace

import numpy as np

from detector.boxes import Floats
from detector.findings import View
from detector.silhouette.contour import Contour, smooth
from detector.silhouette.decomposition import Decomposition, decompose
from detector.silhouette.geometry import Mask, as_complex, as_points
from detector.silhouette.guidance import admissible_branches
from detector.silhouette.hypotheses import MISSING, hypothesise, trunk_kinds
from detector.silhouette.measurements import measure_branches, measure_subparts
from detector.silhouette.model import SUBPARTS, TRUNKS, VIEWS, Model, weight
from detector.silhouette.similarity import log_goodness, similarity
from detector.skeleton import SIDES

_SETTLED = 8.0  # A log goodness beyond which a second look changes no verdict.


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
    if seen is None:
        return assemble(shape, measure_branches(shape), model)
    admissible = admissible_branches(shape, seen)
    # What is no part and lies in no limb need not be measured.
    kept = admissible[0] | admissible[1:].any(axis=0) @ shape.holds
    shape = shape.only(kept)
    return assemble(shape, measure_branches(shape), model, admissible[:, kept])


def steadied(match: Match, model: Model) -> Match:
    """The match with the mean of its goodness and that of its contour smoothed once more.

    Whether a shallow minimum gives a cut can turn on a pixel, and the goodness with it.
    """
    contour = match.shape.contour
    if abs(match.log_goodness) > _SETTLED or not (smoother := smooth(contour.in_pixels(contour.points))):
        return match
    return replace(match, log_goodness=(match.log_goodness + identify(smoother, model).log_goodness) / 2)


def assemble(shape: Decomposition, measured: Floats, model: Model, admissible: Mask | None = None) -> Match:
    hypotheses = hypothesise(shape, measured, model, admissible)
    goodness = log_goodness(hypotheses, model)
    view, best = divmod(int(goodness.argmax()), len(hypotheses.branches))
    trunks = hypotheses.trunks
    centre, up = trunks.centre[best], trunks.up[best]
    leftwards = ((as_complex(shape.ribbons.spine[:, 1]) - centre) / up).imag
    parts = _name_parts(hypotheses.branches[best].tolist(), leftwards)

    log_best, posterior = goodness[view, best], hypotheses.person_given_hypothesis[best]
    subparts = {}
    for name, branch in parts.items():
        limb = unsided(name)
        if limb in ("arm", "leg") and (found := _likeliest_subpart(shape, limb, branch, model)):
            # The limb's own likelihood is counted already, so a subpart can only take from it.
            finer = posterior + sum(map(weight, SUBPARTS[limb])) - weight(limb)
            gain = min(found[1], 0) + np.log(finer / posterior)
            if gain > 0:
                subparts[name], log_best, posterior = found[0], log_best + gain, finer

    trunk = TRUNKS[trunk_kinds(hypotheses.branches[best])]
    ends = as_points(centre + np.array([0.5, -0.5]) * (up * trunks.length[best]))
    return Match(shape, VIEWS[view], float(log_best), trunk, ends, parts, subparts)


def _name_parts(branches: list[int], leftwards: Floats) -> dict[str, int]:
    head, lower, *limbs = branches
    parts = {name: branch for name, branch in (("head", head), ("lower", lower)) if branch != MISSING}
    for limb, pair in ("leg", limbs[:2]), ("arm", limbs[2:]):
        found = sorted((each for each in pair if each != MISSING), key=lambda branch: -leftwards[branch])
        sides = SIDES[1:] if len(found) == 1 and leftwards[found[0]] <= 0 else SIDES
        parts |= {f"{side}_{limb}": branch for side, branch in zip(sides, found, strict=False)}
    return parts


def _likeliest_subpart(
    shape: Decomposition, limb: str, branch: int, model: Model
) -> tuple[int, float] | None:
    inner = shape.holds[branch].nonzero()[0][1:]
    if not len(inner):
        return None
    ratios = model.log_ratio(f"subpart.{limb}", measure_subparts(shape, branch, inner))
    return int(inner[ratios.argmax()]), float(ratios.max())
