"""Learn how the neural engine judges presence and count, on scenes-train and empty-train.

    python -m training.presence DATA CACHE

Needs the `training` extra. CACHE keeps what the int8 networks said (6 GB); empty it when they change.
Writes the gate, the rescorer and the rules in detector/networks/data/. The thresholds, and the figures
printed, come from a gate and a rescorer that had not seen the picture.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from detector.colour import read_colour
from detector.decoding import decode
from detector.networks import gate
from detector.networks.detections import Detections
from detector.networks.detr import Detr, rescoring
from detector.networks.detr.predictions import Predictions
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.networks.rules import RULES, Rules
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from detector.people import second_look, untoned
from detector.perceptron import Perceptron
from detector.record import findings_record
from devtools import datasets, figures
from devtools.datasets import Labelled
from training.gate import held_out_odds, settled, stacked, train_gates
from training.rescoring import Example, held_out_predictions, train_rescorer

FALSE_ALARMS = 0.012
"""Down to here fewer false alarms cost hardly any people found; below it they cost many."""
MONOCHROME_FALSE_ALARMS = 0.02
"""Without colour the evidence is weaker. Black-and-white archives should not pay in people missed."""
LEAK = 0.009


def is_fair(scene: Labelled) -> bool:
    """DETR learned from train2017. Pictures without people are too few to leave those of it out."""
    return scene.entry.get("coco_split") != "train2017" or not scene.people


def is_surely_empty(scene: Labelled) -> bool:
    """Some of INRIA's pictures of nobody hold distant people, so they teach but set no threshold."""
    return not scene.people and "inria" not in scene.entry["origin"]


def original(scene: Labelled) -> Image.Image:
    return decode(scene.path).image


def printed(scene: Labelled) -> Image.Image:
    """A grey copy of every second picture, and a warmly toned one of the others."""
    grey, random = ImageOps.grayscale(original(scene)), np.random.default_rng(scene.entry["id"])
    if random.random() < 0.5:
        return grey.convert("RGB")
    tone = random.uniform(0.3, 1.2) * np.array([30, random.uniform(-8, 8), -40])
    dark, middle, light = (
        (level + share * tone).clip(0, 255) for level, share in ((20, 0.4), (125, 1), (240, 0.4))
    )
    return ImageOps.colorize(grey, *(tuple(map(int, colour)) for colour in (dark, light, middle)))


def patch_features(images: Iterable[Image.Image], count: int, path: Path) -> np.ndarray:
    if not path.exists():
        networks, partial = Networks(prepare()), path.with_suffix(".partial")
        shape = (count, GRID * GRID, WIDTH * len(GATE_BLOCKS))
        features = np.lib.format.open_memmap(partial, "w+", np.float16, shape)
        for row, image in enumerate(images):
            features[row] = networks.look(image).features
        features.flush()
        partial.rename(path)
    return np.load(path, mmap_mode="r")


def predictions_of(images: Iterable[Image.Image], monochrome: bool, path: Path) -> list[Predictions]:
    if not path.exists():
        detr = Detr(prepare())
        np.savez(
            path, *zip(*(detr.predict([untoned(image, monochrome)])[0] for image in images), strict=True)
        )
    return [Predictions(*each) for each in zip(*np.load(path).values(), strict=True)]


def kept_examples(data: Path, cache: Path) -> list[Example]:
    """The fair pictures as a finished run has left them, with odds from a gate that had not seen them."""
    fair = [scene for scene in datasets.load(data / "scenes-train") if is_fair(scene)]
    odds, predictions = (
        np.load(cache / "odds.npy"),
        predictions_of(map(original, fair), False, cache / "predictions.npz"),
    )
    return [Example(*each) for each in zip(fair, predictions, odds, strict=True)]


def held_out_look(networks: Networks, image: Image.Image, seen: Detections, unseeing: Perceptron) -> float:
    """A second look with a gate that has not seen the picture."""
    return second_look(networks, image, seen, read_colour(np.asarray(image)).monochrome, [unseeing])


def set_rules(
    scenes: Sequence[Labelled], rescored: Sequence[Detections], gates: Sequence[Perceptron], monochrome: bool
) -> Rules:
    has_person, networks = np.array([bool(each.people) for each in scenes]), Networks(prepare())
    is_empty = np.array([is_surely_empty(each) for each in scenes])
    picture, false_alarms = (printed, MONOCHROME_FALSE_ALARMS) if monochrome else (original, FALSE_ALARMS)
    evidence, (clear, person) = settled(
        [each.evidence for each in rescored],
        lambda row: held_out_look(networks, picture(scenes[row]), rescored[row], gates[scenes[row].fold]),
        lambda odds: (np.quantile(odds[has_person], LEAK), np.quantile(odds[is_empty], 1 - false_alarms)),
    )
    judged = [(a, b._replace(evidence=c)) for a, b, c in zip(scenes, rescored, evidence, strict=True)]

    def count_right(rules: Rules) -> float:
        pairs = [(scene, findings_record(rules.apply(seen, (1000, 1000)))) for scene, seen in judged]
        measured = figures.presence_figures(list(compress(pairs, has_person | is_empty)))
        print(rules, {name: round(value, 1) for name, value in measured.items()})
        return measured["count right"]

    options = (Rules(round(float(clear), 2), round(float(person), 2), s) for s in (0.3, 0.35, 0.4, 0.45, 0.5))
    return max(options, key=count_right)


def main(data: Path, cache: Path) -> None:
    scenes = datasets.load(data / "scenes-train")
    fair = [scene for scene in scenes if is_fair(scene)]
    prints = [scene for number, scene in enumerate(fair) if number % (3 if scene.people else 2) == 0]
    empty = datasets.load(data / "empty-train")
    cache.mkdir(parents=True, exist_ok=True)
    predictions = predictions_of(map(original, fair), False, cache / "predictions.npz")
    predictions += predictions_of(map(printed, prints), True, cache / "print-predictions.npz")
    features = [
        *patch_features(map(original, scenes), len(scenes), cache / "features.npy"),
        *patch_features(map(printed, prints), len(prints), cache / "print-features.npy"),
    ]
    more = patch_features(map(original, empty), len(empty), cache / "empty-features.npy")

    gates = train_gates([*features, *more], scenes + prints + empty)
    odds = held_out_odds(gates, features, scenes + prints)[[is_fair(scene) for scene in scenes + prints]]
    np.save(cache / "odds.npy", odds[: len(fair)])
    examples = [Example(*each) for each in zip(fair + prints, predictions, odds, strict=True)]
    rescored = held_out_predictions(examples)
    rules = set_rules(fair, rescored[: len(fair)], gates, monochrome=False)
    monochrome_rules = set_rules(prints, rescored[len(fair) :], gates, monochrome=True)
    np.savez(gate.WEIGHTS, **stacked(gates))
    np.savez(rescoring.WEIGHTS, **train_rescorer(examples).arrays())
    RULES.write_text(
        json.dumps({"colour": asdict(rules), "monochrome": asdict(monochrome_rules)}, indent=2) + "\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
