"""Learn to score the classic engine's bodies, and its two thresholds, from dressed-train and scenes-train.

    python -m training.assembly.judge DATA

Writes detector/classic/judge.npz. Run it last: it depends on the appearance model, the classifier and the
dressed human model.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from detector.classic.judge import WEIGHTS, doubt
from detector.classic.sightings import Sighting, find_sightings
from detector.classic.views import find_views
from detector.colour import read_colour
from detector.perceptron import Perceptron
from devtools import masks
from devtools.cutouts import cut_out, textured
from devtools.datasets import Labelled, load
from devtools.pictures import Rgb, as_jpeg, read_rgb
from training.assembly.appearance import CONTROLS, any_turn

FIGURE_ALARMS, CLUTTER_ALARMS, LEAK = 0.015, 0.01, 0.005
"""Well under the bounds of 5 and 1.5 percent, which must hold on other pictures."""
CLUTTER_MARGIN = 1.0
"""In log-odds. The threshold rests on a handful of controls that the model was also fitted to."""
SCENES = 350


def first_sighting(rgb: Rgb) -> Sighting | None:
    return next(find_sightings(find_views(rgb, read_colour(rgb).monochrome)[0]), None)


def figure_pictures(data: Path, scenes: list[Labelled]) -> Iterator[tuple[Rgb, bool]]:
    """People, things and textured shapes on plain backgrounds; some turned, and some grey."""
    rng = np.random.default_rng(0)
    peopleless = [scene for scene in scenes if not scene.people]
    posed = [shape for shape in masks.people(data / "scenes-train") if shape.whole and len(shape.mask) > 120]
    people = list(masks.dressed(data / "dressed-train"))[::3] + posed[::2]
    shapes, things = masks.other_halves(data)[0], list(masks.things(data / "scenes-train", 2))
    for group, is_person, own in (people, True, True), (things, False, True), (shapes + things, False, False):
        for shape in group:
            turn = any_turn(rng)
            rgb = cut_out(shape, rng, turn) if own else textured(shape, peopleless, rng, turn)
            yield as_jpeg(rgb[..., [1, 1, 1]], 90) if rng.random() < 0.1 else rgb, is_person


def on_a_person(sighting: Sighting, picture: Labelled) -> bool:
    torso = sighting.body.segments.middle[0]
    boxes = (person["bbox"] for person in picture.people)
    return any(
        0 <= torso.real - x <= width and 0 <= torso.imag - y <= height for x, y, width, height in boxes
    )


def fit(examples: Iterable[tuple[Sighting | None, bool]], alarms: float) -> Perceptron:
    """A logistic model whose threshold passes the given share of the controls, bodiless ones included."""
    sightings, labels = map(np.array, zip(*examples, strict=True))
    seen = np.array([sighting is not None for sighting in sightings])
    evidence = np.stack([sighting.evidence for sighting in sightings[seen]])
    spread = evidence.std(axis=0) + 1e-6
    model = LogisticRegression(C=0.3, max_iter=1000).fit(evidence / spread, labels[seen])
    judge = Perceptron((np.append(model.coef_ / spread, model.intercept_).astype(np.float32)[:, None],))
    odds = np.full(len(labels), -1e3)
    odds[seen] = judge(evidence)
    threshold = float(np.quantile(odds[~labels], 1 - alarms))
    print(f"{100 * np.mean(odds[labels] > threshold):.1f}% of {labels.sum()} people pass")
    return judge.shifted(threshold)


def clear_threshold(scenes: list[Labelled]) -> float:
    """From doubt alone. Bodies only add to a picture's evidence, so the true leak is no higher."""
    peopled = (read_rgb(scene.path) for scene in [scene for scene in scenes if scene.people][::2])
    return float(np.quantile([doubt(rgb, read_colour(rgb)) for rgb in peopled], LEAK))


def scene_examples(scenes: list[Labelled]) -> Iterator[tuple[Sighting | None, bool]]:
    """A body that lies beside the people of a picture is left out: it is neither right nor a false alarm."""
    peopleless = [scene for scene in scenes if not scene.people]
    # The appearance model has learned from the first of them.
    for scene in peopleless[CONTROLS:] + [scene for scene in scenes if scene.noticeable][-SCENES:]:
        sighting = first_sighting(read_rgb(scene.path))
        if sighting is None or not scene.people or on_a_person(sighting, scene):
            yield sighting, bool(scene.people)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    scenes = load(data / "scenes-train")
    figures = [(first_sighting(rgb), label) for rgb, label in figure_pictures(data, scenes)]
    in_scenes = list(scene_examples(scenes))
    # A few scenes, such as a kite in the sky, have a plain background too.
    figures = [(s, label) for s, label in figures if not s or s.outline]
    figure = fit(figures + [(s, label) for s, label in in_scenes if s and s.outline], FIGURE_ALARMS)
    clutter = fit([(s, label) for s, label in in_scenes if not s or not s.outline], CLUTTER_ALARMS)
    clutter = clutter.shifted(CLUTTER_MARGIN)
    clear = clear_threshold(scenes)
    print(f"clear below {clear:.5f}")
    np.savez_compressed(WEIGHTS, figure=figure.layers[0], clutter=clutter.layers[0], clear=clear)


if __name__ == "__main__":
    main()
