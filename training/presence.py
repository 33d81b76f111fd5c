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
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from detector.decoding import decode
from detector.networks import gate
from detector.networks.detections import Detections
from detector.networks.detr import Detr, rescoring
from detector.networks.detr.predictions import Predictions
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.networks.rules import RULES, Rules
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from detector.people import untoned
from detector.perceptron import Perceptron
from detector.record import findings_record
from devtools import datasets, figures
from devtools.datasets import Labelled
from training.gate import held_out_odds, train_gates
from training.rescoring import Example, held_out_predictions, train_rescorer

FALSE_ALARMS = 0.0075
"""Down to here fewer false alarms cost hardly any people found; below it they cost many."""
MONOCHROME_FALSE_ALARMS = 0.02
"""Without colour the evidence is weaker. Black-and-white archives should not pay in people missed."""
LEAK = 0.009


def is_fair(scene: Labelled) -> bool:
    """DETR learned from train2017. Pictures without people are too few to leave those of it out."""
    return scene.entry.get("coco_split") != "train2017" or not scene.people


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


def set_rules(examples: Sequence[Example], rescored: Sequence[Detections], false_alarms: float) -> Rules:
    evidence = np.array([each.evidence for each in rescored])
    has_person = np.array([bool(each.scene.people) for each in examples])
    clear, person = (
        np.quantile(evidence[has_person], LEAK),
        np.quantile(evidence[~has_person], 1 - false_alarms),
    )
    judged = list(zip(examples, rescored, strict=True))

    def count_right(rules: Rules) -> float:
        pairs = [(each.scene, findings_record(rules.apply(seen, (1000, 1000)))) for each, seen in judged]
        measured = figures.presence_figures(pairs)
        print(rules, {name: round(value, 1) for name, value in measured.items()})
        return measured["count right"]

    options = (Rules(round(float(clear), 2), round(float(person), 2), s) for s in (0.3, 0.35, 0.4, 0.45, 0.5))
    return max(options, key=count_right)


def main(data: Path, cache: Path) -> None:
    scenes = datasets.load(data / "scenes-train")
    fair = [scene for scene in scenes if is_fair(scene)]
    prints = [scene for number, scene in enumerate(fair) if number % (3 if scene.people else 2) == 0]
    # These are easier than other pictures of nobody, so they teach the gate and set no threshold.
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
    rules = set_rules(examples[: len(fair)], rescored[: len(fair)], FALSE_ALARMS)
    monochrome_rules = set_rules(examples[len(fair) :], rescored[len(fair) :], MONOCHROME_FALSE_ALARMS)
    stacks = (np.array(each, np.float16) for each in zip(*(each.layers for each in gates), strict=True))
    np.savez(gate.WEIGHTS, **Perceptron(tuple(stacks)).arrays())
    np.savez(rescoring.WEIGHTS, **train_rescorer(examples).arrays())
    RULES.write_text(
        json.dumps({"colour": asdict(rules), "monochrome": asdict(monochrome_rules)}, indent=2) + "\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
