"""The figures for joints, outlines and skin. docs/figures.md defines them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from detector.boxes import overlaps
from detector.skeleton import LIMB_JOINTS
from devtools import datasets
from devtools.datasets import Labelled
from devtools.figures import Pairs, Record, percent, reduction
from devtools.pictures import SKIN, annotation_mask, category_mask

PCK_REACH = 0.2
"""Of the distance from left shoulder to right hip."""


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


def outline_iou(pairs: Pairs) -> float:
    """Over everyone who has a mask, however small."""
    best = []
    for scene, record in pairs:
        labelled = [each for each in scene.people if each.get("segmentation") and not each["iscrowd"]]
        scale = reduction(scene, record)
        outlines = [
            annotation_mask(scene, {"segmentation": [np.multiply(ring, scale).tolist() for ring in rings]})
            for rings in (person["outline"] for person in record["people"])
            if rings and labelled
        ]
        for truth in (annotation_mask(scene, each) for each in labelled):
            best.append(
                max(((truth & each).sum() / max(1, (truth | each).sum()) for each in outlines), default=0)
            )
    return 100 * float(np.mean(best))


def skin_error(pairs: Pairs) -> float:
    """A person who is missed counts as having no skin."""
    errors = []
    for scene, record in pairs:
        person = category_mask(scene)
        share = (reported_for(scene.people[0], scene, record) or {}).get("skin_share") or 0
        errors.append(abs(share - (category_mask(scene, SKIN) & person).sum() / person.sum()))
    return 100 * float(np.mean(errors))
