"""Labelled masks of people and things, for training and measuring the dressed human model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from detector.boxes import Floats
from detector.silhouette import find_edges
from detector.silhouette.geometry import Indices, Mask, norm
from detector.skeleton import LIMB_JOINTS
from devtools.datasets import NOTICEABLE, PERSON, Labelled, categories, load
from devtools.pictures import annotation_mask, read_rgb

REGIONS = ("head", "torso", "left_arm", "right_arm", "left_leg", "right_leg")
_VISIBLE = 2
_ANIMALS = range(16, 26)


@dataclass(frozen=True)
class Shape:
    """A mask, cropped from its picture at `corner`. Joints are in the crop's pixels."""

    mask: Mask
    picture: Path
    corner: tuple[int, int] = (0, 0)
    kind: str = "person"
    joints: dict[str, Floats] | None = None
    whole: bool = True
    """Unoccluded: all twelve limb joints and some of the head are labelled as visible."""
    hidden: frozenset[str] = frozenset()
    """The joints that are labelled, but as not visible."""


def _shape(picture: Labelled, annotation: dict[str, Any]) -> Shape | None:
    """None unless the annotation has a mask and is noticeable."""
    width, height = picture.entry["width"], picture.entry["height"]
    coded = annotation.get("segmentation")
    if not coded or annotation["iscrowd"] or np.prod(annotation["bbox"][2:]) < NOTICEABLE * width * height:
        return None
    mask = annotation_mask(picture, annotation)
    x, y, w, h = cv2.boundingRect(np.ascontiguousarray(mask, dtype=np.uint8))
    if not w:
        return None
    return Shape(mask[y : y + h, x : x + w].copy(), picture.path, (x, y))


def people(folder: Path) -> Iterator[Shape]:
    """The noticeable people of a scenes set who are `jointed`."""
    for picture in load(folder):
        yield from filter(None, (jointed(picture, person) for person in picture.noticeable))


def jointed(picture: Labelled, person: dict[str, Any]) -> Shape | None:
    """None unless the person has a mask, and labels on the head and all limb joints."""
    points = np.reshape(person.get("keypoints") or np.zeros(51), (17, 3))
    face, limbs = points[:5], points[5:]
    if not (limbs[:, 2].all() and face[:, 2].any() and (shape := _shape(picture, person))):
        return None
    joints = dict(zip(LIMB_JOINTS, limbs[:, :2] - shape.corner, strict=True))
    seen = face[face[:, 2] > 0, :2] - shape.corner
    joints["head"] = (seen.min(axis=0) + seen.max(axis=0)) / 2
    hidden = frozenset(compress(LIMB_JOINTS, limbs[:, 2] != _VISIBLE))
    return replace(shape, joints=joints, whole=not hidden and _VISIBLE in face[:, 2], hidden=hidden)


def dressed(folder: Path) -> Iterator[Shape]:
    """The people of a dressed set, who stand upright and have no joints."""
    for picture in load(folder):
        for person in picture.people:
            if shape := _shape(picture, person):
                yield shape


def things(folder: Path, a_class: int) -> Iterator[Shape]:
    """Up to `a_class` objects of each class, and five times as many of each animal, clear of any person.

    The scenes sets give them boxes only, so GrabCut finds their masks.
    """
    names, taken = categories(folder), Counter[int]()
    for picture in load(folder):
        for thing in picture.annotations:
            kind, box = thing["category_id"], thing["bbox"]
            wanted = a_class * (5 if kind in _ANIMALS else 1)
            if kind == PERSON or thing["iscrowd"] or taken[kind] >= wanted or box[2] * box[3] < 70**2:
                continue
            people = [person["bbox"] for person in picture.people]
            # With the people taken as crowds, this is the share of the thing's box that each covers.
            if people and coco_mask.iou([box], people, [1] * len(people)).sum() > 0.1:
                continue
            if shape := _grab_cut(picture.path, box):
                taken[kind] += 1
                yield replace(shape, kind=names[kind])


def _grab_cut(path: Path, box: list[float]) -> Shape | None:
    x, y, width, height = map(int, box)
    left, top = max(0, x - width // 6), max(0, y - height // 6)
    crop = np.asarray(cv2.imread(str(path)))[top : y + height * 7 // 6, left : x + width * 7 // 6]
    scale = min(1.0, 100 / np.sqrt(crop[..., 0].size))
    small = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = np.zeros(small.shape[:2], dtype=np.uint8)
    inside = [max(1, round(scale * value)) for value in (x - left, y - top, width, height)]
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, inside, np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_RECT)
    mask = cv2.resize(cv2.medianBlur((labels & 1) * np.uint8(255), 3), crop.shape[1::-1]) > 127
    return Shape(mask, path, (left, top)) if mask.sum() > 0.15 * width * height else None


def silhouettes(folder: Path) -> list[Shape]:
    """White shapes on black. A file's name up to its last hyphen is its class."""
    return [
        Shape(
            np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) > 127,
            path,
            kind=path.stem.rsplit("-", 1)[0],
        )
        for path in sorted(folder.glob("*.png"))
    ]


def other_halves(data: Path) -> tuple[list[Shape], list[Shape]]:
    """silhouettes/other by alternate classes: the half that sets thresholds, and the half to report on."""
    shapes = silhouettes(data / "silhouettes" / "other")
    # Counting from the end puts the Weizmann horses in the reported half.
    reported = set(sorted({shape.kind for shape in shapes})[::-2])
    return [s for s in shapes if s.kind not in reported], [s for s in shapes if s.kind in reported]


def middle(joints: dict[str, Floats], joint: str) -> Floats:
    return (joints[f"left_{joint}"] + joints[f"right_{joint}"]) / 2


def regions(joints: dict[str, Floats], points: Floats) -> Indices:
    """For each point, the index in REGIONS of the nearest bone between the labelled joints."""
    neck, pelvis = middle(joints, "shoulder"), middle(joints, "hip")
    bones = [(0, joints["head"], 0.7 * joints["head"] + 0.3 * neck), (1, neck, pelvis)]
    for index, side in enumerate(("left", "right")):
        shoulder, elbow, wrist, hip, knee, ankle = (joints[name] for name in LIMB_JOINTS[index::2])
        bones += [(1, (shoulder + neck) / 2, joints[f"{side}_hip"])]
        bones += [(2 + index, shoulder, elbow), (2 + index, elbow, wrist)]
        bones += [(4 + index, 0.8 * hip + 0.2 * knee, knee), (4 + index, knee, ankle)]
    labels, starts, ends = (np.array(column) for column in zip(*bones, strict=True))
    offsets, axes = points[:, None] - starts, ends - starts
    along = np.clip((offsets * axes).sum(axis=2) / ((axes**2).sum(axis=1) + 1e-9), 0, 1)
    nearest: Indices = labels[norm(offsets - along[..., None] * axes).argmin(axis=1)]
    return nearest


def erased(shape: Shape, region: str) -> Shape:
    """The person without one of REGIONS."""
    assert shape.joints is not None
    rows, columns = np.nonzero(shape.mask)
    mask = shape.mask.copy()
    nearest = regions(shape.joints, np.column_stack([columns, rows]).astype(float))
    mask[rows, columns] = nearest != REGIONS.index(region)
    return replace(shape, mask=mask)


def warped(shape: Shape, degrees: float, scale: float, stretch: float = 1.0, tilt: float = 0.0) -> Shape:
    """The shape seen from above by `tilt` and widened by `stretch`, then turned and rescaled."""
    height, width = shape.mask.shape
    camera = np.array(
        [[stretch, 0, -stretch * width / 2], [0, 1, -height / 2], [0, tilt / height, 1 - tilt / 2]]
    )
    matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, scale), [0, 0, 1]]) @ camera

    def moved(points: Floats) -> Floats:
        return cv2.perspectiveTransform(np.array([points], dtype=float), matrix)[0]

    corners = moved(np.array([[0, 0], [width, 0], [0, height], [width, height]]))
    matrix[:2] += np.outer(2 - corners.min(axis=0), matrix[2])
    size = (np.ptp(corners, axis=0) + 5).astype(int).tolist()
    mask = cv2.warpPerspective(shape.mask * np.uint8(255), matrix, size) > 127
    joints = shape.joints and {name: moved(point[None])[0] for name, point in shape.joints.items()}
    return replace(shape, mask=mask, joints=joints)


def side_by_side(row: Sequence[Shape], rng: np.random.Generator) -> Mask:
    """A layer for each person. They stand on one ground, 85 to 100% of the frame's height, and each is
    pushed against the one before until they touch, and then by another 1 to 5% of that height."""
    height = 240
    masks = []
    for person in row:
        tall = round(height * rng.uniform(0.85, 1))
        wide = max(1, person.mask.shape[1] * tall // len(person.mask))
        masks.append(cv2.resize(person.mask * np.uint8(255), (wide, tall)) > 127)
    layers = np.zeros((len(row), height, sum(mask.shape[1] for mask in masks)), dtype=bool)
    for layer, mask in zip(layers, masks, strict=True):
        before = layers.any(axis=0)[-len(mask) :]
        ends = before.shape[1] - before[:, ::-1].argmax(axis=1)
        touching = (ends - mask.argmax(axis=1))[before.any(axis=1) & mask.any(axis=1)].max(initial=0)
        start = max(0, touching - round(height * rng.uniform(0.01, 0.05)))
        layer[-len(mask) :, start : start + mask.shape[1]] = mask
    return layers


def beside_photograph(shape: Shape) -> tuple[Mask, Mask]:
    """The mask in its photograph's frame, and the photograph's edges."""
    edges = find_edges(read_rgb(shape.picture))
    mask = np.zeros_like(edges)
    (x, y), (height, width) = shape.corner, shape.mask.shape
    mask[y : y + height, x : x + width] = shape.mask
    return mask, edges
