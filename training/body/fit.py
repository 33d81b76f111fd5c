"""Train the body network into WORK, or go on from there. Needs the `training` extra.

    pip download --no-deps mediapipe==0.10.14
    python -m training.body.fit DATA WHEEL WORK [--minutes N] [--loaders N] [--batch N]

training.body.export then writes the network into the package.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from training.augmenting import preload
from training.body.examples import example
from training.body.losses import batched, losses, scores
from training.body.network import BodyNetwork
from training.body.people import Subject, is_held_out, subjects
from training.loop import DEVICE, arguments, fit

SHARES = {"poses-train": 0.4, "scenes-train": 0.54, "dressed-train": 0.06}
PRETRAINED_RATE, NEW_RATE, SMALL_RATE = 2.5e-3, 1e-3, 3e-3


def batches(sets: Sequence[Sequence[Subject]], size: int, rng: np.random.Generator) -> Iterator[list]:
    people = [each for some in sets for each in some]
    others = [each for each in people if each.masks[0] is not None and each.annotation["area"] > 4000]
    chances = []
    for some, share in zip(sets, SHARES.values(), strict=True):
        weights = np.array([_worth(each) for each in some])
        chances += list(share * weights / weights.sum())
    by_shape = defaultdict(list)
    while True:
        for row in rng.choice(len(people), 1024, p=chances):
            made = example(people[row], rng, others)
            by_shape[made.pixels.shape].append(made)
            if len(by_shape[made.pixels.shape]) == size:
                yield batched(by_shape.pop(made.pixels.shape))


def _worth(subject: Subject) -> float:
    """LSP's own labels are far cleaner than its extension's, and a mask without joints teaches less."""
    return 2.5 if subject.picture.entry["origin"].startswith("lsp/") else 1 if subject.weights.any() else 0.5


def optimiser_for(network: BodyNetwork) -> torch.optim.AdamW:
    by_rate = defaultdict(list)
    for name, parameter in network.named_parameters():
        if name.startswith("trunk"):
            by_rate[PRETRAINED_RATE if parameter.ndim > 1 else NEW_RATE].append(parameter)
        elif parameter.requires_grad:
            by_rate[SMALL_RATE if "masks" in name else NEW_RATE].append(parameter)
    groups = [{"params": parameters, "lr": rate} for rate, parameters in by_rate.items()]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)


def main(data: Path, wheel: Path, work: Path, minutes: float, loaders: int, batch: int) -> None:
    torch.manual_seed(0)
    sets = {name: subjects(data / name) for name in SHARES}
    everyone = [each for some in sets.values() for each in some]
    preload(each.picture.path for each in everyone)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: each.extent, everyone))
    taught = [[each for each in some if not is_held_out(each.picture)] for some in sets.values()]
    network = BodyNetwork(wheel).to(DEVICE, memory_format=torch.channels_last)
    if (work / "body.pt").exists():
        network.load_state_dict(torch.load(work / "body.pt", DEVICE))
    stream = partial(batches, taught, batch)
    network = fit(network, optimiser_for(network), losses, stream, minutes, loaders, work / "body.pt")
    torch.backends.cudnn.benchmark = False
    for name, some in sets.items():
        held = [example(each) for each in some if is_held_out(each.picture)]
        print(name, scores(network, held[:300]), flush=True)


if __name__ == "__main__":
    main(**arguments(__doc__, "data", "wheel", "work"))
