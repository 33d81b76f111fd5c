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
from detector.networks.engine import Networks
from detector.networks.gate import shipped_gates
from detector.networks.models import prepare
from detector.networks.rules import THOROUGH_SHIFTS, shipped_rules
from training.gate import settled
from training.presence import FALSE_ALARMS, held_out_look, is_surely_empty, kept_examples

THOROUGH_LEAK = 0.005
FAINTEST = 60
"""So many pictures with people are looked at. The others are taken to be far from `clear`."""
STRATA = ((0, 24, 1), (24, 120, 6), (120, None, 12))
"""Of the pictures without people, most person-like first: from, to, and one in how many is looked at."""


def main(data: Path, cache: Path) -> None:
    fair, predictions, odds = zip(*kept_examples(data, cache), strict=True)
    ordinary = np.array([seen.evidence(gate) for seen, gate in zip(predictions, odds, strict=True)])
    rising = np.argsort(ordinary)
    peopled = [row for row in rising if fair[row].people]
    empty = [row for row in rising[::-1] if is_surely_empty(fair[row])]
    sample = {row: every for start, end, every in STRATA for row in empty[start:end][every // 2 :: every]}
    rows, weights = [*peopled[:FAINTEST], *sample], list(sample.values())
    networks, side = Networks(prepare()), Detector(thorough=True).side
    images = [decode(fair[row].path, side).image for row in rows]
    seen = networks.boxes.detect(images, [odds[row] for row in rows], thorough=True)
    evidence, (clear, person) = settled(
        [each.evidence for each in seen],
        lambda n: held_out_look(networks, images[n], seen[n], shipped_gates()[fair[rows[n]].fold]),
        lambda odds: (
            np.interp(THOROUGH_LEAK * len(peopled), range(FAINTEST), np.sort(odds[:FAINTEST])),
            np.quantile(odds[FAINTEST:], 1 - FALSE_ALARMS, weights=weights, method="inverted_cdf"),
        ),
    )
    rules = shipped_rules()
    shifts = {"clear": round(clear - rules.clear, 2), "person": round(person - rules.person, 2)}
    print(f"cleared {np.average(evidence[FAINTEST:] < clear, weights=weights):.0%}", shifts)
    THOROUGH_SHIFTS.write_text(json.dumps(shifts, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
