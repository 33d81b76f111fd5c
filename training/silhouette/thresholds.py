"""Setting the thresholds: the two on the similarity, and those on a predicted part's edges."""

import numpy as np

from detector.silhouette.alignment import EdgeMap
from detector.silhouette.assembly import Match, identify, steadied
from detector.silhouette.context import complete
from detector.silhouette.contour import find_contours
from detector.silhouette.geometry import Mask
from detector.silhouette.model import Model
from detector.silhouette.prediction import predict_missed_parts
from detector.silhouette.recognition import decide
from devtools.masks import REGIONS, Shape, beside_photograph, erased
from training.silhouette.gaussians import Tables

_FALSE_ALARMS = 0.03  # The goal is 5% on classes that the threshold has not seen.
_EVEN = 0.5  # Below this, clutter explains a shape better than a person does.
_DAMAGED_LOST = 0.1
_WRONGLY_COMPLETED = 0.005


def _match(mask: Mask, model: Model) -> Match | None:
    contour = next(find_contours(mask), None)
    return contour and steadied(identify(contour, model), model)


def set_similarity_thresholds(others: list[Shape], people: list[Shape], model: Model) -> Tables:
    """Few other shapes reach the upper one, and few people who lack a limb or the head miss the lower."""
    damaged = [erased(person, part) for person, part in zip(people, _cycle(len(people)), strict=True)]
    other, partial = (
        [match.similarity for each in shapes if (match := _match(each.mask, model))]
        for shapes in (others, damaged)
    )
    return {
        "threshold.person": np.float32(max(np.quantile(other, 1 - _FALSE_ALARMS), _EVEN)),
        "threshold.not_person": np.float32(np.quantile(partial, _DAMAGED_LOST)),
    }


def _cycle(count: int) -> list[str]:
    return np.resize([region for region in REGIONS if region != "torso"], count).tolist()


def set_context_thresholds(things: list[Shape], model: Model) -> Tables:
    """From the objects that are left undecided: the edge support that a part predicted beside one gets
    by chance, and the similarity that one seldom reaches with the parts that it does get."""
    undecided = []
    for thing in things:
        if (match := _match(thing.mask, model)) and decide(match.similarity, model) == "undecided":
            mask, edges = beside_photograph(thing)
            undecided.append((_match(mask, model), edges))

    supports = []
    for match, edges in undecided:
        unexplained, found = EdgeMap(edges, match.shape.contour), {}
        for part in predict_missed_parts(match, model):
            if aligned := unexplained.align(part, match.shape.contour, found.get(part.parent)):
                found[part.name] = aligned
                supports.append(aligned.support)
    tables = {"threshold.support": np.float32(np.median(supports))}

    model = Model({**model.tables, **tables})
    reached = [complete(match, edges, model)[0].similarity for match, edges in undecided]
    least = max(np.quantile(reached, 1 - _WRONGLY_COMPLETED), model.threshold("person"))
    return tables | {"threshold.completed": np.float32(least)}
