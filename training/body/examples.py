"""Crops of labelled people: turned, mirrored, cut off, relit, and pasted over each other."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from detector.boxes import Floats
from detector.findings import Box
from detector.networks.body.crops import MASK_STRIDE, Frame, warp
from detector.skeleton import MIRRORED
from devtools.pictures import Rgb
from training.augmenting import degraded, relit, turning
from training.body.people import Subject


class Example(NamedTuple):
    pixels: Rgb
    mark: Floats
    joints: Floats
    joint_weights: Floats
    masks: Floats
    mask_weights: Floats


def example(
    subject: Subject, rng: np.random.Generator | None = None, others: Sequence[Subject] = ()
) -> Example:
    """Without `rng`, the person as they were photographed. `others` have masks, and may be pasted in."""
    turn, joints, weights = np.eye(2), subject.joints, subject.weights
    if rng:
        turn = turning(rng, (0.47, 0.47, 0.06))
        if np.linalg.det(turn) < 0:
            joints, weights = joints[list(MIRRORED)], weights[list(MIRRORED)]
        turn = turn * np.exp(rng.normal(0, 0.06, 2))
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
    pixels, masks = warp(subject.rgb, matrix, frame.size), _planes(subject, matrix, frame.size)
    if rng:
        placed = np.multiply(box, frame.scale) + np.pad(frame.shift, (0, 2))
        for _ in range(rng.choice(3, p=[0.55, 0.33, 0.12])):
            pixels, masks = _crowded(pixels, masks, placed, others[rng.integers(len(others))], rng)
        pixels = degraded(relit(pixels, rng), rng)
    pixels[last_row:] = masks[last_row // MASK_STRIDE :] = 0
    joints = joints @ matrix[:, :2].T + matrix[:, 2]
    joints[((joints < 0) | (joints > (frame.size[0], last_row))).any(axis=1)] = np.nan
    mask_weights = np.array([subject.masks[0] is not None, subject.masks[1]], float)
    return Example(pixels, frame.mark(box), joints, weights, masks.transpose(2, 0, 1), mask_weights)


def _planes(subject: Subject, matrix: Floats, size: tuple[int, int]) -> Floats:
    """Person and skin on the grid of the masks."""
    planes, grid = subject.masks[0], (size[0] // MASK_STRIDE, size[1] // MASK_STRIDE)
    if planes is None:
        return np.zeros((*grid[::-1], 2), np.float32)
    return warp(planes, matrix / MASK_STRIDE, grid) / np.float32(255)


def _crowded(
    pixels: Rgb, masks: Floats, box: Floats, other: Subject, rng: np.random.Generator
) -> tuple[Rgb, Floats]:
    """With `other` pasted beside the person in `box`: in front of them, or behind if they have a mask."""
    turn, size = turning(rng, (0.7, 0.3, 0)), pixels.shape[1::-1]
    extent = other.extent @ turn.T
    sides = np.ptp(extent, axis=0) + 1
    scale = min(4, rng.uniform(0.65, 1.25) * box[2:].max() / sides.max())
    aside = rng.choice([-1, 1]) * rng.uniform(0.2, 0.8) * (box[2] + scale * sides[0]) / 2
    place = box[:2] + box[2:] / 2 + (aside, rng.normal(0.05, 0.2) * box[3])
    matrix = np.column_stack([scale * turn, place - scale * (extent.min(axis=0) + sides / 2)])
    cover, person = _planes(other, matrix, size)[..., 0], masks[..., 0]
    if not person.any():
        left, top, width, height = (box.clip(0) / MASK_STRIDE).astype(int)
        if cover[top : top + height + 1, left : left + width + 1].sum() > 0.2 * width * height:
            return pixels, masks
    elif rng.random() < 0.5 or (cover * person).sum() > 0.4 * person.sum():
        cover = cover * (1 - person)
    else:
        masks = masks * (1 - cover[..., None])
    cover = cv2.resize(cover, size)
    return cv2.blendLinear(warp(other.rgb, matrix, size), pixels, cover, 1 - cover), masks
