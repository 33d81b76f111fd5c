"""Learn the first look's gates, which say `person` where that is plain.

    python -m training.quick.gate DATA

Writes detector/networks/data/quick_gate.npz.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from detector.decoding import decode
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.perceptron import Perceptron
from detector.quick import GATES
from devtools import datasets
from training.gate import held_out_odds, train_gates

FALSE_ALARMS = 0.014
OVERALL = 1.5
"""What the odds from the mean of all patches count for, beside those from the most person-like ones."""


def learn(features: list[np.ndarray], scenes: list[datasets.Labelled]) -> dict[str, np.ndarray]:
    """The odds pass 0 where `person` begins. Cross-validation sets that level."""
    gates, has_person = train_gates(features, scenes), np.array([bool(each.people) for each in scenes])
    means = np.array([each.mean(axis=0, dtype=np.float32) for each in features])
    centre, spread, model = means.mean(axis=0), means.std(axis=0), LogisticRegression(C=0.003)
    means, folds = (means - centre) / spread, PredefinedSplit([each.fold for each in scenes])
    overall = cross_val_predict(model, means, has_person, cv=folds, method="decision_function")
    odds = held_out_odds(gates, features, scenes) + OVERALL * overall
    # The other set's empty pictures are easier, so they would flatter it.
    is_scene = np.array([each.path.parents[1].name == "scenes-train" for each in scenes])
    level = np.quantile(odds[is_scene & ~has_person], 1 - FALSE_ALARMS)
    print(f"found {(odds[has_person] > level).mean():.1%}")
    weights = OVERALL * model.fit(means, has_person).coef_[0] / spread
    bias = OVERALL * model.intercept_ - centre @ weights - level
    stacks = (np.array(each, np.float16) for each in zip(*(gate.layers for gate in gates), strict=True))
    return Perceptron(tuple(stacks)).arrays() | {"overall": np.float32(np.append(weights, bias))}


def main(data: Path) -> None:
    networks = Networks(prepare())
    scenes = [each for name in ("scenes-train", "empty-train") for each in datasets.load(data / name)]
    scenes = [each for each in scenes if each.noticeable or not each.people]
    features = [
        networks.quick_looks([decode(each.path).image])[0].features.astype(np.float16) for each in scenes
    ]
    np.savez(GATES, **learn(features, scenes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
