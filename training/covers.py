"""Sets the margins of anonymised copies' covers, on pictures that the face networks have not seen.

    python -m training.covers DATA

Of the margins that stay within the area allowed, it takes those that leave the fewest heads in view, for the
fewest false covers.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import product, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from detector import Detector
from detector.faces import FaceFinder, Heads
from detector.findings import Record
from devtools import datasets
from devtools.datasets import Labelled
from devtools.face_figures import labelled_faces
from devtools.pictures import read_rgb
from search.export.covers import MARGINS_FILE, Margins, inside, over_heads, rows, whole_pixels

_MOST_AREA = 0.076
"""On average, of a picture with people. A collection has others too."""
_COSTS = (5, 1, 0.03)
"""Of a face in view, of any head that shows a point, if only an ear, and of a cover on nobody."""
_CHOICES = ((0.4, 0.5), (0.1, 0.2), (0.3, 0.4), (0.9, 0.95, 1.0), (0.015, 0.019, 0.023))


class Seen(NamedTuple):
    scene: Labelled
    found: Record
    heads: Heads


class Outcome(NamedTuple):
    faces_missed: int
    heads_missed: int
    false_covers: int
    area: float


def judge(pictures: Sequence[Seen], margins: Margins) -> Outcome:
    faces, heads, false, area = 0, 0, 0, 0.0
    for scene, found, searched in pictures:
        bare = np.ones((found.height + 1, found.width + 1), bool)
        covers = whole_pixels(over_heads(searched, found, margins), (found.width, found.height))
        for x, y, width, height in covers.astype(int):
            bare[y : y + height, x : x + width] = False
        area += 1 - np.count_nonzero(bare) / bare.size
        false += (~inside(covers, rows([each["bbox"] for each in scene.people]), 0.3)).sum()
        faces += sum(bare[*points.astype(int).T[::-1]].any() for points in labelled_faces(scene))
        for person in scene.people:
            x, y, visibility = np.reshape(person.get("keypoints") or [0] * 15, (-1, 3))[:5].astype(int).T
            heads += (bare[y, x] & (visibility == 2)).any()
    return Outcome(int(faces), int(heads), int(false), float(area / len(pictures)))


def choose(pictures: Sequence[Seen]) -> Margins:
    outcomes = {each: judge(pictures, each) for each in starmap(Margins, product(*_CHOICES))}
    allowed = (each for each, outcome in outcomes.items() if outcome.area <= _MOST_AREA)
    best = min(allowed, key=lambda each: np.dot(_COSTS, outcomes[each][:3]))
    print(best, outcomes[best], f"of {sum(len(labelled_faces(each.scene)) for each in pictures)} faces")
    return best


def main(data: Path) -> None:
    detector, finder = Detector(), FaceFinder()
    scenes = [
        each
        for each in datasets.load(data / "scenes-train")
        if each.people and "keypoints" in each.entry["has"] and each.entry["id"] % 5 == 0
    ]
    pictures = [Seen(each, detector.detect(each.path), finder.search(read_rgb(each.path))) for each in scenes]
    MARGINS_FILE.write_text(json.dumps(choose(pictures)._asdict()) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
