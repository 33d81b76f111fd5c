"""The accuracy figures, in percent, of records against labelled pictures. docs/figures.md defines them."""

import contextlib
import io
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detector.networks.labels import OBJECTS
from devtools.datasets import PERSON, Labelled

Record = Mapping[str, Any]
Pairs = Sequence[tuple[Labelled, Record]]


def percent(outcomes: Iterable[bool]) -> float:
    return 100 * float(np.mean(list(outcomes)))


def reduction(scene: Labelled, record: Record) -> float:
    """From the record's pixels to the labels': the record may be of an enlarged copy."""
    return scene.entry["width"] / record["width"]


def presence_figures(pairs: Pairs) -> dict[str, float]:
    empty = [record["presence"] for scene, record in pairs if not scene.people]
    return {
        "found": percent(record["presence"] == "person" for scene, record in pairs if scene.noticeable),
        "false alarms": percent(presence == "person" for presence in empty),
        "leak": percent(record["presence"] == "clear" for scene, record in pairs if scene.people),
        "cleared": percent(presence == "clear" for presence in empty),
        "count right": percent(
            is_count_right(s, record["count"] or 0) for s, record in pairs if s.noticeable
        ),
    }


def is_count_right(scene: Labelled, count: int) -> bool:
    most = math.inf if any(person["iscrowd"] for person in scene.people) else len(scene.people)
    return len(scene.noticeable) <= count <= most


def person_ap(pairs: Pairs) -> float:
    boxes = [
        (scene, record, PERSON, found)
        for scene, record in pairs
        for found in record["people"] + record["candidates"]
    ]
    return _box_ap([scene for scene, _ in pairs], boxes, [PERSON])


def object_ap(pairs: Pairs) -> float:
    """Over the COCO pictures, since the others have only their people labelled."""
    pairs = [pair for pair in pairs if "coco_split" in pair[0].entry]
    ids = {name: label for label, name in OBJECTS.items()}
    boxes = [
        (scene, record, ids[found["name"]], found) for scene, record in pairs for found in record["objects"]
    ]
    return _box_ap([scene for scene, _ in pairs], boxes, OBJECTS)


def average_precision(hits: Sequence[bool]) -> float:
    """Of a ranking that holds every relevant picture."""
    ranks = np.flatnonzero(hits) + 1
    return 100 * float(np.mean(np.arange(1, len(ranks) + 1) / ranks))


def _box_ap(
    scenes: Sequence[Labelled],
    boxes: Iterable[tuple[Labelled, Record, int, Record]],
    classes: Collection[int],
) -> float:
    results = [
        {
            "image_id": scene.entry["id"],
            "category_id": label,
            "bbox": [value * reduction(scene, record) for value in found["box"]],
            "score": found["score"],
        }
        for scene, record, label, found in boxes
    ]
    if not results:
        return 0.0
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = {
            "info": {},
            "images": [scene.entry for scene in scenes],
            "annotations": [dict(each) for scene in scenes for each in scene.annotations],
            "categories": [{"id": label} for label in classes],
        }
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * float(evaluation.stats[0])
