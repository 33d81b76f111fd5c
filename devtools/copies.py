"""The workloads: copies of a labelled set as JPEG files of several kinds."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from devtools.datasets import Labelled

_CAMERA_PIXELS = 12_000_000
_GRAIN = 4.0
_QUALITY = 92


@cache
def _grain() -> np.ndarray:
    return np.random.default_rng(0).normal(0, _GRAIN, 3 * (_CAMERA_PIXELS + 100_000)).round().astype(np.int8)


def _camera(image: Image.Image) -> Image.Image:
    zoom = (_CAMERA_PIXELS / (image.width * image.height)) ** 0.5
    large = cv2.resize(np.asarray(image), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    return Image.fromarray(cv2.add(large, _grain()[: large.size].reshape(large.shape), dtype=cv2.CV_8U))


KINDS: Mapping[str, Callable[[Image.Image], Image.Image]] = {
    "web": lambda image: image,
    "camera": _camera,
    "grey": ImageOps.grayscale,
    "sepia": lambda image: ImageOps.colorize(ImageOps.grayscale(image), "#2b1a0c", "#fff3d9", "#a07850"),
}


def make_copies(scenes: Sequence[Labelled], kind: str, folder: Path) -> Path:
    """Fill `folder` with the copies that it lacks. Each keeps its original's stem."""

    def copy(scene: Labelled) -> None:
        path = folder / f"{scene.path.stem}.jpg"
        if not path.exists():
            partial = folder / f".{path.name}"
            KINDS[kind](Image.open(scene.path).convert("RGB")).save(partial, quality=_QUALITY)
            partial.rename(path)

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(copy, scenes))
    return folder
