"""The pictures from which the skin filter learns, at its working size."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from detector.colour.monochrome import is_monochrome
from detector.colour.planes import Planes, working_planes
from detector.pixels import resize_mask
from devtools.colours import skin_lightness
from devtools.datasets import Labelled, load
from devtools.pictures import SKIN, Mask, Rgb, category_mask, read_rgb

_LEAST_EYE_DISTANCE = 12


@dataclass(frozen=True)
class Example:
    """A pixel in neither mask is unlabelled. `lightness` is the person's, as photographed."""

    planes: Planes
    skin: Mask
    other: Mask
    lightness: float = np.nan


def dressed_examples(data: Path, rng: np.random.Generator) -> list[tuple[Example, Example]]:
    """Each picture, and a closer view of it in other light: the set is all full-length street fashion."""
    examples = []
    for picture in load(data / "dressed-train"):
        rgb, skin = read_rgb(picture.path), category_mask(picture, SKIN)
        if skin.any():
            lightness = skin_lightness(rgb, skin)
            view = _around(rng.choice(np.argwhere(skin)), 15 * 6 ** rng.random())
            relit = cv2.transform(rgb[view], np.diag(rng.uniform(0.7, 1.25) * rng.normal(1, 0.025, 3)))
            closer = _example(relit, skin[view], ~skin[view], lightness)
            examples.append((_example(rgb, skin, ~skin, lightness), closer))
    return examples


def scene_examples(data: Path, rng: np.random.Generator) -> list[Example]:
    """Peopleless scenes, and faces: the only close and indoor skin that the sets have labels for."""
    examples = []
    for picture in load(data / "scenes-train"):
        if picture.people:
            examples += _face_example(picture, rng)
        else:
            rgb = read_rgb(picture.path)
            examples.append(_example(rgb, np.zeros(rgb.shape[:2], bool), np.ones(rgb.shape[:2], bool)))
    return [example for example in examples if not is_monochrome(example.planes)]


def _face_example(picture: Labelled, rng: np.random.Generator) -> list[Example]:
    """The largest face's nose and cheeks are skin; what lies outside every person's box is not."""
    faces = [np.reshape(p["keypoints"][:9], (3, 3)) for p in picture.people if "keypoints" in p]
    sized = [(np.hypot(*(face[1] - face[2])[:2]), face[0, :2]) for face in faces if (face[:, 2] == 2).all()]
    eyes, nose = max(sized, key=lambda each: each[0], default=(0, None))
    if eyes < _LEAST_EYE_DISTANCE:
        return []
    rgb = read_rgb(picture.path)
    rows, columns = np.indices(rgb.shape[:2])
    skin = np.hypot((columns - nose[0]) / 0.7, (rows - nose[1]) / 0.35) < eyes
    other = np.ones_like(skin)
    for x, y, width, height in (np.rint(person["bbox"]).astype(int) for person in picture.people):
        other[y : y + height, x : x + width] = False
    views = [np.s_[:, :], _around(nose[::-1], eyes * rng.uniform(1.5, 4))]
    return [_example(rgb[view], skin[view], other[view]) for view in views]


def _around(centre: np.ndarray, reach: float) -> tuple[slice, ...]:
    return tuple(slice(max(0, int(middle - reach)), int(middle + reach)) for middle in centre)


def _example(rgb: Rgb, skin: Mask, other: Mask, lightness: float = np.nan) -> Example:
    planes = working_planes(rgb)
    return Example(planes, *(resize_mask(mask, planes.luma.shape) for mask in (skin, other)), lightness)
