"""How often toned copies are recognised as monochrome, and how often colour pictures are taken for it.

    python -m benchmarks.monochrome DATA

The set has no such labels, so every original that is not neutral grey counts as colour, toned prints too;
those called monochrome are listed. Exits with 1 when a figure is short.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from detector.colour import read_colour
from devtools.colours import has_one_hue, is_neutral
from devtools.datasets import load
from devtools.pictures import KINDS, read_rgb, toned_copy

LEAST_RECOGNISED = 97
MOST_MISTAKEN = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    rng = np.random.default_rng(1)
    called: dict[str, list[bool]] = {kind: [] for kind in (*KINDS, "neutral", "colour", "colour of one hue")}
    for number, picture in enumerate(load(parser.parse_args().data / "scenes-test")):
        rgb, kind = read_rgb(picture.path), KINDS[number % len(KINDS)]
        called[kind].append(read_colour(toned_copy(rgb, kind, rng)).monochrome)
        monochrome = read_colour(rgb).monochrome
        if is_neutral(rgb):
            called["neutral"].append(monochrome)
            continue
        called["colour"].append(monochrome)
        if has_one_hue(rgb):
            called["colour of one hue"].append(monochrome)
        if monochrome:
            print(f"not neutral, but called monochrome: {picture.path.name}")
    shares = {kind: 100 * np.mean(calls) for kind, calls in called.items()}
    for kind, calls in called.items():
        print(f"{kind}: {sum(calls)} of {len(calls)} called monochrome ({shares[kind]:.1f}%)")
    return int(
        min(shares[kind] for kind in (*KINDS, "neutral")) < LEAST_RECOGNISED
        or shares["colour"] > MOST_MISTAKEN
    )


if __name__ == "__main__":
    sys.exit(main())
