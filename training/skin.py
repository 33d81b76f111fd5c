"""Learn the skin filter from dressed-train and the peopleless pictures of scenes-train.

    python -m training.skin DATA

Writes detector/colour/skin.npz. Cross-validation chooses how much more dark-skinned people weigh, and the
threshold.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from benchmarks.datasets import load
from benchmarks.pictures import SKIN, Mask, category_mask, read_rgb
from benchmarks.skin import quarter_recalls, skin_lightness
from detector.colour.planes import Planes, working_planes
from detector.colour.skin import TABLE_SHAPE, WEIGHTS, SkinFilter, colour_cells, pixel_features
from detector.pixels import resize_mask
from training.fitting import fit_perceptron

FOLDS = 3
TILTS = (1.0, 2.0, 3.0)
"""The darkest person's skin weighs e to this power times the lightest's."""
THRESHOLDS = np.arange(-1, 1.6, 0.25)
LARGEST_GAP = 1.5
"""In points of recall: well inside the benchmark's 5, since a quarter of a test set is few people."""
PIXELS = 200
"""Drawn from each picture for each class."""


@dataclass(frozen=True)
class Example:
    planes: Planes
    skin: Mask
    known: Mask
    """Where the label can be trusted: passers-by behind the labelled person have unlabelled skin."""
    lightness: float = np.nan


def dressed_examples(data: Path, rng: np.random.Generator) -> list[tuple[Example, Example]]:
    """Each picture, and a closer view of it in other light: the set is all full-length street fashion."""
    examples = []
    for picture in load(data / "dressed-train"):
        rgb, skin, person = read_rgb(picture.path), category_mask(picture, SKIN), category_mask(picture)
        if not skin.any():
            continue
        rows, columns = np.nonzero(skin)
        centre, reach = rng.integers(len(rows)), rng.integers(30, 140)
        top, left = max(0, rows[centre] - reach), max(0, columns[centre] - reach)
        view = np.s_[top : top + 2 * reach, left : left + 2 * reach]
        light = rng.uniform(0.55, 1.15) * rng.normal(1, 0.025, 3)
        relit = cv2.transform(rgb[view], np.diag(light))
        examples.append((_example(rgb, skin, person), _example(relit, skin[view], person[view])))
    return examples


def _example(rgb: np.ndarray, skin: Mask, person: Mask) -> Example:
    planes = working_planes(rgb)
    masks = (resize_mask(mask, planes.luma.shape) for mask in (skin, person))
    return Example(planes, *masks, skin_lightness(rgb, skin))


def peopleless_examples(data: Path) -> list[Example]:
    scenes = (working_planes(read_rgb(p.path)) for p in load(data / "scenes-train") if not p.people)
    return [Example(p, np.zeros(p.luma.shape, bool), np.ones(p.luma.shape, bool)) for p in scenes]


def skin_weights(examples: list[Example], tilt: float) -> np.ndarray:
    """What each picture's skin weighs in all, however little of it shows."""
    lightness = np.array([example.lightness for example in examples])
    people = np.sort(lightness[~np.isnan(lightness)])
    weights = np.exp(-tilt * np.searchsorted(people, lightness) / len(people)) * ~np.isnan(lightness)
    return np.asarray(weights / weights.sum())


def colour_table(examples: list[Example], weights: np.ndarray) -> np.ndarray:
    """The log ratio of two smoothed colour histograms: skin, and everything else."""
    cells = [colour_cells(example.planes) for example in examples]
    skin, other = np.zeros((2, np.prod(TABLE_SHAPE)))
    for example, cell, weight in zip(examples, cells, weights, strict=True):
        np.add.at(skin, cell[example.skin], weight / max(1, example.skin.sum()))
        np.add.at(other, cell[~example.skin][::5], 1.0)
    skin, other = (gaussian_filter(h.reshape(TABLE_SHAPE) / h.sum(), (0.6, 0.7, 0.7)) for h in (skin, other))
    # The table ships as float16; rounding it here makes training see what the product will.
    return np.log((skin + 1e-8) / (other + 1e-6)).clip(-4, 4).astype(np.float16).astype(np.float32)


def fit(examples: list[Example], tilt: float, epochs: int) -> SkinFilter:
    rng = np.random.default_rng(0)
    shares = skin_weights(examples, tilt)
    table = colour_table(examples, shares)
    rows, labels, weights = [], [], []
    for example, share in zip(examples, shares, strict=True):
        passed, features = pixel_features(example.planes, table)
        is_skin = example.skin.take(passed)
        # Skin fills about a twentieth of these pictures, and a missed pixel costs as much as three false ones.
        each = np.where(
            is_skin, 0.15 * share * len(examples) / max(1, example.skin.sum()), 1 / example.skin.size
        )
        each[~example.known.take(passed)] *= 0.5
        for label in (True, False):
            pool = np.flatnonzero(is_skin == label)
            drawn = rng.permutation(pool)[: PIXELS // 2 if label else PIXELS]
            rows.append(features[drawn])
            labels.append(is_skin[drawn])
            weights.append(each[drawn] * len(pool) / max(1, len(drawn)))
    return SkinFilter(table, fit_perceptron(*map(np.concatenate, (rows, labels, weights)), (24, 12), epochs))


def cross_validate(people: list[tuple[Example, Example]], scenes: list[Example], tilt: float) -> np.ndarray:
    """For each threshold: recall, precision, and the lightest quarter's recall less the darkest's."""
    hits, marked = np.zeros((2, len(THRESHOLDS), len(people)))
    for fold in range(FOLDS):
        kept = [view for number, views in enumerate(people) if number % FOLDS != fold for view in views]
        model = fit(kept + [s for number, s in enumerate(scenes) if number % FOLDS != fold], tilt, epochs=8)
        for number in range(fold, len(people), FOLDS):
            held_out = people[number][0]
            masks = model.odds(held_out.planes) > THRESHOLDS[:, None, None]
            hits[:, number], marked[:, number] = masks[:, held_out.skin].sum(axis=1), masks.sum(axis=(1, 2))
    recalls = 100 * hits / [max(1, whole.skin.sum()) for whole, _ in people]
    quarters = np.array([quarter_recalls([whole.lightness for whole, _ in people], row) for row in recalls])
    precision = 100 * hits.sum(axis=1) / marked.sum(axis=1)
    return np.stack([recalls.mean(axis=1), precision, quarters[:, -1] - quarters[:, 0]], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    people, scenes = dressed_examples(data, np.random.default_rng(0)), peopleless_examples(data)
    settings = []
    for tilt in TILTS:
        for threshold, (recall, precision, gap) in zip(
            THRESHOLDS, cross_validate(people, scenes, tilt), strict=True
        ):
            print(
                f"tilt {tilt} threshold {threshold:5}: recall {recall:.1f} precision {precision:.1f} gap {gap:.1f}"
            )
            f2 = 5 * recall * precision / (4 * precision + recall)
            settings.append((-max(abs(gap), LARGEST_GAP), f2, tilt, threshold))
    *_, tilt, threshold = max(settings)
    print(f"chose tilt {tilt} and threshold {threshold}")
    model = fit([view for views in people for view in views] + scenes, tilt, epochs=20)
    np.savez_compressed(
        WEIGHTS, table=model.table.astype(np.float16), **model.perceptron.shifted(threshold).arrays()
    )


if __name__ == "__main__":
    main()
