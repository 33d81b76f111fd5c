"""Train the gate, and set the neural engine's rules for presence and count, on scenes-train.

    python -m training.presence DATA CACHE

Needs the `training` extra. CACHE keeps what the int8 networks said (4 GB); empty it when they change.
Writes gate.npz and rules.json in detector/networks/data/.
"""

import argparse
import itertools
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks import datasets, figures
from benchmarks.datasets import Labelled
from detector.decoding import decode
from detector.networks.engine import Networks
from detector.networks.gate import BEST_PATCHES, GATE_FILE, Gate
from detector.networks.models import prepare
from detector.networks.rules import RULES_FILE, Rules, Sightings
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from detector.perceptron import Perceptron
from detector.record import findings_record

FOLDS = 4
EPOCHS = 3
BATCH = 16
GATE_WEIGHT = 1.0
FALSE_ALARMS = 0.0125
LEAK = 0.01
OBJECT_SCORE = 0.5
"""An object is listed when DETR holds it more likely than not."""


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


def train_gate(features: np.ndarray, has_person: np.ndarray, rows: np.ndarray) -> Gate:
    """Only pictures are labelled, so each teaches through its most person-like patches."""
    torch.manual_seed(0)
    first, last = nn.Linear(features.shape[2], 128), nn.Linear(128, 1)
    model = nn.Sequential(first, nn.ReLU(), last)
    batches = [
        batch
        for epoch in range(EPOCHS)
        for batch in np.array_split(np.random.default_rng(epoch).permutation(rows), len(rows) // BATCH)
    ]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-4, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        patches = torch.from_numpy(features[batch]).float()
        with torch.no_grad():
            best = model(patches).topk(BEST_PATCHES, dim=1).indices
        odds = model(nn.functional.dropout(patches.take_along_dim(best, dim=1), 0.3)).mean(dim=(1, 2))
        loss = nn.functional.binary_cross_entropy_with_logits(odds, torch.from_numpy(has_person[batch]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    layers = (torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in (first, last))
    return Gate(Perceptron(tuple(layers)))


def held_out_odds(features: np.ndarray, has_person: np.ndarray) -> np.ndarray:
    """Each picture's odds from a gate that has not seen it."""
    folds, odds = np.arange(len(features)) % FOLDS, np.zeros(len(features))
    for fold in range(FOLDS):
        gate = train_gate(features, has_person, np.flatnonzero(folds != fold))
        odds[folds == fold] = [
            gate(features[row].astype(np.float32)) for row in np.flatnonzero(folds == fold)
        ]
    return odds


def set_rules(scenes: Sequence[Labelled], sightings: Sequence[Sightings], odds: np.ndarray) -> Rules:
    rules = Rules(GATE_WEIGHT, 0, 0, 0, 0, 0, 0, OBJECT_SCORE)
    evidence = np.array([rules.evidence(*each) for each in zip(sightings, odds, strict=True)])
    has_person = np.array([bool(scene.people) for scene in scenes])
    rules = replace(
        rules,
        clear=round(float(np.quantile(evidence[has_person], LEAK)), 2),
        person=round(float(np.quantile(evidence[~has_person], 1 - FALSE_ALARMS)), 2),
    )
    found = [
        (scene, seen)
        for scene, seen, strength in zip(scenes, sightings, evidence, strict=True)
        if scene.noticeable and strength >= rules.person
    ]
    grid = itertools.product((0.6, 0.7, 0.8), (0.3, 0.4, 0.5), (0.0025, 0.005), (0.85, 0.9, 0.95))
    return max(
        (replace(rules, count_score=s, count_overlap=o, small_area=a, small_score=t) for s, o, a, t in grid),
        key=lambda each: sum(figures.is_count_right(scene, len(each.counted(seen))) for scene, seen in found),
    )


def is_fair(scene: Labelled) -> bool:
    """DETR learned from train2017. Pictures without people are too few to leave those of it out."""
    return scene.entry.get("coco_split") != "train2017" or not scene.people


def main(data: Path, cache: Path) -> None:
    scenes = datasets.load(data / "scenes-train")
    fair = [scene for scene in scenes if is_fair(scene)]
    cache.mkdir(parents=True, exist_ok=True)
    sightings = sightings_of(fair, cache / "sightings.npz")
    features = patch_features(scenes, cache / "features.npy")
    has_person = np.array([bool(scene.people) for scene in scenes], np.float32)

    odds = held_out_odds(features, has_person)[[is_fair(scene) for scene in scenes]]
    rules = set_rules(fair, sightings, odds)
    RULES_FILE.write_text(json.dumps(asdict(rules), indent=2) + "\n")
    gate = train_gate(features, has_person, np.arange(len(scenes)))
    np.savez(
        GATE_FILE, **{name: layer.astype(np.float16) for name, layer in gate.patch_odds.arrays().items()}
    )

    records = [
        findings_record(rules.apply(*each, (1000, 1000))) for each in zip(sightings, odds, strict=True)
    ]
    print(rules, figures.presence_figures(list(zip(fair, records, strict=True))), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
