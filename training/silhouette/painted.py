"""Bodies painted around the joints of a poses set, whose athletes take postures that the masks lack."""

from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np

from detector.silhouette.geometry import direction, norm
from detector.skeleton import JOINTS, LIMB_JOINTS, SIDES
from devtools import datasets
from devtools.masks import Shape, middle
from training.silhouette.clutter import limb, shaken

_HEIGHT = 220  # Pixels. The sizes below are shares of it.
_SIDE = 340
_CURLED = 0.62  # From the neck to the ankles.
_BONES = {("shoulder", "hip"): 0.3, ("hip", "knee"): 0.24, ("knee", "ankle"): 0.24}
_RADII = {"shoulder": 0.036, "elbow": 0.027, "wrist": 0.018, "hip": 0.056, "knee": 0.037, "ankle": 0.022}


def painted_people(folder: Path, count: int, rng: np.random.Generator) -> Iterator[Shape]:
    """Up to `count` of those who have all their joints labelled, each in a random build and dress.

    Someone curled up is left out: such a blob would teach the model that any blob is a person.
    """
    names = datasets.keypoint_names(folder)
    labelled = [
        datasets.keypoints(each, names) for picture in datasets.load(folder) for each in picture.people
    ]
    whole = [joints for joints in labelled if joints.keys() >= set(JOINTS)]
    placed = (
        _placed({name: np.array(at, float) for name, at in whole[i].items()})
        for i in rng.permutation(len(whole))
    )
    stretched = (each for each in placed if norm(each["neck"] - middle(each, "ankle")) > _CURLED * _HEIGHT)
    for joints in islice(stretched, count):
        mask = shaken(_paint(joints, rng), rng, rng.uniform(0, 25)) > 0
        head = (joints["neck"] + joints["head_top"]) / 2
        yield Shape(mask, Path(), joints={"head": head} | {name: joints[name] for name in LIMB_JOINTS})


def _placed(joints: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """In the middle of the canvas. Foreshortening only shortens bones, so the longer ones tell the size."""
    heights = [
        norm(joints[f"{side}_{near}"] - joints[f"{side}_{far}"]) / share
        for (near, far), share in _BONES.items()
        for side in SIDES
    ]
    points = np.array(list(joints.values()))
    centre, scale = (points.min(axis=0) + points.max(axis=0)) / 2, _HEIGHT / np.quantile(heights, 0.7)
    return {name: (point - centre) * scale + _SIDE / 2 for name, point in joints.items()}


def _paint(joints: dict[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    canvas = np.zeros((_SIDE, _SIDE), np.uint8)
    build = _HEIGHT * rng.uniform(0.9, 1.45)
    radii = {joint: build * radius * rng.uniform(0.9, 1.25) for joint, radius in _RADII.items()}

    def bar(start: np.ndarray, end: np.ndarray, *ends: float) -> None:
        limb(canvas, start, np.arctan2(*(end - start)[::-1]), norm(end - start), ends)

    chest, pelvis, neck = middle(joints, "shoulder"), middle(joints, "hip"), joints["neck"]
    up, skull = direction(joints["head_top"] - neck), _HEIGHT * rng.uniform(0.05, 0.085)
    crown = neck + up * max(norm(joints["head_top"] - neck) - skull, 1.2 * skull)
    bar(crown, crown - up * skull * 0.55, skull, skull * 0.85)
    bar(crown, chest, *[skull * rng.uniform(0.5, 0.8)] * 2)
    bar(0.85 * chest + 0.15 * pelvis, pelvis, *build * rng.uniform(0.06, 0.078, 2))
    corners = [joints[name] for name in ("left_shoulder", "right_shoulder", "left_hip", "right_hip")]
    cv2.fillConvexPoly(canvas, cv2.convexHull(np.array([neck, *corners], np.int32)), (1,))

    toes = rng.choice([-1, 1])
    for side in SIDES:
        for chain in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")):
            for near, far in pairwise(chain):
                start, end = joints[f"{side}_{near}"], joints[f"{side}_{far}"]
                bar(start, end, radii[near], radii[far])
            angle = np.arctan2(*(end - start)[::-1]) + (toes * rng.uniform(0.3, 1.4) if far == "ankle" else 0)
            size = build * rng.uniform(0.018, 0.028)
            limb(
                canvas,
                end,
                angle + rng.normal(0, 0.3),
                _HEIGHT * rng.uniform(0.03, 0.085),
                (radii[far], size),
            )
    if rng.random() < 0.15:
        hem = rng.uniform(0.4, 1)
        skirt = [joints[f"{side}_hip"] * (1 - hem) + joints[f"{side}_knee"] * hem for side in SIDES]
        bar(*skirt, *[radii["hip"]] * 2)
        cv2.fillConvexPoly(canvas, np.array([pelvis, *skirt], np.int32), (1,))
    # Cloth rounds the corners where parts meet.
    return (cv2.GaussianBlur(canvas * np.uint8(255), (0, 0), rng.uniform(0.8, 2.5)) > 120).astype(np.uint8)
