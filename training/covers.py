"""Sets the margins of anonymised copies' covers, on pictures that the face networks have not seen.

    python -m training.covers DATA

Of the margins that stay within the area allowed, it takes those that leave the fewest heads in view.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import product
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
from search.export.covers import MARGINS_FILE, Margins, over_heads, whole_pixels

_MOST_AREA = 0.055
"""Of a picture with people, on average."""
_A_FACE = 5
"""A face in view counts as much as so many heads that show an ear, or are tiny."""
_CHOICES = ((0.1, 0.15, 0.2, 0.25, 0.3, 0.4), (0.05, 0.1), (0.85, 0.9, 0.95, 1.0, 1.1, 1.2))


class Seen(NamedTuple):
    scene: Labelled
    found: Record
    heads: Heads


class Outcome(NamedTuple):
    faces_missed: int
    heads_missed: int
    area: float


def judge(pictures: Sequence[Seen], margins: Margins) -> Outcome:
    faces, heads, areas = 0, 0, []
    for scene, found, searched in pictures:
        bare = np.ones((found.height + 1, found.width + 1), bool)
        covers = whole_pixels(over_heads(searched, found, margins), (found.width, found.height))
        for x, y, width, height in covers.astype(int):
            bare[y : y + height, x : x + width] = False
        areas.append(1 - bare.mean())
        faces += sum(bare[*points.astype(int).T[::-1]].any() for points in labelled_faces(scene))
        for person in scene.people:
            x, y, visibility = np.reshape(person.get("keypoints") or [0] * 15, (-1, 3))[:5].astype(int).T
            heads += (bare[y, x] & (visibility == 2)).any()
    return Outcome(int(faces), int(heads), float(np.mean(areas)))


def choose(pictures: Sequence[Seen]) -> Margins:
    outcomes = {each: judge(pictures, each) for each in (Margins(*row) for row in product(*_CHOICES))}
    allowed = (each for each, outcome in outcomes.items() if outcome.area <= _MOST_AREA)
    best = min(allowed, key=lambda each: _A_FACE * outcomes[each].faces_missed + outcomes[each].heads_missed)
    print(best, outcomes[best], f"of {sum(len(labelled_faces(each.scene)) for each in pictures)} faces")
    return best


def main(data: Path) -> None:
    detector, finder = Detector(), FaceFinder()
    scenes = [
        each for each in datasets.load(data / "scenes-train") if each.people and each.entry["id"] % 5 == 0
    ]
    pictures = [Seen(each, detector.detect(each.path), finder.search(read_rgb(each.path))) for each in scenes]
    MARGINS_FILE.write_text(json.dumps(choose(pictures)._asdict()) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
