"""Context reasoning, second step: the size and place of the parts that were missed."""

from dataclasses import dataclass

import numpy as np

from detector.silhouette.assembly import SIDES, Match, unsided
from detector.silhouette.contour import Floats, direction, norm
from detector.silhouette.joints import Estimate
from detector.silhouette.model import CONNECTS_TO, ENDS, SUBPARTS, Model


@dataclass(frozen=True)
class Predicted:
    """A missed part, in the contour's coordinates. It points the way that it does in most people."""

    name: str
    parent: str
    joint: Estimate
    axis: Floats
    length: float
    length_spread: float
    width: float


def identified_lengths(match: Match) -> list[tuple[str, float]]:
    lengths = [(unsided(name), float(match.shape.ribbons.length[each])) for name, each in match.parts.items()]
    return [(match.trunk, float(norm(match.trunk_ends[0] - match.trunk_ends[1]))), *lengths]


def predict_length(part: str, match: Match, model: Model) -> tuple[float, float]:
    """The inverse-variance weighted mean of what each identified part's length implies, and its spread."""
    known = identified_lengths(match)
    ratios, variances = np.array([model.tables[f"ratio.{part}.{name}"] for name, _ in known]).T
    lengths = np.array([length for _, length in known])
    weights = 1 / (variances * lengths**2)
    return float(weights @ (ratios * lengths) / weights.sum()), float(weights.sum() ** -0.5)


def predict_missed_parts(match: Match, joints: dict[str, Estimate], model: Model) -> list[Predicted]:
    """Each part that was not identified and that no merged part but the trunk covers, parents first."""
    missed = [] if "head" in match.parts else [("", "head")]
    for limb in ("arm",) if "lower" in match.parts else ("arm", "leg"):
        sides = [side for side in SIDES if f"{side}_{limb}" not in match.parts]
        missed += [(f"{side}_", part) for side in sides for part in SUBPARTS[limb]]

    predicted: dict[str, Predicted] = {}
    for side, part in missed:
        joint, end = (joints[side + name] for name in ENDS[part])
        parent = CONNECTS_TO[part]
        if above := predicted.get(side + parent):
            parent = above.name
            joint = Estimate(above.joint.point + above.length * above.axis, joint.covariance)
        length, spread = predict_length(part, match, model)
        axis, width = direction(end.point - joint.point), length * float(model.tables[f"aspect.{part}"])
        predicted[side + part] = Predicted(side + part, parent, joint, axis, length, spread, width)
    return list(predicted.values())
