"""Learn to tell toned pictures from colour ones, on the training sets and toned copies of them.

    python -m training.monochrome DATA

Writes detector/colour/monochrome.npz.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from detector.colour.monochrome import WEIGHTS, tone_features
from detector.colour.planes import working_planes
from detector.pixels import resize_to_side
from devtools.colours import has_one_hue, is_neutral
from devtools.cutouts import cut_out
from devtools.datasets import load
from devtools.masks import dressed
from devtools.pictures import KINDS, Rgb, read_rgb, toned_copy
from training.fitting import fit_perceptron


def originals(data: Path, rng: np.random.Generator) -> Iterator[Rgb]:
    for picture in load(data / "scenes-train"):
        yield resize_to_side(read_rgb(picture.path), int(rng.integers(200, 400)))
    # Dark clothes before a plain backdrop follow a tone curve too; only the face and hands leave it.
    for shape in dressed(data / "dressed-train"):
        yield cut_out(shape, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    rng = np.random.default_rng(0)
    rows = []
    for number, rgb in enumerate(originals(parser.parse_args().data, rng)):
        copy = toned_copy(rgb, KINDS[number % len(KINDS)], rng, variety=12)
        # The few originals that are toned prints count as colour here; the copies outnumber them.
        neutral = is_neutral(rgb)
        views = [(copy, True, 1), (rgb, neutral, 2 if has_one_hue(rgb) else 1)]
        if neutral:
            views.append((rgb, True, 2))
        rows += [
            (tone_features(working_planes(view)), label, weight, number) for view, label, weight in views
        ]
    features, labels, weights, numbers = map(np.array, zip(*rows, strict=True))
    held_out = numbers % 4 == 0
    trial = fit_perceptron(features[~held_out], labels[~held_out], weights[~held_out], (16,), 60, decay=0.02)
    called = trial(features) > 0
    print(f"held out: {100 * called[held_out & labels].mean():.1f}% of monochrome pictures recognised,")
    print(f"{100 * called[held_out & ~labels].mean():.1f}% of the others called monochrome")
    np.savez_compressed(WEIGHTS, **fit_perceptron(features, labels, weights, (16,), 60, decay=0.02).arrays())


if __name__ == "__main__":
    main()
