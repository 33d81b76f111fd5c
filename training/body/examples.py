"""Crops of labelled people: turned, mirrored, cut off, relit and toned."""

from typing import NamedTuple

import cv2
import numpy as np

from detector.boxes import Floats
from detector.findings import Box
from detector.networks.body.crops import MASK_STRIDE, Frame, warp
from detector.skeleton import MIRRORED
from devtools.pictures import Rgb
from training.body.people import Subject

_LUMA = np.array([0.299, 0.587, 0.114])


class Example(NamedTuple):
    pixels: Rgb
    mark: Floats
    joints: Floats
    joint_weights: Floats
    masks: Floats
    mask_weights: Floats


def example(subject: Subject, rng: np.random.Generator | None = None) -> Example:
    """Without `rng`, the person as they were photographed."""
    turn, joints, weights = np.eye(2), subject.joints, subject.weights
    if rng:
        angle = rng.uniform(-1, 1) * rng.choice([0, 0.6, np.pi], p=[0.52, 0.42, 0.06])
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        if rng.random() < 0.5:
            turn, joints, weights = turn * (-1, 1), joints[list(MIRRORED)], weights[list(MIRRORED)]
    extent = subject.extent @ turn.T
    top, bottom = extent[:, 1].min(), extent[:, 1].max()
    edge = np.inf
    if rng and bottom - top > 90 and rng.random() < (0.3 if subject.has_skin else 0.1):
        edge = top + rng.uniform(0.25, 0.9) * (bottom - top)
        extent = extent[extent[:, 1] < edge]
    start, end = extent.min(axis=0), np.array([extent[:, 0].max(), min(bottom, edge)])
    if rng:  # As loosely as a detector draws it.
        start, end = (start, end) + rng.normal(0, 0.03, (2, 2)) * (end - start)
    box = Box(*start, *(end - start))
    zoom, slip = (rng.normal(1, 0.05), rng.normal(0, 0.015, 2) * box[2:]) if rng else (1, 0)
    frame = Frame.around(Box(*((start + end - (end - start) * zoom) / 2 + slip), *((end - start) * zoom)))

    matrix = np.column_stack([frame.scale * turn, frame.shift])
    last_row = int(min(frame.size[1], edge * frame.scale + frame.shift[1]))
    pixels = warp(subject.rgb, matrix, frame.size)
    pixels = _relit(pixels, rng) if rng else pixels
    pixels[last_row:] = 0
    joints = joints @ matrix[:, :2].T + matrix[:, 2]
    joints[((joints < 0) | (joints > (frame.size[0], last_row))).any(axis=1)] = np.nan

    planes, skin_weight = subject.masks
    size = frame.size[0] // MASK_STRIDE, frame.size[1] // MASK_STRIDE
    masks = np.zeros((*size[::-1], 2)) if planes is None else warp(planes, matrix / MASK_STRIDE, size)
    masks[last_row // MASK_STRIDE :] = 0
    mask_weights = np.array([planes is not None, skin_weight], float)
    return Example(pixels, frame.mark(box), joints, weights, masks.transpose(2, 0, 1) / 255, mask_weights)


def _relit(pixels: Rgb, rng: np.random.Generator) -> Rgb:
    """Black stays black, since it stands for what is outside the picture."""
    saturation, tint = rng.uniform(0.75, 1.2), rng.normal(1, 0.03, 3)
    if rng.random() < 0.12:
        saturation, tint = 0, 1 + rng.choice([0, rng.uniform(0.3, 1.2)]) * np.array([0.18, 0, -0.25])
    mix = (saturation * np.eye(3) + (1 - saturation) * _LUMA) * tint[:, None] * rng.uniform(0.8, 1.15)
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.15))
    return np.asarray(cv2.LUT(cv2.transform(pixels, mix), np.rint(curve).astype(np.uint8)))
