"""What DETR makes of the training pictures, kept on disk. Its maps shrink to their principal components."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from detector.boxes import areas
from detector.decoding import decode
from detector.networks.detr.inputs import box_inputs
from detector.networks.detr.predictions import Predictions
from detector.networks.detr.refining import worth_refining
from detector.networks.session import Arrays, Session, run_batched
from devtools.datasets import Labelled

COMPONENTS = {"fine": 192, "coarse": 256}
_CELLS = 130
_OTHER_SIZES = {_CELLS: 0.7, 180: 0.1, 300: 0.14, 450: 0.06}
"""The share of the varied views at each number of cells. The thorough analysis takes the large ones."""


class Projection(NamedTuple):
    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, components: int) -> "Projection":
        """Half whitened: weak components are easier to learn from, and noise is not blown up."""
        mean, spread = rows.mean(axis=0), rows.std(axis=0)
        spread += 0.3 * spread.mean()
        variances, axes = np.linalg.eigh(np.cov((rows - mean) / spread, rowvar=False))
        axes = axes[:, -components:] / variances[-components:] ** 0.25 / spread[:, None]
        return cls(mean, (axes / ((rows - mean) @ axes).std()).astype(np.float32))


class View(NamedTuple):
    """All boxes are in shares of the view."""

    fine: np.ndarray
    coarse: np.ndarray
    boxes: np.ndarray
    classes: np.ndarray
    true_boxes: np.ndarray
    true_classes: np.ndarray


def run_detr(detr: Session, image: Image.Image, cells: int = _CELLS) -> Arrays:
    return run_batched(detr, [box_inputs(image, cells)], 1, dict)[0]


def projections(detr: Session, scenes: Iterable[Labelled], cache: Path) -> dict[str, Projection]:
    path = cache / "projections.npz"
    if not path.exists():
        outputs = [run_detr(detr, decode(scene.path).image) for scene in scenes]
        arrays = {}
        for name, components in COMPONENTS.items():
            rows = np.vstack([each[name].reshape(-1, each[name].shape[2])[::3] for each in outputs])
            arrays[f"{name}.mean"], arrays[f"{name}.axes"] = Projection.fit(rows, components)
        np.savez(path, **arrays)
    with np.load(path) as kept:
        return {name: Projection(kept[f"{name}.mean"], kept[f"{name}.axes"]) for name in COMPONENTS}


def view(detr: Session, shrink: dict[str, Projection], scene: Labelled, number: int, cache: Path) -> View:
    """View 0 is the whole picture. The others are cropped, mirrored, and sometimes grey."""
    path = cache / f"{scene.entry['id']}-{number}.npz"
    if not path.exists():
        image, cells = decode(scene.path).image, _CELLS
        labels = [each for each in scene.annotations if not each["iscrowd"]]
        boxes = np.reshape([each["bbox"] for each in labels], (-1, 4)) / (image.size * 2)
        kept = np.ones(len(boxes), bool)
        if number:
            random = np.random.default_rng([scene.entry["id"], number])
            image, boxes, kept = _varied(image, boxes, random)
            cells = random.choice([*_OTHER_SIZES], p=[*_OTHER_SIZES.values()])
        outputs = run_detr(detr, image, cells)
        seen = Predictions.from_centres(outputs["boxes"], outputs["probabilities"])
        rows, classes = worth_refining(seen), np.array([each["category_id"] for each in labels], int)
        maps = (
            np.float16(np.tensordot(outputs[name] - mean, axes, 1)) for name, (mean, axes) in shrink.items()
        )
        np.savez(
            path, *maps, seen.boxes[rows], seen.probabilities[rows], np.float32(boxes[kept]), classes[kept]
        )
    with np.load(path) as arrays:
        return View(*arrays.values())


def _varied(
    image: Image.Image, boxes: np.ndarray, random: np.random.Generator
) -> tuple[Image.Image, np.ndarray, np.ndarray]:
    """Also says which boxes are still well in view."""
    size = np.rint(random.uniform(0.8, 1, 2) * image.size)
    corner = random.integers(image.size - size + 1)
    starts, ends = (
        ((points * image.size - corner) / size).clip(0, 1)
        for points in (boxes[:, :2], boxes[:, :2] + boxes[:, 2:])
    )
    moved = np.column_stack([1 - ends[:, 0], starts[:, 1], ends - starts])
    kept = areas(moved) * size.prod() > areas(boxes) * np.prod(image.size) / 4
    image = ImageOps.mirror(image.crop((*corner, *(corner + size))))
    return image.convert("L").convert("RGB") if random.random() < 0.15 else image, moved, kept
