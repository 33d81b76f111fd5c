"""Learn the first look's gates, which say `person` where that is plain.

    python -m training.quick.gate DATA

Writes detector/networks/data/quick_gate.npz.
"""

import argparse
from pathlib import Path

import numpy as np

from detector.core_steps import QUICK_GATES
from detector.decoding import decode
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.perceptron import Perceptron
from devtools import datasets
from training.gate import held_out_odds, train_gates

FALSE_ALARMS = 0.012


def learn_gates(features: list[np.ndarray], scenes: list[datasets.Labelled]) -> dict[str, np.ndarray]:
    """Their odds pass 0 where `person` begins."""
    gates = train_gates(features, scenes)
    odds, is_empty = held_out_odds(gates, features, scenes), np.array([not each.people for each in scenes])
    # The other sets' empty pictures are easier, so they would flatter it.
    is_scene = np.array([each.path.parents[1].name == "scenes-train" for each in scenes])
    level = np.quantile(odds[is_empty & is_scene], 1 - FALSE_ALARMS)
    print(f"found {(odds[~is_empty] > level).mean():.1%}")
    stacks = zip(*(gate.shifted(level).layers for gate in gates), strict=True)
    return Perceptron(tuple(np.array(each, np.float16) for each in stacks)).arrays()


def main(data: Path) -> None:
    networks = Networks(prepare())
    scenes = [each for name in ("scenes-train", "empty-train") for each in datasets.load(data / name)]
    scenes = [each for each in scenes if each.noticeable or not each.people]
    features = [
        networks.quick_looks([decode(each.path).image])[0].features.astype(np.float16) for each in scenes
    ]
    np.savez(QUICK_GATES, **learn_gates(features, scenes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
