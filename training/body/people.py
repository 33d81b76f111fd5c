"""The labelled people that the body network learns from, in one form whichever set they come from."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from detector.bodies import LEAST_HEIGHT
from detector.boxes import Floats
from detector.colour import read_colour
from detector.pixels import resize_mask
from detector.skeleton import BONES, JOINTS
from devtools import datasets
from devtools.datasets import Labelled
from devtools.pictures import SKIN, Mask, Rgb, annotation_mask, category_mask
from training.augmenting import pixels_of

_GUESSED = 0.3
"""The weight of a label that is worked out from others."""
_FILTERED = 0.1
"""The weight of the colour filter's skin, which keeps the network sane on bodies unlike street fashion."""
_FACE = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
_BONES = np.array([[JOINTS.index(joint) for joint in bone] for bone in BONES])


def is_held_out(picture: Labelled) -> bool:
    """These pictures of the training sets are kept to score checkpoints and to set what comes after them."""
    source = picture.entry["origin"].partition("/")[0]
    return source != "lspet" and picture.entry["id"] % (5 if source == "lsp" else 10) == 0


@cache
def _filtered_skin(path: Path) -> Mask | None:
    skin = read_colour(pixels_of(path)).skin_mask
    return None if skin is None else resize_mask(skin, pixels_of(path).shape)


@dataclass(frozen=True)
class Subject:
    """A joint of NaN with a weight is known not to be in view; one without a weight is unlabelled."""

    picture: Labelled
    annotation: dict[str, Any]
    joints: Floats
    weights: Floats
    has_skin: bool

    @property
    def rgb(self) -> Rgb:
        return pixels_of(self.picture.path)

    @cached_property
    def masks(self) -> tuple[Rgb | None, float]:
        """Person and skin as two planes, and the weight of the second."""
        if not self.annotation.get("segmentation"):
            return None, 0
        person = annotation_mask(self.picture, self.annotation)
        skin = category_mask(self.picture, SKIN) if self.has_skin else _filtered_skin(self.picture.path)
        weight = 1 if self.has_skin else 0 if skin is None else _FILTERED
        return np.dstack([person, person & (False if skin is None else skin)]) * np.uint8(255), weight

    @cached_property
    def extent(self) -> Floats:
        """Points whose bounding box is the person's, however the picture is turned or cut."""
        if (masks := self.masks[0]) is not None:
            plane = np.ascontiguousarray(masks[..., 0])
            contours, _ = cv2.findContours(plane, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            return np.concatenate(contours)[::2, 0] + 0.5
        near, far = self.joints[_BONES].transpose(1, 0, 2)
        ends = np.isin(_BONES[:, 1], [row for row, n in enumerate(JOINTS) if n.endswith(("wrist", "ankle"))])
        tips = far[ends] + 0.2 * (far - near)[ends]
        points = np.vstack([self.joints, (near + far) / 2, tips])
        points = points[~np.isnan(points[:, 0])]
        if "has" in self.picture.entry:  # Its box is the person's, and each side touches them somewhere.
            left, top, width, height = self.annotation["bbox"]
            touching = points[[*points.argmin(axis=0), *points.argmax(axis=0)]]
            touching[range(4), [0, 1, 0, 1]] = left, top, left + width, top + height
            return np.vstack([points.clip((left, top), (left + width, top + height)), touching])
        flesh = 0.035 * np.hypot(*np.ptp(points, axis=0)) * np.array([(1, 0), (-1, 0), (0, 0.7), (0, -0.7)])
        return (points[:, None] + flesh).reshape(-1, 2)


def subjects(folder: Path) -> list[Subject]:
    names = datasets.keypoint_names(folder)
    has_skin = datasets.categories(folder).get(SKIN) == "skin"
    everyone = (
        Subject(picture, person, *_joints(datasets.keypoints(person, names), names), has_skin)
        for picture in datasets.load(folder)
        for person in picture.people
        if not person["iscrowd"]
    )
    return list(filter(_is_usable, everyone))


def _is_usable(subject: Subject) -> bool:
    person = subject.annotation
    if person.get("segmentation"):
        return person["bbox"][3] >= LEAST_HEIGHT and person["area"] > 100
    return np.isfinite(subject.joints[:, 0]).sum() >= (4 if "area_is_box" in person else 8)


def _joints(labelled: dict[str, Any], names: list[str]) -> tuple[Floats, Floats]:
    # COCO's labellers left a joint out because it is not in view; LSP's left some out for no reason.
    weights = dict.fromkeys(names if labelled and "nose" in names else labelled, 1.0)
    face = np.array([labelled[name] for name in _FACE if name in labelled])
    if len(face) and labelled.keys() >= {"left_shoulder", "right_shoulder"}:
        shoulders = np.add(labelled["left_shoulder"], labelled["right_shoulder"]) / 2
        up = (face.min(axis=0) + face.max(axis=0)) / 2 - shoulders
        labelled = labelled | {"neck": shoulders + 0.35 * up, "head_top": shoulders + 1.6 * up}
        weights |= {"neck": _GUESSED, "head_top": _GUESSED}
    joints = np.array([labelled.get(name, (np.nan, np.nan)) for name in JOINTS])
    return joints, np.array([weights.get(name, 0) for name in JOINTS])
