"""Heads and faces, from the sets' own keypoints and boxes and from the teacher's answers."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detector.boxes import Floats
from detector.faces.maps import POINTS
from detector.posture.rules import view
from devtools import datasets
from devtools.datasets import Labelled

_SURE, _LIKELY = 0.45, 0.3
_WIDTH = 0.78
"""Of a face, against its height."""


class Head(NamedTuple):
    """NaN stands for what is not known."""

    centre: Floats
    size: Floats
    is_face: float
    points: Floats = np.full((len(POINTS), 2), np.nan)
    visible: Floats = np.full(len(POINTS), np.nan)
    body: Floats = np.full(4, np.nan)


class Marked(NamedTuple):
    picture: Labelled
    heads: list[Head]
    unknown: list[Floats]
    """Boxes that may hold a head that is not among `heads`."""
    turned_away: list[Floats]
    """The same, but it shows no face."""

    @property
    def is_complete(self) -> bool:
        return "has" in self.picture.entry


def is_held_out(picture: Labelled) -> bool:
    """These pictures set the thresholds. They include those that the body network has not seen."""
    return "has" in picture.entry and picture.entry["id"] % 5 == 0


def marked(folder: Path, work: Path) -> list[Marked]:
    names, kept = datasets.keypoint_names(folder), work / f"{folder.name}.npz"
    answers = dict(np.load(kept)) if kept.exists() else {}
    return [_mark(each, names, list(answers.get(each.path.name, ()))) for each in datasets.load(folder)]


def _mark(picture: Labelled, names: list[str], answers: list[Floats]) -> Marked:
    result, headless = Marked(picture, [], [], []), []
    # In actions-train, a person's category is their action.
    for person in picture.annotations if "stanford40" in picture.entry["origin"] else picture.people:
        head = _coco_head(person) if "nose" in names else _lsp_head(datasets.keypoints(person, names))
        if head is None:
            headless.append(person)
            continue
        gaps = [np.hypot(*(each[:2] + each[2:4] / 2 - head.centre)) / each[3] for each in answers]
        if gaps and min(gaps) < 0.5:
            answer = answers.pop(int(np.argmin(gaps)))
            taught = _taught(answer)
            head = head._replace(centre=taught.centre, size=taught.size)
            if "nose" not in names and answer[4] >= _LIKELY:
                head = taught
            elif head.is_face != 1 and answer[4] >= _SURE:
                head = head._replace(is_face=1)
        result.heads.append(head)
    faced = set()
    for answer in answers:
        head = _taught(answer)
        holders = [each for each in headless if _holds(each["bbox"], head.centre)]
        if answer[4] >= _SURE and (holders or not result.is_complete):
            if len(holders) == 1 and not holders[0]["iscrowd"] and id(holders[0]) not in faced:
                head = head._replace(body=np.array(holders[0]["bbox"], float))
                faced.add(id(holders[0]))
            result.heads.append(head)
        elif answer[4] >= _LIKELY or holders or not result.is_complete:
            result.unknown.append(answer[:4])
    for person in headless:
        if id(person) not in faced:
            x, y, width, height = person["bbox"]
            joints = datasets.keypoints(person, names)
            is_back = view(joints) == "back" or (len(joints) > 3 and not joints.keys() & POINTS[:3])
            boxes = result.turned_away if is_back and "nose" in names else result.unknown
            boxes.append(np.array([x, y, width, height if person["iscrowd"] else min(height, width)]))
    return result


def _holds(box: list[float], point: Floats) -> bool:
    return bool((point >= box[:2]).all() and (point <= np.add(box[:2], box[2:])).all())


def _taught(answer: Floats) -> Head:
    points = np.full((len(POINTS), 2), np.nan)
    if answer[4] >= _SURE:
        points[2::-1] = answer[5:].reshape(3, 2)
    return Head(answer[:2] + answer[2:4] / 2, answer[2:4], 1, points)


def _coco_head(person: dict[str, Any]) -> Head | None:
    rows = np.reshape(person.get("keypoints") or [0] * 51, (-1, 3))
    points, flags = np.where(rows[:5, 2:] > 0, rows[:5, :2], np.nan), rows[:5, 2]
    shoulders = rows[5:7][rows[5:7, 2] > 0, :2]
    if not (flags == 2).any():
        return None
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    centre = (low + high) / 2
    neck = np.hypot(*(shoulders.mean(axis=0) - centre)) if len(shoulders) else 0
    eyes = np.hypot(*(points[1] - points[2]))
    height = np.nanmax([1.3 * np.hypot(*(high - low)), 2.6 * eyes, 0.8 * neck])
    if height < 4:
        return None
    is_face = 1 if flags[0] == 2 and 2 in flags[1:3] else np.nan if flags[:3].any() else 0
    if is_face == 1:
        centre = (centre + points[0]) / 2
    size = height * np.array([_WIDTH, 1])
    return Head(centre, size, is_face, points, (flags == 2).astype(float), np.array(person["bbox"], float))


def _lsp_head(joints: dict[str, tuple[float, float]]) -> Head | None:
    if not joints.keys() >= {"head_top", "neck"}:
        return None
    top, neck = np.array(joints["head_top"]), np.array(joints["neck"])
    height = 0.8 * np.hypot(*(top - neck))
    is_face = 0 if view(joints) == "back" else np.nan
    return Head(0.45 * top + 0.55 * neck, height * np.array([_WIDTH, 1]), is_face) if height >= 4 else None
