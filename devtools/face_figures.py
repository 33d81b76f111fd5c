"""The figures for faces and crowds. docs/figures.md defines them."""

from collections.abc import Sequence

import numpy as np

from detector.boxes import Floats
from devtools.datasets import Labelled
from devtools.figures import Pairs, percent, reduction

LEAST_SPAN = 10
ENLARGEMENT = 1.3


def labelled_faces(scene: Labelled) -> list[Floats]:
    """The visible nose and eyes of each person who shows a nose and an eye, unless their head is tiny."""
    faces = []
    for person in scene.people:
        rows = np.reshape(person.get("keypoints") or [0] * 15, (-1, 3))[:5]
        points, seen = rows[:, :2], rows[:, 2] == 2
        if seen[0] and seen[1:3].any() and np.hypot(*np.ptp(points[seen], axis=0)) >= LEAST_SPAN:
            faces.append(points[:3][seen[:3]])
    return faces


def holds(boxes: Floats | Sequence[Sequence[float]], points: Floats) -> np.ndarray:
    """Which of the boxes, enlarged, hold all of the points."""
    corners, sides = np.reshape(boxes, (-1, 2, 1, 2)).transpose(1, 0, 2, 3)
    return np.asarray((abs(points - corners - sides / 2) <= ENLARGEMENT * sides / 2).all(axis=(1, 2)))


def face_figures(pairs: Pairs) -> dict[str, float]:
    found = [
        holds([face["box"] for face in record["faces"]], points / reduction(scene, record)).any()
        for scene, record in pairs
        for points in labelled_faces(scene)
    ]
    return {
        "faces found": percent(found),
        "false faces": percent(bool(record["faces"]) for scene, record in pairs if not scene.people),
        "face leak": percent(r["face_presence"] == "clear" for scene, r in pairs if labelled_faces(scene)),
    }
