"""Learn to say, from a picture's features, what SigLIP 2 would make of one person's crop. It wants a GPU.

    python -m training.appearance.distil DATA [--seconds 200]

Writes detector/networks/data/appearance.npz. Only outlines are labels; people are pasted into scenes.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.networks import DATA
from detector.networks.appearance import BANDS, SIDE, bands
from detector.networks.shapes import FOCUS, GATE_BLOCKS, WIDTH
from devtools import datasets
from devtools.datasets import Labelled
from devtools.pictures import Rgb, annotation_mask, read_rgb
from training.tower import (
    DEVICE,
    Tower,
    batches,
    fast,
    fit,
    is_held_out,
    layers,
    random_window,
    relit,
    squashed,
)

Scene = tuple[Rgb, np.ndarray]
"""Pixels, and the number of the person whom each belongs to, or 0."""
_GREY = 128


def read_scene(picture: Labelled) -> Scene:
    rgb = read_rgb(picture.path)
    owners = np.zeros(rgb.shape[:2], np.uint8)
    for number, person in enumerate((each for each in picture.people if not each["iscrowd"]), 1):
        owners[annotation_mask(picture, person)] = number
    return rgb, owners


def around(mask: np.ndarray, narrowest: float) -> tuple[slice, slice]:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    across, down = round(max(0.08 * width, (narrowest * height - width) / 2)), round(0.04 * height)
    return slice(max(0, y - down), y + height + down), slice(max(0, x - across), x + width + across)


def cut_outs(scenes: list[Scene]) -> list[Scene]:
    masks = ((rgb, owners == n) for rgb, owners in scenes for n in np.flatnonzero(sizes(owners) > 3000))
    return [
        (rgb[place], mask[place].astype(np.uint8)) for rgb, mask in masks for place in [around(mask, 0.5)]
    ]


def sizes(owners: np.ndarray) -> np.ndarray:
    return cv2.calcHist([owners], [0], None, [256], [0, 256]).ravel() * (np.arange(256) > 0)


def compose(scene: Scene, guests: list[Scene], rng: np.random.Generator) -> Scene:
    """The guests stand side by side in the scene, with or without their own backgrounds."""
    window = random_window(scene[0].shape, 0.6, rng)
    rgb, owners = relit(scene[0][window], rng, 0.15, grey=0.04), scene[1][window].copy()
    tall, is_framed = rng.uniform(0.35, 1.15), rng.random() < 0.4
    for number, (person, mask) in enumerate(guests):
        scale = min(np.divide(owners.shape, mask.shape) * (min(1, tall * rng.uniform(0.85, 1.15)), 0.7))
        width, height = size = [max(1, int(side * scale)) for side in mask.shape[::-1]]
        flip = slice(None, None, rng.choice([1, -1]))
        person = relit(cv2.resize(person, size)[:, flip], rng, 0.35, grey=0.02)
        mask = cv2.resize(mask, size)[:, flip] > 0
        centre = (number + rng.uniform(0.3, 0.7)) / len(guests) * owners.shape[1]
        left = int(np.clip(centre - width / 2, 0, owners.shape[1] - width))
        top = rng.integers(len(owners) - height + 1)
        place = np.s_[top : top + height, left : left + width]
        np.copyto(rgb[place], person, where=is_framed or mask[..., None])
        np.copyto(owners[place], mask * np.uint8(200 + number), where=is_framed or mask)
    return rgb, owners


def examples(scenes: list[Scene], pools: list[list[Scene]], rng: np.random.Generator) -> Iterator[tuple]:
    """A picture, one person's bands, and their crop without other people and without anything else."""
    chosen = (pools[rng.integers(2)] for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3, 3, 5])))
    rgb, owners = compose(scenes[rng.integers(len(scenes))], [p[rng.integers(len(p))] for p in chosen], rng)
    whole, small = squashed(rgb), cv2.resize(owners, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
    for number in rng.permutation(np.flatnonzero(sizes(small) > 120))[:3]:
        if sizes(small)[number] < 0.25 * np.prod(cv2.boundingRect((small == number).view(np.uint8))[2:]):
            continue  # Mostly hidden.
        place = around(owners == number, 0.6)
        crop = cv2.resize(rgb[place], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        whose = cv2.resize(owners[place], (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
        near = cv2.dilate((whose == number).view(np.uint8), np.ones((5, 5), np.uint8))
        views = [cv2.copyTo(crop, kept, np.full_like(crop, _GREY)) for kept in (near | (whose == 0), near)]
        yield whole, *bands(whole, (small == number).view(np.uint8)), *views


class Head(nn.Module):
    """As detector/networks/appearance.py runs it."""

    def __init__(self) -> None:
        super().__init__()
        self.band = nn.Sequential(nn.Dropout(0.15), nn.Linear(WIDTH * len(GATE_BLOCKS), 224), nn.ReLU())
        hidden = nn.Linear(BANDS * (224 + 64) + 2 * WIDTH + 1, 512)
        self.rest = nn.Sequential(nn.Dropout(0.05), hidden, nn.ReLU(), nn.Linear(512, WIDTH))

    def forward(self, means: Tensor, colours: Tensor, pooled: Tensor, whole: Tensor, cover: Tensor) -> Tensor:
        """Each input is brought to about unit size."""
        inputs = self.band(means).flatten(1), 4 * colours.flatten(1), 25 * pooled, 25 * whole, cover.log()
        return functional.normalize(pooled + self.rest(torch.cat(inputs, 1)).float() / 25, dim=1)


def collect(tower: Tower, scenes: list[Scene], dressed: list[Scene], seconds: float) -> list[Tensor]:
    """The inputs of `Head`, and last what it should say."""
    make, seen = partial(examples, scenes + dressed[::3], [cut_outs(scenes), cut_outs(dressed)]), []
    for _, (whole, covers, colours, *views) in batches(make, seconds, workers=5):
        covers = covers.to(DEVICE)
        with torch.no_grad(), fast():
            embedding, features = tower(whole, merging=True)
            means = covers / covers.sum(dim=2, keepdim=True).clip(min=1e-6) @ features
            pooled = tower.pool(features[..., -WIDTH:], covers.sum(dim=1), FOCUS)
            wanted = functional.normalize(sum(tower(view)[0] for view in views), dim=1)
        seen.append((means, colours.to(DEVICE), pooled, embedding, covers.sum(dim=(1, 2))[:, None], wanted))
    return [torch.cat(each) for each in zip(*seen, strict=True)]


def learn(taught: list[Tensor], held: list[Tensor], epochs: int = 10, contrast: float = 0.02) -> Head:
    """`contrast` weighs telling each person's crop from the others of a batch, beside being near it."""
    head = Head().to(DEVICE)

    def cosines(examples: list[Tensor], rows: Tensor | slice) -> Tensor:
        *inputs, wanted = (each[rows].float() for each in examples)
        said = head(*inputs)
        with torch.autocast(DEVICE, enabled=False):
            return said @ wanted.T

    def loss(rows: Tensor) -> Tensor:
        pairs = cosines(taught, rows)
        return 1 - pairs.diag().mean() - contrast * (50 * pairs).log_softmax(dim=0).diag().mean()

    fit(head, loss, len(taught[0]), epochs, 1.5e-3)
    for name, examples in (("taught", taught), ("other", held)):
        pairs = cosines(examples, slice(2000))
        first = (pairs.diag() >= pairs.amax(dim=0)).float().mean()
        print(f"{name} people: cosine to their crop {pairs.diag().mean():.3f}, nearest to it {first:.1%}")
    return head


def gather(data: Path, seconds: float) -> tuple[list[Tensor], list[Tensor]]:
    """Examples to learn from, and some of the pictures that are held out."""
    masked = [each for each in datasets.load(data / "scenes-train") if "masks" in each.entry["has"]]
    tower, sets = Tower(), (masked, datasets.load(data / "dressed-train"))

    def part(is_held: bool, seconds: float) -> list[Tensor]:
        with ThreadPoolExecutor(8) as threads:
            chosen = ([each for each in pictures if is_held_out(each) == is_held] for pictures in sets)
            scenes, dressed = (list(threads.map(read_scene, pictures)) for pictures in chosen)
        return collect(tower, scenes, dressed, seconds)

    return part(False, seconds), part(True, seconds / 60)


def main(data: Path, seconds: float) -> None:
    torch.manual_seed(0)
    np.savez(DATA / "appearance.npz", **layers(learn(*gather(data, seconds))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=200)
    main(**vars(parser.parse_args()))
