"""Set the scores from which faces count, on the pictures that the face network has not learned from.

python -m training.faces.levels DATA
"""

import argparse
import json
from pathlib import Path

import numpy as np

from detector.boxes import areas, intersections
from detector.faces import FaceFinder
from detector.faces.owners import LEVELS_FILE, Levels, with_room
from devtools import datasets
from devtools.face_figures import holds, labelled_faces
from devtools.pictures import read_rgb
from training.faces.labels import is_held_out

MISSED = 0.035
"""The share of labelled faces that may score under `joined`."""
STRAYS = {"doubtful": 0.15, "alone": 0.03, "sure": 0.002}
"""The share of pictures in which something that is no part of a person may reach each level."""


def main(data: Path) -> None:
    finder, faces, strays = FaceFinder(), [], []
    for scene in filter(is_held_out, datasets.load(data / "scenes-train")):
        people = np.reshape([each["bbox"] for each in scene.people], (-1, 4))
        # In a picture of nobody, objects stand in for a detector's mistakes.
        boxes = [each["bbox"] for each in scene.people or scene.annotations[:2]]
        heads = finder.find(read_rgb(scene.path), boxes)
        roomy = with_room(heads.boxes)
        faces += [heads.scores[holds(roomy, each)].max(initial=0) for each in labelled_faces(scene)]
        is_stray = intersections(heads.boxes, people).max(axis=1, initial=0) < areas(heads.boxes) / 2
        strays.append(heads.scores[is_stray].max(initial=0))
    levels = Levels(
        joined=np.quantile(faces, MISSED),
        **{name: np.quantile(strays, 1 - each) for name, each in STRAYS.items()},
    )
    for name, level in levels._asdict().items():
        print(f"{name} {level:.2f}: {np.mean(np.array(faces) >= level):.1%} of {len(faces)} faces")
    LEVELS_FILE.write_text(
        json.dumps({n: round(float(each), 2) for n, each in levels._asdict().items()}) + "\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
