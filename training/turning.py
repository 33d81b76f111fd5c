"""Learn which way up a picture is, from the picture tower's features. It wants a GPU.

    python -m training.turning DATA [--seconds 100]

Writes detector/networks/data/turning.npz, and prints what it does to the pictures that it has not seen.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.networks import DATA
from detector.networks.shapes import GATE_BLOCKS, GRID, WIDTH
from devtools import datasets
from training.tower import (
    DEVICE,
    Tower,
    batches,
    fast,
    fit,
    is_held_out,
    layers,
    random_window,
    read_all,
    relit,
    squashed,
)

SETS = ("scenes-train", "actions-train", "empty-train", "dressed-train", "poses-train")


@torch.no_grad()
def quarters(tower: Tower, pixels: Tensor) -> Tensor:
    """The mean features of each quarter of each picture."""
    with fast():
        features = tower(pixels, merging=True)[1]
    return features.reshape(len(pixels), 2, GRID // 2, 2, GRID // 2, -1).mean(dim=(2, 4)).flatten(1, 2)


def main(data: Path, seconds: float) -> None:
    torch.manual_seed(0)
    pictures = [each for name in SETS for each in datasets.load(data / name)]
    pixels, is_held = read_all(pictures), np.array([is_held_out(each) for each in pictures])
    taught = np.flatnonzero(~is_held)

    def examples(rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int]]:
        rgb = pixels[rng.choice(taught)]
        upright = squashed(relit(rgb[random_window(rgb.shape, 0.75, rng)], rng, grey=0.2))
        for turns in range(4):
            yield np.rot90(upright, turns).copy(), turns

    tower = Tower()
    seen = [(quarters(tower, shown), turns.to(DEVICE)) for _, (shown, turns) in batches(examples, seconds, 2)]
    features, labels = map(torch.cat, zip(*seen, strict=True))
    each_quarter = nn.Dropout(0.3), nn.Linear(WIDTH * len(GATE_BLOCKS), 96), nn.ReLU()
    model = nn.Sequential(*each_quarter, nn.Flatten(), nn.Linear(4 * 96, 4)).to(DEVICE)
    fit(
        model,
        lambda rows: functional.cross_entropy(model(features[rows]), labels[rows]),
        len(labels),
        8,
        1e-3,
    )
    np.savez(DATA / "turning.npz", **layers(model))

    held = torch.tensor(np.stack([squashed(pixels[row]) for row in np.flatnonzero(is_held)]))
    with torch.no_grad():
        views = (held.rot90(turns, (1, 2)).split(128) for turns in range(4))
        odds = torch.stack(
            [torch.cat([model(quarters(tower, x).float()) for x in view]) for view in views], 1
        )
    print(f"{len(labels)} examples. Of {len(held)} other pictures:")
    upright, sideways = odds[:, 0] - odds[:, 0, :1], odds[:, 1] - odds[:, 1, :1]
    rows = torch.arange(len(held), device=DEVICE)
    for least in range(2, 16, 2):
        shares = []
        for turns, first in ((0, upright), (1, sideways)):
            best, guess = first.max(dim=1)
            after = odds[rows, (turns - guess) % 4]
            is_turned = (best > 1) & (best + after[:, 0] - after[rows, -guess % 4] > least)
            shares.append(100 * (is_turned & (guess == 1) if turns else is_turned).float().mean().item())
        print(f"from odds of {least}: {shares[0]:.2f}% of upright ones turned, {shares[1]:.1f}% set right")
    np.save("/tmp/turning-odds.npy", odds.cpu().numpy())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=100)
    main(**vars(parser.parse_args()))
