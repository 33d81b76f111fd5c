"""The classic engine on cut-out people, on three kinds of control, and on ordinary scenes.

    python -m benchmarks.classic DATA

Exits with 1 unless found ≥ 75, false alarms ≤ 5 on each kind of control, and leak ≤ 1.5.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from detector import Detector
from detector.colour.planes import working_planes
from detector.colour.skin import colour_cells, shipped_filter
from detector.record import findings_record
from devtools import masks
from devtools.cutouts import cut_out, textured
from devtools.datasets import load
from devtools.figures import percent, presence_figures
from devtools.pictures import Rgb, read_rgb

LEAST_FOUND, MOST_ALARMS, MOST_LEAK = 75, 5, 1.5
SKIN_LIKE = 0.3


def skin_coloured_share(rgb: Rgb) -> float:
    """By the filter's first stage alone."""
    return float(np.mean(shipped_filter().table.take(colour_cells(working_planes(rgb))) > 0))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rng, detector = parser.parse_args().data, np.random.default_rng(1), Detector("classic")
    scenes = load(data / "scenes-test")
    started = time.process_time()
    pairs = [(scene, findings_record(detector.detect(scene.path))) for scene in scenes]
    print(f"CPU time a scene: {1000 * (time.process_time() - started) / len(scenes):.0f} ms")
    ordinary = presence_figures(pairs)
    print("ordinary scenes:", ", ".join(f"{name} {value:.1f}" for name, value in ordinary.items()))

    people = [detector.detect(cut_out(shape, rng)) for shape in masks.dressed(data / "dressed-test")]
    found = percent(each.presence == "person" for each in people)
    single = percent(each.count == 1 for each in people)
    print(f"{len(people)} cut-out people: found {found:.1f}, counted as one {single:.1f}")

    empty = [(scene, record) for scene, record in pairs if not scene.people]
    photos = [scene for scene, _ in empty]
    shapes = (textured(shape, photos, rng) for shape in masks.other_halves(data)[1])
    controls = {
        "peopleless scenes": [record for _, record in empty],
        "with 30% skin-like pixels": [r for _, r in empty if r["skin"] and r["skin"]["share"] >= SKIN_LIKE],
        "with 30% skin-coloured pixels": [
            r for s, r in empty if skin_coloured_share(read_rgb(s.path)) >= SKIN_LIKE
        ],
        "textured shapes": [findings_record(detector.detect(rgb)) for rgb in shapes],
    }
    short = found < LEAST_FOUND or ordinary["leak"] > MOST_LEAK
    for name, records in controls.items():
        alarms = sum(record["presence"] == "person" for record in records)
        print(f"{name}: {alarms} false alarms in {len(records)} ({100 * alarms / max(1, len(records)):.1f})")
        short |= 100 * alarms > MOST_ALARMS * len(records)
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
