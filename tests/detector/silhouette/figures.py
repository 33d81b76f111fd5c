"""Shapes for the tests, drawn on a 400 by 400 canvas."""

from itertools import pairwise

import cv2
import numpy as np

JOINTS = {
    "neck": (200, 78),
    "left_shoulder": (228, 98),
    "left_elbow": (262, 142),
    "left_wrist": (278, 196),
    "right_shoulder": (172, 98),
    "right_elbow": (140, 144),
    "right_wrist": (112, 190),
    "left_hip": (216, 205),
    "left_knee": (232, 285),
    "left_ankle": (238, 362),
    "right_hip": (184, 205),
    "right_knee": (170, 285),
    "right_ankle": (160, 362),
}
ASTRIDE = {
    "left_knee": (270, 266),
    "left_ankle": (310, 335),
    "right_knee": (130, 266),
    "right_ankle": (90, 335),
}


def _limb(canvas, points, radii):
    for (a, b), (near, far) in zip(pairwise(points), pairwise(radii), strict=True):
        ends = [cv2.ellipse2Poly(at, (r, r), 0, 0, 360, 20) for at, r in ((a, near), (b, far))]
        cv2.fillConvexPoly(canvas, cv2.convexHull(np.vstack(ends)), 1)


def person(*, without=(), gown=False, joints=None):
    at = JOINTS | (joints or {})
    canvas = np.zeros((400, 400), np.uint8)
    torso = [
        (200, 80),
        (234, 92),
        (231, 130),
        (226, 170),
        (233, 215),
        (167, 215),
        (174, 170),
        (169, 130),
        (166, 92),
    ]
    cv2.fillPoly(canvas, [np.array(torso)], 1)
    if "head" not in without:
        cv2.ellipse(canvas, (200, 48), (20, 26), 0, 0, 360, 1, -1)
        _limb(canvas, [(200, 60), (200, 85)], [12, 12])
    for side, outwards in (("left", 14), ("right", -14)):
        if f"{side}_arm" not in without:
            _limb(canvas, [at[f"{side}_{joint}"] for joint in ("shoulder", "elbow", "wrist")], [13, 10, 7])
            cv2.circle(canvas, at[f"{side}_wrist"], 9, 1, -1)
        if f"{side}_leg" not in without and not gown:
            x, y = at[f"{side}_ankle"]
            _limb(
                canvas,
                [at[f"{side}_hip"], at[f"{side}_knee"], (x, y), (x + outwards, y + 12)],
                [19, 14, 9, 7],
            )
    if gown:
        cv2.fillPoly(
            canvas, [np.array([(172, 205), (228, 205), (226, 290), (218, 372), (182, 372), (174, 290)])], 1
        )
    return canvas > 0


def astride(*, head=True):
    """Without the head, this figure lies between the two thresholds."""
    mask = person(joints=ASTRIDE)
    mask[:86] &= head
    return mask


def horse():
    canvas = np.zeros((400, 400), np.uint8)
    _limb(canvas, [(120, 190), (260, 190), (320, 105), (360, 140)], [42, 44, 18, 10])
    _limb(canvas, [(90, 170), (50, 200), (45, 270)], [8, 10, 4])
    for x, swing in ((105, -20), (130, 15), (250, -12), (272, 25)):
        _limb(canvas, [(x, 200), (x + swing, 275), (x + swing, 345)], [22, 9, 7])
    return canvas > 0


def star():
    canvas = np.zeros((400, 400), np.uint8)
    for angle in np.arange(5) * 2 * np.pi / 5:
        _limb(canvas, [(200, 200), (int(200 + 170 * np.sin(angle)), int(200 - 170 * np.cos(angle)))], [50, 5])
    return canvas > 0


def bottle():
    canvas = np.zeros((400, 400), np.uint8)
    _limb(canvas, [(200, 40), (200, 120), (200, 190)], [15, 17, 48])
    canvas[190:380, 152:249] = 1
    return canvas > 0


def row(count, step=168):
    """People whose hands touch."""
    joined = np.zeros((400, 400 + step * (count - 1)), bool)
    for number in range(count):
        joined[:, number * step : number * step + 400] |= person()
    return joined


def turned(mask, degrees, scale=1.0):
    side = int(600 * scale)
    matrix = cv2.getRotationMatrix2D((200, 200), degrees, scale)
    matrix[:, 2] += side / 2 - 200
    return cv2.warpAffine(mask * np.uint8(255), matrix, (side, side)) > 127


def painted(mask, figure=(0, 0, 0), ground=(255, 255, 255)):
    return np.where(mask[..., None], figure, ground).astype(np.uint8)
