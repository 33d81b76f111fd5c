"""Learn the skin filter from dressed-train and scenes-train.

    python -m training.skin DATA

Writes detector/colour/skin.npz. Cross-validation chooses how much more dark-skinned people weigh, and the
threshold.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

from detector.colour.skin import TABLE_SHAPE, WEIGHTS, SkinFilter, colour_cells, pixel_features
from devtools.colours import quarter_recalls
from training.fitting import fit_perceptron
from training.skin_examples import Example, dressed_examples, scene_examples

FOLDS = 3
TILTS = (1.0, 2.0)
"""The darkest person's skin weighs e to this power times the lightest's."""
THRESHOLDS = np.arange(-1, 1.1, 0.25)
LARGEST_GAP = 3
"""In points of recall: inside the benchmark's 5, since a quarter of a test set is few people."""
PIXELS = 120
"""Drawn from each picture for each class."""


def skin_weights(examples: list[Example], tilt: float) -> np.ndarray:
    """What each picture's skin weighs in all, however little of it shows. The weights sum to 1."""
    lightness = np.array([example.lightness for example in examples])
    people = np.sort(lightness[~np.isnan(lightness)])
    ranks = np.where(np.isnan(lightness), 0.5, np.searchsorted(people, lightness) / len(people))
    weights = np.exp(-tilt * ranks) * [example.skin.any() for example in examples]
    return np.asarray(weights / weights.sum())


def colour_table(examples: list[Example], weights: np.ndarray) -> np.ndarray:
    """The log ratio of two smoothed colour histograms: skin, and everything else."""
    cells = [colour_cells(example.planes) for example in examples]
    skin, other = np.zeros((2, np.prod(TABLE_SHAPE)))
    for example, cell, weight in zip(examples, cells, weights, strict=True):
        np.add.at(skin, cell[example.skin], weight / max(1, example.skin.sum()))
        np.add.at(other, cell[example.other][::5], 1.0)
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
        # A missed pixel costs three false ones, and a person counts even if little of their skin shows.
        skin_pixel = share * len(examples) * (3 / example.skin.size + 0.05 / max(1, example.skin.sum()))
        for label, mask, each in (
            (True, example.skin, skin_pixel),
            (False, example.other, 1 / example.skin.size),
        ):
            pool = np.flatnonzero(mask.take(passed))
            drawn = rng.permutation(pool)[:PIXELS]
            rows.append(features[drawn])
            labels.append(np.full(len(drawn), label))
            weights.append(np.full(len(drawn), each * len(pool) / max(1, len(drawn))))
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
    people, scenes = (
        dressed_examples(data, np.random.default_rng(0)),
        scene_examples(data, np.random.default_rng(1)),
    )
    settings = []
    for tilt in TILTS:
        for threshold, (recall, precision, gap) in zip(
            THRESHOLDS, cross_validate(people, scenes, tilt), strict=True
        ):
            print(
                f"tilt {tilt} at {threshold:5}: recall {recall:.1f} precision {precision:.1f} gap {gap:.1f}"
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
