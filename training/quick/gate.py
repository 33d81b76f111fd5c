"""Learn the first look's gates, which say `person` where that is plain.

    python -m training.quick.gate DATA

Writes detector/networks/data/quick_gate.npz. The odds pass 0 where `person` begins. Cross-validation sets
that level.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from detector import Detector
from detector.decoding import decode
from detector.networks.engine import Networks
from detector.networks.gate import gate_odds
from detector.networks.models import prepare
from detector.quick import GATES, closer_features
from devtools import datasets
from training.gate import settled, stacked, train_gates

FALSE_ALARMS = 0.014
OVERALL = 1.0
"""What the odds from the mean of all patches count for, beside those from the most person-like ones."""


def fit_overall(means: np.ndarray, has_person: np.ndarray) -> np.ndarray:
    centre, spread = means.mean(axis=0), means.std(axis=0)
    model = LogisticRegression(C=0.003).fit((means - centre) / spread, has_person)
    weights = model.coef_[0] / spread
    return OVERALL * np.append(weights, model.intercept_ - centre @ weights)


def main(data: Path) -> None:
    networks, side = Networks(prepare()), Detector(quick=True).side
    scenes = [each for name in ("scenes-train", "empty-train") for each in datasets.load(data / name)]
    scenes = [each for each in scenes if each.noticeable or not each.people]
    looks = (networks.quick_looks([decode(each.path, side).image])[0] for each in scenes)
    features = [look.features.astype(np.float16) for look in looks]
    has_person, folds = np.array([bool(each.people) for each in scenes]), np.array([s.fold for s in scenes])
    means = np.array([each.mean(axis=0, dtype=np.float32) for each in features])
    gates = train_gates(features, scenes)
    overalls = [fit_overall(means[folds != fold], has_person[folds != fold]) for fold in range(len(gates))]

    def held_out(row: int, patches: np.ndarray) -> float:
        patches, fold = patches.astype(np.float32), folds[row]
        return gate_odds(patches, [gates[fold]]) + np.append(patches.mean(axis=0), 1) @ overalls[fold]

    def second_look(row: int) -> float:
        image, patch_odds = decode(scenes[row].path, side).image, gates[folds[row]](features[row])
        return held_out(row, closer_features(networks, image, patch_odds))

    # The other set's empty pictures are easier, so they would flatter the level.
    is_empty = ~has_person & np.array([each.path.parents[1].name == "scenes-train" for each in scenes])
    odds, (level,) = settled(
        [held_out(*each) for each in enumerate(features)],
        second_look,
        lambda odds: [np.quantile(odds[is_empty], 1 - FALSE_ALARMS)],
    )
    print(f"found {(odds[has_person] > level).mean():.1%} from {level:.2f}")
    overall = np.mean(overalls, axis=0, dtype=np.float32)
    overall[-1] -= level
    np.savez(GATES, **stacked(gates), overall=overall)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
