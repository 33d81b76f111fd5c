"""Context reasoning, second step: the size and place of the parts that were missed."""

from dataclasses import dataclass

import numpy as np

from detector.boxes import Floats
from detector.silhouette.assembly import Match, unsided
from detector.silhouette.geometry import direction
from detector.silhouette.joints import Estimate, fit_transform, update_joints
from detector.silhouette.model import CONNECTS_TO, ENDS, SUBPARTS, Model
from detector.skeleton import JOINTS, SIDES


@dataclass(frozen=True)
class Predicted:
    """A missed part, in the contour's coordinates. It points as it does in most people, or as its parent."""

    name: str
    parent: str
    joint: Estimate
    axis: Floats
    length: float
    length_spread: float
    width: float


def identified_lengths(match: Match, torso: float) -> list[tuple[str, float]]:
    lengths = [(unsided(name), float(match.shape.ribbons.length[each])) for name, each in match.parts.items()]
    return [("torso", torso), *lengths]


def predict_length(part: str, known: list[tuple[str, float]], model: Model) -> tuple[float, float]:
    """The inverse-variance weighted mean of what each identified part's length implies, and its spread.

    The variances are relative ones: absolute ones would favour whichever part happens to look short.
    """
    ratios, variances = np.array([model.tables[f"ratio.{part}.{name}"] for name, _ in known]).T
    weights = ratios**2 / variances
    length = float(weights @ (ratios * [length for _, length in known]) / weights.sum())
    return length, length / float(np.sqrt(weights.sum()))


def predict_missed_parts(match: Match, model: Model) -> list[Predicted]:
    """Each part that was not identified and that no merged part but the trunk covers, parents first."""
    transform = fit_transform(match, model, seen={})
    estimates, _ = update_joints(match, transform, model, seen={})
    joints = dict(zip(JOINTS, map(Estimate, *estimates), strict=True))
    known = identified_lengths(match, transform.scale)
    missed = [] if "head" in match.parts else [("", "head")]
    for limb in ("arm",) if "lower" in match.parts else ("arm", "leg"):
        sides = [side for side in SIDES if f"{side}_{limb}" not in match.parts]
        missed += [(f"{side}_", part) for side in sides for part in SUBPARTS[limb]]

    predicted: dict[str, Predicted] = {}
    for side, part in missed:
        joint, end = (joints[side + name] for name in ENDS[part])
        parent, axis = CONNECTS_TO[part], direction(end.point - joint.point)
        if above := predicted.get(side + parent):
            parent, axis = above.name, above.axis
            joint = Estimate(above.joint.point + above.length * above.axis, joint.covariance)
        length, spread = predict_length(part, known, model)
        width = length * float(model.tables[f"aspect.{part}"])
        predicted[side + part] = Predicted(side + part, parent, joint, axis, length, spread, width)
    return list(predicted.values())
