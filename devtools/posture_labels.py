"""The people of the labelled sets, and the model-labelled words for some of them."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from detector.findings import Box, Point
from devtools import datasets
from devtools.datasets import Labelled

LABELS = {
    "train": Path(__file__).parents[1] / "training/posture/labels.csv",
    "test": Path(__file__).with_suffix(".csv"),
}
POSE_GOALS, CLOSE_UP_GOALS = (90, 75), (85, 70)
"""Precision and recall."""
PRECISION_GOAL = 85
"""Of each shot and view."""
SEATED_UNSEEN = "seated-legs-unseen"
"""Only the furniture shows that this person sits. It is no pose word, since those need the legs in view."""


@dataclass(frozen=True)
class Sitter:
    """One labelled person."""

    picture: Labelled
    annotation: dict[str, Any]
    joints: dict[str, Point]
    action: str | None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.picture.path.parents[1].name, self.picture.path.name, self.annotation["id"]

    @property
    def picture_size(self) -> tuple[int, int]:
        return self.picture.entry["width"], self.picture.entry["height"]

    @property
    def box(self) -> Box:
        box = np.array(self.annotation["bbox"], float)
        start, end = box[:2], box[:2] + box[2:]
        if self.key[0].startswith("poses"):  # These boxes end at the joints, short of hands and feet.
            flesh = 0.05 * box[2:].max()
            start, end = (start - flesh).clip(0, self.picture_size), (end + flesh).clip(0, self.picture_size)
        return Box(*start.tolist(), *(end - start).tolist())

    @property
    def is_noticeable(self) -> bool:
        return self.action is not None or self.annotation in self.picture.noticeable


def sitters(folder: Path) -> list[Sitter]:
    names = datasets.keypoint_names(folder)
    actions = datasets.categories(folder) if folder.name == "actions" else {}
    return [
        Sitter(picture, person, datasets.keypoints(person, names), actions.get(person["category_id"]))
        for picture in datasets.load(folder)
        for person in (picture.annotations if actions else picture.people)
        if not person["iscrowd"]
    ]


def labelled(data: Path, labels: Path) -> list[tuple[Sitter, set[str]]]:
    """The people that a file of labels names, each with their words."""
    with labels.open(newline="") as file:
        rows = list(csv.DictReader(file))
    known = {each.key: each for name in {row["set"] for row in rows} for each in sitters(data / name)}
    return [
        (known[row["set"], row["file"], int(row["annotation"])], set(row["words"].split())) for row in rows
    ]
