"""The pixels and masks of labelled pictures, and toned copies of them."""

import io
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pycocotools import mask as coco_masks

from devtools.datasets import PERSON, Labelled

Rgb = NDArray[np.uint8]
Mask = NDArray[np.bool_]
SKIN = 2


def read_rgb(path: Path) -> Rgb:
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def annotation_mask(picture: Labelled, annotation: dict[str, Any]) -> Mask:
    shape = annotation["segmentation"]
    if isinstance(shape, list) or isinstance(shape["counts"], list):
        shape = coco_masks.frPyObjects(shape, picture.entry["height"], picture.entry["width"])
    return np.asarray(np.atleast_3d(coco_masks.decode(shape)).any(axis=2))


def category_mask(picture: Labelled, category: int = PERSON) -> Mask:
    mask = np.zeros((picture.entry["height"], picture.entry["width"]), bool)
    for annotation in picture.annotations:
        if annotation["category_id"] == category:
            mask |= annotation_mask(picture, annotation)
    return mask


def as_jpeg(rgb: Rgb, quality: int) -> Rgb:
    saved = io.BytesIO()
    Image.fromarray(rgb).save(saved, "JPEG", quality=quality)
    return np.asarray(Image.open(saved))


TONES = {
    "grey": ((0, 0, 0), (128, 128, 128), (255, 255, 255)),
    "sepia": ((20, 10, 0), (155, 120, 85), (255, 245, 220)),
    "cyanotype": ((5, 25, 70), (55, 120, 175), (235, 245, 250)),
    "yellowed": ((50, 45, 35), (150, 138, 105), (235, 220, 165)),
}
"""The colours of black, middle grey and white."""
_SEPIA_MATRIX = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
KINDS = (*TONES, "sepia filter")


def toned_copy(rgb: Rgb, kind: str, rng: np.random.Generator, variety: float = 5) -> Rgb:
    """A monochrome copy with grain, saved as JPEG. `variety` is the spread of its tones, in levels."""
    if kind == "sepia filter":
        toned = cv2.transform(rgb, _SEPIA_MATRIX)
    else:
        stops = TONES[kind] + rng.normal(0, variety, (3, 1)) + rng.normal(0, variety / 2, (3, 3))
        stops = np.array(TONES[kind]) if kind == "grey" else stops
        curve = np.stack([np.interp(range(256), (0, 128, 255), channel) for channel in stops.T], axis=1)
        toned = curve.clip(0, 255).astype(np.uint8).take(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), axis=0)
    marks = rng.standard_normal(rgb.shape, np.float32) * np.float32(rng.uniform(0, 4))
    if kind == "yellowed":
        stains = rng.normal(0, rng.uniform(1, 6), (4, 4, 1)) * (0.1, 0.4, 1.2)
        marks += cv2.resize(stains.astype(np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return as_jpeg((toned + marks).clip(0, 255).astype(np.uint8), int(rng.integers(40, 96)))
