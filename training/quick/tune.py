"""Tune the first look's small tower and its gate to say what the full ones say. It wants a GPU.

    python -m training.quick.tune DATA [--seconds 200]

Writes detector/networks/data/quick.npz and quick_gate.npz. One fold is left out for training.quick.calibrate.
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.networks import DATA
from detector.networks.gate import BEST_PATCHES
from detector.networks.shapes import GATE_BLOCKS, QUICK_GRID, WIDTH
from devtools import datasets
from training.tower import (
    DEVICE,
    POSITIONS,
    Tower,
    batches,
    fast,
    is_held_out,
    layers,
    random_window,
    read_all,
    relit,
    squashed,
)

SETS = {"scenes-train": 6, "actions-train": 4, "empty-train": 3, "dressed-train": 1, "poses-train": 1}
"""With how often each of their pictures is drawn."""
RANK = 12


def best_patches(odds: Tensor) -> Tensor:
    return odds.float().topk(BEST_PATCHES, dim=-2).values.mean(dim=(-2, -1))


def main(data: Path, seconds: float) -> None:
    torch.manual_seed(0)
    pictures = [each for name in SETS for each in datasets.load(data / name) if not is_held_out(each)]
    pixels = read_all(pictures)
    drawn = np.repeat(range(len(pictures)), [SETS[each.path.parents[1].name] for each in pictures])

    def examples(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        row = rng.choice(drawn)
        window = random_window(pixels[row].shape, rng.choice([0.35, 0.85]), rng)
        full = squashed(relit(pixels[row][window], rng, recoloured=0.1))
        yield full, squashed(full, QUICK_GRID), not pictures[row].people

    with np.load(DATA / "gate.npz") as stacks:
        first, last = (torch.tensor(each, device=DEVICE)[:, None].float() for each in stacks.values())
    teacher, student = Tower(), Tower(QUICK_GRID, RANK)
    width = WIDTH * len(GATE_BLOCKS)
    gate = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, 128), nn.ReLU(), nn.Linear(128, 1)).to(DEVICE)
    groups = [student.learned.parameters(), [student.positions], gate.parameters()]
    optimiser = torch.optim.AdamW([{"params": each} for each in groups], betas=(0.9, 0.98), fused=True)
    for step, (passed, (full, small, is_empty)) in enumerate(batches(examples, seconds, workers=7)):
        with torch.no_grad(), fast():
            wanted, features = teacher(full)
            hidden = (torch.einsum("bpw,gwh->gbph", features, first[:, 0, :-1]) + first[:, :, -1:]).relu()
            odds = best_patches(hidden @ last[:, :, :-1] + last[:, :, -1:]).mean(dim=0)
        with fast():
            embedding, features = student(small)
            said = best_patches(gate(features))
        chances = odds.sigmoid() * ~is_empty.to(DEVICE)
        distance = (1 - (embedding * wanted).sum(dim=1)).mean()
        confusion = functional.binary_cross_entropy_with_logits(said, chances)
        for group, rate in zip(optimiser.param_groups, (1.5e-3, 1e-3, 3e-4), strict=True):
            group["lr"] = rate * min((step + 1) / 30, (1 + math.cos(math.pi * passed)) / 2)
        optimiser.zero_grad()
        (distance + 0.03 * confusion).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1)
        optimiser.step()
        if step % 200 == 0:
            print(f"step {step}: distance {distance.item():.4f}, gate {confusion.item():.3f}", flush=True)

    learned = {POSITIONS: student.positions}
    for name, (up, down) in student.updates.items():
        learned |= {f"{name}.up": up, f"{name}.down": down}
    arrays = {f"vision_model.{name}": each.detach().half().cpu().numpy() for name, each in learned.items()}
    np.savez(DATA / "quick.npz", **arrays)
    np.savez(DATA / "quick_gate.npz", **layers(gate))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=200)
    main(**vars(parser.parse_args()))
