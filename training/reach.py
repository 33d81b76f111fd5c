"""Fits where results by pose and by shape end, on labelled joints and outlines.

    python -m training.reach DATA

Writes search/content/reach.json. No network runs, so only a change in the distances calls for a new fit.
"""

import argparse
import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

import numpy as np

from detector.silhouette.vector import shape_vectors
from devtools import datasets
from search.arrays import Vector
from search.content import poses, shapes

ALIKE_PERCENT = 2
"""Of all pairs of people, so many count as alike."""

_PEOPLE = 900
_EXAMPLES = 100


def reach(rows: Iterable[Vector]) -> float:
    """Each row has the distances from the person of its number."""
    others = [np.delete(row, own) for own, row in enumerate(rows)]
    return round(float(np.percentile(others, ALIKE_PERCENT, method="lower")), 3)


def pose_reach(folder: Path) -> float:
    names = datasets.keypoint_names(folder)
    labelled = [datasets.keypoints(scene.people[0], names) for scene in datasets.load(folder)]
    people = [{name: (*at, 1) for name, at in each.items()} for each in labelled if len(each) == len(names)]
    packed = poses.pack(people[:_PEOPLE])
    return reach(poses.distances(packed, each, mirror=True) for each in people[:_EXAMPLES])


def shape_reach(folder: Path) -> float:
    labelled = [person.get("segmentation") for scene in datasets.load(folder) for person in scene.noticeable]
    outlines = [each for each in labelled if each and isinstance(each, list)][:_PEOPLE]
    packed = shapes.pack(outlines)
    return reach(shapes.distances(packed, each, mirror=True) for each in shape_vectors(outlines[:_EXAMPLES]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    fitted = {"pose": pose_reach(data / "poses-train"), "shape": shape_reach(data / "scenes-train")}
    print(fitted)
    Path(str(files("search.content") / "reach.json")).write_text(json.dumps(fitted, indent=2) + "\n")
