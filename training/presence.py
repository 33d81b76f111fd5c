"""Learn how the neural engine judges presence and count, on scenes-train.

    python -m training.presence DATA CACHE

Needs the `training` extra. CACHE keeps what the int8 networks said (4 GB); empty it when they change.
Writes the gate, the rescorer and the rules in detector/networks/data/. The thresholds, and the figures
printed, come from a gate and a rescorer that had not seen the picture.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import datasets, figures
from benchmarks.datasets import Labelled
from detector.decoding import decode
from detector.networks.engine import Networks
from detector.networks.learned import Learned
from detector.networks.models import prepare
from detector.networks.rules import Rules
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from detector.networks.sightings import Sightings
from detector.record import findings_record
from training.gate import held_out_odds, train_gate
from training.rescoring import Example, held_out_sightings, train_rescorer

FALSE_ALARMS = 0.0125
LEAK = 0.01


def patch_features(scenes: Sequence[Labelled], path: Path) -> np.ndarray:
    if not path.exists():
        networks, partial = Networks(prepare()), path.with_suffix(".partial")
        shape = (len(scenes), GRID * GRID, WIDTH * len(GATE_BLOCKS))
        features = np.lib.format.open_memmap(partial, "w+", np.float16, shape)
        for row, scene in enumerate(scenes):
            features[row] = networks.look(decode(scene.path).image).features
        features.flush()
        partial.rename(path)
    return np.load(path, mmap_mode="r")


def sightings_of(scenes: Sequence[Labelled], path: Path) -> list[Sightings]:
    if not path.exists():
        networks = Networks(prepare())
        np.savez(path, *zip(*(networks.sight(decode(scene.path).image) for scene in scenes), strict=True))
    return [Sightings(*each) for each in zip(*np.load(path).values(), strict=True)]


def is_fair(scene: Labelled) -> bool:
    """DETR learned from train2017. Pictures without people are too few to leave those of it out."""
    return scene.entry.get("coco_split") != "train2017" or not scene.people


def set_rules(examples: Sequence[Example]) -> Rules:
    evidence = np.array([each.sightings.evidence(each.gate_odds) for each in examples])
    has_person = np.array([bool(each.scene.people) for each in examples])
    clear, person = (
        np.quantile(evidence[has_person], LEAK),
        np.quantile(evidence[~has_person], 1 - FALSE_ALARMS),
    )
    rules = Rules(round(float(clear), 2), round(float(person), 2), 0)
    judged = list(zip(examples, held_out_sightings(examples), evidence, strict=True))

    def figures_with(rules: Rules) -> dict[str, float]:
        pairs = [(each.scene, findings_record(rules.apply(*said, (1000, 1000)))) for each, *said in judged]
        measured = figures.presence_figures(pairs)
        print(rules, {name: round(value, 1) for name, value in measured.items()})
        return measured

    options = (replace(rules, counted=score) for score in (0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6))
    return max(options, key=lambda option: figures_with(option)["count right"])


def main(data: Path, cache: Path) -> None:
    scenes = datasets.load(data / "scenes-train")
    fair = [scene for scene in scenes if is_fair(scene)]
    cache.mkdir(parents=True, exist_ok=True)
    sightings = sightings_of(fair, cache / "sightings.npz")
    features = patch_features(scenes, cache / "features.npy")
    has_person = np.array([bool(scene.people) for scene in scenes], np.float32)

    odds = held_out_odds(features, has_person)[[is_fair(scene) for scene in scenes]]
    examples = [Example(*each) for each in zip(fair, sightings, odds, strict=True)]
    gate = train_gate(features, has_person, np.arange(len(scenes)))
    Learned(gate, train_rescorer(examples), set_rules(examples)).save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
