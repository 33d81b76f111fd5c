"""Reading the labelled sets that benchmarks and training scripts take as their data folder."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PERSON = 1
FOLDS = 4
NOTICEABLE = 0.005
"""The share of a picture that a person's box must cover to be noticeable."""


@dataclass(frozen=True)
class Labelled:
    """A picture with its COCO-format entry and annotations."""

    path: Path
    entry: dict[str, Any]
    annotations: list[dict[str, Any]]

    @property
    def fold(self) -> int:
        """For cross-validation. A picture's copies share it."""
        return self.entry["id"] % FOLDS

    @property
    def people(self) -> list[dict[str, Any]]:
        return [each for each in self.annotations if each["category_id"] == PERSON]

    @property
    def noticeable(self) -> list[dict[str, Any]]:
        least = NOTICEABLE * self.entry["width"] * self.entry["height"]
        return [p for p in self.people if not p["iscrowd"] and p["bbox"][2] * p["bbox"][3] >= least]


def load(folder: Path) -> list[Labelled]:
    """The pictures of one set, such as `data/scenes-test`."""
    labels = _labels(folder)
    by_picture = defaultdict(list)
    for annotation in labels["annotations"]:
        by_picture[annotation["image_id"]].append(annotation)
    return [Labelled(folder / "images" / e["file_name"], e, by_picture[e["id"]]) for e in labels["images"]]


def categories(folder: Path) -> dict[int, str]:
    return {category["id"]: category["name"] for category in _labels(folder)["categories"]}


def keypoint_names(folder: Path) -> list[str]:
    return next(each.get("keypoints", []) for each in _labels(folder)["categories"] if each["id"] == PERSON)


def keypoints(person: dict[str, Any], names: Sequence[str]) -> dict[str, tuple[float, float]]:
    """The labelled ones, whether visible or hidden."""
    values = person.get("keypoints") or [0, 0, 0] * len(names)
    rows = zip(names, values[::3], values[1::3], values[2::3], strict=True)
    return {name: (x, y) for name, x, y, flag in rows if flag}


def _labels(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "annotations.json").read_bytes())
