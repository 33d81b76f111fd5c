"""Set the thorough analysis's two thresholds, on scenes-train.

    python -m training.thorough DATA CACHE

Needs the `training` extra, and the CACHE that training.presence has filled. Only pictures near a threshold
can move it, so the passes run on a sample that is dense there. Writes detector/networks/data/thorough.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from detector import Detector
from detector.decoding import decode
from detector.networks.detr import Detr
from detector.networks.detr.thorough import look_closely
from detector.networks.models import prepare
from detector.networks.rules import THOROUGH_SHIFTS
from training.presence import FALSE_ALARMS, LEAK, kept_examples

THOROUGH_LEAK = 0.005
FAINTEST = 60
"""So many pictures with people are looked at. The others are taken to be far from `clear`."""
STRATA = ((0, 24, 1), (24, 120, 6), (120, 600, 8), (600, None, 20))
"""Of the pictures without people, most person-like first: from, to, and one in how many is looked at."""


def main(data: Path, cache: Path) -> None:
    fair, predictions, odds = zip(*kept_examples(data, cache), strict=True)
    ordinary = np.array([seen.evidence(gate) for seen, gate in zip(predictions, odds, strict=True)])
    rising = np.argsort(ordinary)
    has_person = np.array([bool(fair[row].people) for row in rising])
    peopled, empty = rising[has_person], rising[~has_person][::-1]
    sample = {row: every for start, end, every in STRATA for row in empty[start:end][every // 2 :: every]}
    detr, side = Detr(prepare(), threads=1), Detector(thorough=True).side

    def thorough(row: int) -> float:
        [passes] = look_closely(detr.predict, [decode(fair[row].path, side).image])
        return passes.evidence(odds[row])

    faint, others = np.sort([*map(thorough, peopled[:FAINTEST])]), np.array([*map(thorough, sample)])
    weights = list(sample.values())
    for leaked, threshold in enumerate(faint[: round(LEAK * len(peopled))]):
        cleared = np.average(others < threshold, weights=weights)
        print(f"below {threshold:.2f}: leak {leaked / len(peopled):.2%}, cleared {cleared:.0%}")
    clear = np.interp(THOROUGH_LEAK * len(peopled), range(FAINTEST), faint)
    person = np.quantile(others, 1 - FALSE_ALARMS, weights=weights, method="inverted_cdf")
    shifts = {
        "clear": round(clear - np.quantile(ordinary[peopled], LEAK), 2),
        "person": round(person - np.quantile(ordinary[empty], 1 - FALSE_ALARMS), 2),
    }
    print(f"clear {clear:.2f}, person {person:.2f}", shifts)
    THOROUGH_SHIFTS.write_text(json.dumps(shifts, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
