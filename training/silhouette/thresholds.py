"""Setting the thresholds: the two on the similarity, and those on a predicted part's edges."""

from collections import defaultdict

import numpy as np

from benchmarks.masks import REGIONS, Shape, beside_photograph, erased
from detector.silhouette.alignment import EdgeMap
from detector.silhouette.assembly import Match, identify, unsided
from detector.silhouette.contour import Mask, find_contours
from detector.silhouette.joints import fit_transform, update_joints
from detector.silhouette.model import CONNECTS_TO, Model
from detector.silhouette.prediction import predict_missed_parts
from training.silhouette.gaussians import Tables

_FALSE_ALARMS = 0.03  # The goal is 5% on classes that the threshold has not seen.
_DAMAGED_LOST = 0.1
_CHANCE_PARTS = {"head": 0.02, "upper_arm": 0.01, "thigh": 0.01, "forearm": 0.1, "calf": 0.1}


def _match(mask: Mask, model: Model) -> Match | None:
    contour = next(find_contours(mask), None)
    return contour and identify(contour, model)


def set_similarity_thresholds(others: list[Shape], people: list[Shape], model: Model) -> Tables:
    """Few other shapes reach the upper one, and few people who lack a limb or the head miss the lower."""
    damaged = [erased(person, part) for person, part in zip(people, _cycle(len(people)), strict=True)]
    other, partial = (
        [match.similarity for each in shapes if (match := _match(each.mask, model))]
        for shapes in (others, damaged)
    )
    return {
        "threshold.person": np.float32(np.quantile(other, 1 - _FALSE_ALARMS)),
        "threshold.not_person": np.float32(np.quantile(partial, _DAMAGED_LOST)),
    }


def _cycle(count: int) -> list[str]:
    return np.resize([region for region in REGIONS if region != "torso"], count).tolist()


def set_support_thresholds(things: list[Shape], model: Model) -> Tables:
    """The edge support that a part predicted beside an object seldom gets by chance."""
    supports = defaultdict(list)
    for thing in things:
        mask, edges = beside_photograph(thing)
        if not (match := _match(mask, model)):
            continue
        unexplained, found = EdgeMap(edges, match.shape.contour), {}
        joints, _ = update_joints(match, fit_transform(match, model), model)
        for part in predict_missed_parts(match, joints, model):
            if aligned := unexplained.align(part, match.shape.contour, found.get(part.parent)):
                found[part.name] = aligned
                supports[unsided(part.name)].append(aligned.support)
    return {
        f"threshold.support.{part}": np.float32(np.quantile(supports[part], 1 - _CHANCE_PARTS[part]))
        for part in CONNECTS_TO
    }
