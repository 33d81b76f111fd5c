"""Learn which way up a picture is, by ridge regression on the picture tower's features.

    python -m training.turning DATA

Writes detector/networks/data/turning.npz. Cross-validation sets how sure a turn must be.
"""

import argparse
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import Ridge

from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.perceptron import Perceptron
from detector.turning import WEIGHTS, likeliest_turn, quarter_means
from devtools import datasets

SETS = {"scenes-train": 1300, "poses-train": 800, "actions-train": 440, "empty-train": 90}
FOLDS = 5
WRONGLY_TURNED = 0.002
Features = Callable[[int, int], np.ndarray]
"""Of the picture in a row, once it needs so many clockwise quarter turns."""


def fit(features: Features, examples: list[tuple[int, int]]) -> Perceptron:
    rows = np.array([features(*each) for each in examples])
    spread, wanted = rows.std(axis=0), np.eye(4, dtype=np.float32)[[turns for _, turns in examples]]
    model = Ridge(0.3 * rows.shape[1]).fit(rows / spread, wanted)
    return Perceptron((np.vstack([(model.coef_ / spread).T, model.intercept_]),))


def learn(features: Features, examples: list[tuple[int, int]]) -> Perceptron:
    models = [fit(features, [each for each in examples if each[0] % FOLDS != fold]) for fold in range(FOLDS)]

    def judged(row: int, needed: int) -> tuple[int, float]:
        model = models[row % FOLDS]
        return likeliest_turn(lambda turns: model.outputs(features(row, (needed - turns) % 4)))

    needed = np.array(examples)[:, 1]
    turns, leads = np.transpose([judged(*each) for each in examples])
    sure = np.quantile(leads[needed == 0], 1 - WRONGLY_TURNED)
    print(
        f"from a lead of {sure:.2f}: {((turns == needed) & (leads > sure))[needed > 0].mean():.1%} set right"
    )
    return Perceptron((np.float32(fit(features, examples).layers[0] / sure),))


def main(data: Path) -> None:
    networks, chance = Networks(prepare()), random.Random(0)
    pictures = [
        each for name, size in SETS.items() for each in chance.sample(datasets.load(data / name), size)
    ]

    @cache
    def features(row: int, turns: int) -> np.ndarray:
        image = Image.open(pictures[row].path).convert("RGB")
        return quarter_means(networks.look(image.rotate(90 * turns, expand=True)))

    examples = [(row, turns) for row in range(len(pictures)) for turns in (0, chance.choice((1, 3, 1, 3, 2)))]
    np.savez(WEIGHTS, **learn(features, examples).arrays())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
