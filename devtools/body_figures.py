"""The figures for joints, outlines and skin. docs/figures.md defines them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from detector.assembly.labels import LIMBS, NAMES, PARTS
from detector.boxes import areas, intersections, overlaps
from detector.findings import Box, Joint
from detector.networks.body.sight import BodySight
from detector.skeleton import JOINTS, LIMB_JOINTS, MIRRORED
from devtools import datasets
from devtools.datasets import Labelled
from devtools.figures import Pairs, Record, percent, reduction
from devtools.pictures import SKIN, annotation_mask, category_mask

PCK_REACH = 0.2
"""Of the distance from left shoulder to right hip."""
OVERLAP = 0.1
"""Two people overlap if their boxes share this much of the smaller one."""
_TWIN = dict(zip(JOINTS, (JOINTS[row] for row in MIRRORED), strict=True))


def reported_for(labelled: dict[str, Any], scene: Labelled, record: Record) -> Record | None:
    """The counted person whose box overlaps the labelled one most."""
    if not record["people"]:
        return None
    boxes = np.array([person["box"] for person in record["people"]]) * reduction(scene, record)
    shared = overlaps(np.array([labelled["bbox"]]), boxes)[0]
    return record["people"][shared.argmax()] if shared.any() else None


def pck(pairs: Pairs, names: Sequence[str]) -> float:
    """Over the labelled limb joints of everyone whose left shoulder and right hip are labelled."""
    hits = []
    for scene, record in pairs:
        for labelled in scene.people:
            truth = datasets.keypoints(labelled, names)
            if truth.keys() >= {"left_shoulder", "right_hip"}:
                reach = PCK_REACH * math.dist(truth["left_shoulder"], truth["right_hip"])
                joints = (reported_for(labelled, scene, record) or {}).get("joints", {})
                found = {name: np.multiply(at[:2], reduction(scene, record)) for name, at in joints.items()}
                hits += [
                    name in found and math.dist(found[name], truth[name]) <= reach
                    for name in LIMB_JOINTS
                    if name in truth
                ]
    return percent(hits)


def _outline_ious(pairs: Pairs) -> Iterator[tuple[Labelled, dict[str, Any], float]]:
    """Each labelled person who has a mask, with the best intersection over union of a reported outline."""
    for scene, record in pairs:
        labelled = [each for each in scene.people if each.get("segmentation") and not each["iscrowd"]]
        scale = reduction(scene, record)
        outlines = [
            annotation_mask(scene, {"segmentation": [np.multiply(ring, scale).tolist() for ring in rings]})
            for rings in (person["outline"] for person in record["people"])
            if rings and labelled
        ]
        for person in labelled:
            truth = annotation_mask(scene, person)
            ious = ((truth & each).sum() / max(1, (truth | each).sum()) for each in outlines)
            yield scene, person, max(ious, default=0)


def outline_iou(pairs: Pairs) -> float:
    """Over everyone who has a mask, however small."""
    return 100 * float(np.mean([iou for _, _, iou in _outline_ious(pairs)]))


def large_outline_ious(pairs: Pairs) -> dict[str, float]:
    """Over those whose box covers 2% of the picture, by whether it overlaps another's by more than 0.2."""
    ious = defaultdict(list)
    for scene, person, iou in _outline_ious(pairs):
        box = np.array([person["bbox"]])
        others = [each["bbox"] for each in scene.people if each is not person and not each["iscrowd"]]
        if areas(box)[0] >= 0.02 * scene.entry["width"] * scene.entry["height"]:
            is_overlapping = (overlaps(box, np.reshape(others, (-1, 4))) > 0.2).any()
            ious["overlapping IoU" if is_overlapping else "apart IoU"].append(iou)
    return {name: 100 * float(np.mean(values)) for name, values in ious.items()}


def skin_error(pairs: Pairs) -> float:
    """A person who is missed counts as having no skin."""
    errors = []
    for scene, record in pairs:
        person = category_mask(scene)
        share = (reported_for(scene.people[0], scene, record) or {}).get("skin_share") or 0
        errors.append(abs(share - (category_mask(scene, SKIN) & person).sum() / person.sum()))
    return 100 * float(np.mean(errors))


def labelled_box(person: dict[str, Any]) -> Box:
    """Where only joints are labelled, the box is their extent, and the body reaches a little beyond."""
    x, y, width, height = person["bbox"]
    flesh = 0 if person.get("segmentation") else 0.04 * math.hypot(width, height)
    return Box(x - flesh, y - flesh, width + 2 * flesh, height + 2 * flesh)


def overlapping(scene: Labelled) -> list[dict[str, Any]]:
    """The people with labelled joints who overlap another such person."""
    people = [person for person in scene.people if person.get("num_keypoints")]
    boxes = np.array([person["bbox"] for person in people]).reshape(-1, 4)
    close = intersections(boxes, boxes) >= OVERLAP * np.minimum.outer(areas(boxes), areas(boxes))
    return [person for person, row in zip(people, close, strict=True) if row.sum() > 1]


def limb_outcome(
    joints: Sequence[str],
    found: Mapping[str, Sequence[float]],
    own: Mapping[str, Sequence[float]],
    others: Sequence[Mapping[str, Sequence[float]]],
    reach: float,
) -> str | None:
    """Of an arm or a leg, by its two far joints. A joint that lies on its own label is never misplaced."""

    def lies_on(name: str, person: Mapping[str, Sequence[float]], label: str) -> bool:
        return name in found and label in person and math.dist(found[name][:2], person[label]) <= reach

    misses = [name for name in joints if not lies_on(name, own, name)]
    if any(lies_on(name, own, _TWIN[name]) and lies_on(_TWIN[name], own, _TWIN[name]) for name in misses):
        return "twice"
    if any(
        lies_on(name, other, label) for name in misses for other in others for label in (name, _TWIN[name])
    ):
        return "wrong person"
    return "other" if found.keys() & set(joints) else None


def overlap_figures(pairs: Pairs, names: Sequence[str]) -> dict[str, float]:
    """Over the overlapping people for whom PCK is defined, and with its reach."""
    outcomes: Counter[str | None] = Counter()
    people = 0
    for scene, record in pairs:
        for person in overlapping(scene):
            own = datasets.keypoints(person, names)
            if own.keys() >= {"left_shoulder", "right_hip"}:
                reach = PCK_REACH * math.dist(own["left_shoulder"], own["right_hip"])
                others = [datasets.keypoints(other, names) for other in scene.people if other is not person]
                found = (reported_for(person, scene, record) or {}).get("joints", {})
                people += 1
                outcomes.update(
                    limb_outcome(PARTS[NAMES[lower]], found, own, others, reach) for _, lower in LIMBS
                )
    return {
        "people": people,
        "limbs": outcomes.total() - outcomes[None],
        "wrong person": outcomes["wrong person"],
        "twice": outcomes["twice"],
        "misplaced": outcomes["wrong person"] + outcomes["twice"],
        "PCK": pck(
            [(replace(scene, annotations=overlapping(scene)), record) for scene, record in pairs], names
        ),
    }


def as_record(
    scene: Labelled, sights: Sequence[BodySight], joints: Iterable[Mapping[str, Joint]]
) -> dict[str, Any]:
    people = [{"box": sight.box, "joints": each} for sight, each in zip(sights, joints, strict=True)]
    return {"width": scene.entry["width"], "people": people}
