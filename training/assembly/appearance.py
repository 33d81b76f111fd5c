"""Learn what the classic engine's segments look like when they are body parts.

    python -m training.assembly.appearance DATA

Writes detector/classic/appearance.npz, from the labelled people of scenes-train, in place and cut out, and
from peopleless scenes and textured shapes.
"""

import argparse
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from detector.assembly.labels import KIND_OF_LABEL, KINDS
from detector.assembly.segments import Segments, joined
from detector.classic.appearance import WEIGHTS, describe_segments
from detector.classic.views import find_views
from detector.perceptron import Perceptron
from devtools import masks
from devtools.cutouts import on_plain_background, own_pixels, textured
from devtools.datasets import load
from devtools.pictures import Rgb, read_rgb
from training.assembly.positives import body_segments
from training.fitting import fit_perceptron

NOTHING = len(KINDS)
IN_CLUTTER = -2
"""The feature that says a view has no figure."""
CONTROLS = 250
NEGATIVES = 160
"""Drawn from each picture."""


def any_turn(rng: np.random.Generator) -> float:
    """Most figures stand upright, but the engine should not depend on it."""
    return rng.uniform(-180, 180) if rng.random() < 0.25 else 0


def pictures(data: Path, rng: np.random.Generator) -> Iterator[tuple[Rgb, Segments | None]]:
    """Pictures with their people's true segments, ten a person."""
    for path, shapes in groupby(masks.people(data / "scenes-train"), lambda shape: shape.picture):
        people = [(shape, body) for shape in shapes if (body := body_segments(shape)) is not None]
        if people:
            yield read_rgb(path), joined(body.moved(1, complex(*shape.corner)) for shape, body in people)
        for shape, body in people:
            rgb, matrix = on_plain_background(own_pixels(shape), shape.mask, rng, any_turn(rng))
            yield rgb, body.moved(complex(*matrix[:, 0]), complex(*matrix[:, 2]))
    scenes = [picture for picture in load(data / "scenes-train") if not picture.people]
    for scene, shape in zip(scenes[:CONTROLS], rng.permutation(masks.other_halves(data)[0]), strict=False):
        yield read_rgb(scene.path), None
        yield textured(shape, scenes, rng, any_turn(rng)), None


def mismatch(found: Segments, true: Segments) -> np.ndarray:
    """For each found and each true segment; below 1 they are the same part."""
    ends = np.maximum(np.abs(found.start[:, None] - true.start), np.abs(found.end[:, None] - true.end))
    aside = np.abs(((found.middle[:, None] - true.middle) / true.axis).imag) * true.length
    widths = np.abs(np.log(found.width[:, None] / true.width))
    return np.maximum.reduce([ends / (0.4 * true.length), aside / (0.5 * true.width), widths / 0.55])


def examples(data: Path) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    rows, kinds, seen = [], [], []
    for rgb, true in pictures(data, rng):
        view = find_views(rgb, monochrome=rng.random() < 0.12)[0]
        found, features = describe_segments(view)
        errors, kind = np.full(len(found), np.inf), np.full(len(found), NOTHING)
        if true is not None and len(found):
            table = mismatch(found.moved(view.scale, view.offset), true)
            errors = table.min(axis=1)
            kind = np.where(errors < 1, np.take(KIND_OF_LABEL, table.argmin(axis=1), mode="wrap"), NOTHING)
            seen += list((table.min(axis=0, initial=np.inf) < 1).reshape(-1, len(KIND_OF_LABEL)))
        drawn = np.r_[np.flatnonzero(errors < 1), rng.permutation(np.flatnonzero(errors > 1.3))[:NEGATIVES]]
        rows.append(features[drawn])
        kinds.append(kind[drawn])
    print("share of each part that the segment finder sees:", np.mean(seen, axis=0).round(2))
    return np.concatenate(rows), np.concatenate(kinds)


def fit(features: np.ndarray, kinds: np.ndarray) -> Perceptron:
    """A softmax over the kinds and nothing, rewritten to give each kind's log-odds against nothing."""
    # Each kind weighs the same in clutter as in figures, though far fewer of its segments are found there.
    cells = 2 * kinds + features[:, IN_CLUTTER].astype(int)
    weights = np.where(kinds == NOTHING, 1, 0.035 * len(kinds) / np.bincount(cells)[cells])
    *hidden, last = fit_perceptron(features, kinds, weights, (64, 32), epochs=12, decay=0.05).layers
    return Perceptron((*hidden, last[:, :NOTHING] - last[:, NOTHING:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    np.savez_compressed(WEIGHTS, **fit(*examples(parser.parse_args().data)).arrays())


if __name__ == "__main__":
    main()
