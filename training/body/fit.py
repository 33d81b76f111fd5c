"""Train the body network, or go on from the checkpoint in WORK. Needs the `training` extra.

    pip download --no-deps mediapipe==0.10.14
    python -m training.body.fit DATA WHEEL WORK [--minutes N] [--threads N]

The schedule is fitted to the minutes given. training.body.export then writes the network into the package.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch

from training.body.examples import Example, example
from training.body.losses import batched, losses, scores
from training.body.network import BodyNetwork
from training.body.people import Subject, is_held_out, subjects

SHARES = {"poses-train": 0.55, "scenes-train": 0.35, "dressed-train": 0.10}
BATCH = 8
"""Larger batches leave the processor's cache, so two of this size make one step."""
PRETRAINED_RATE, NEW_RATE, SMALL_RATE = 2e-3, 1e-3, 3e-3
WARM_UP = 150
SAVE_SECONDS = 360


def batches(sets: Sequence[Sequence[Subject]], rng: np.random.Generator) -> Iterator[Example]:
    people = [each for some in sets for each in some]
    chances = []
    for some, share in zip(sets, SHARES.values(), strict=True):
        # LSP's own labels are far cleaner than its extension's.
        weights = np.array([2.5 if each.picture.entry["origin"].startswith("lsp/") else 1 for each in some])
        chances += list(share * weights / weights.sum())
    by_shape = defaultdict(list)
    while True:
        for row in rng.choice(len(people), 1024, p=chances):
            made = example(people[row], rng)
            by_shape[made.pixels.shape].append(made)
            if len(by_shape[made.pixels.shape]) == BATCH:
                yield batched(by_shape.pop(made.pixels.shape))


def optimiser_for(network: BodyNetwork) -> torch.optim.AdamW:
    by_rate = defaultdict(list)
    for name, parameter in network.named_parameters():
        if name.startswith("trunk"):
            by_rate[PRETRAINED_RATE if parameter.ndim > 1 else NEW_RATE].append(parameter)
        elif parameter.requires_grad:
            by_rate[SMALL_RATE if "masks" in name else NEW_RATE].append(parameter)
    groups = [{"params": parameters, "peak": rate} for rate, parameters in by_rate.items()]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)


def main(data: Path, wheel: Path, work: Path, minutes: float, threads: int) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    sets = {name: subjects(data / name) for name in SHARES}
    held = {
        name: [example(each) for each in [each for each in some if is_held_out(each.picture)][:200]]
        for name, some in sets.items()
    }
    network = BodyNetwork(wheel)
    optimiser, checkpoint = optimiser_for(network), work / "body.pt"
    steps, seconds = 0, 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        steps, seconds = state["steps"], state["seconds"]
    work.mkdir(parents=True, exist_ok=True)
    taught = [[each for each in some if not is_held_out(each.picture)] for some in sets.values()]
    stream = batches(taught, np.random.default_rng(steps))

    while seconds < 60 * minutes:
        began, until, recent = time.monotonic() - seconds, min(60 * minutes, seconds + SAVE_SECONDS), []
        while seconds < until:
            steps += 1
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(steps / WARM_UP, 1 - seconds / (60 * minutes))
            optimiser.zero_grad()
            for _ in range(2):
                parts = losses(network, next(stream))
                parts.sum().backward()
                recent.append(parts.detach())
            torch.nn.utils.clip_grad_norm_(network.parameters(), 20)
            optimiser.step()
            seconds = time.monotonic() - began
            if steps % 50 == 0:
                print(f"{steps * 2 * BATCH} crops, {seconds:.0f} s:", torch.stack(recent[-100:]).mean(dim=0))
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        torch.save(state | {"steps": steps, "seconds": seconds}, work / "body.partial")
        (work / "body.partial").replace(checkpoint)
        print({name: scores(network, examples) for name, examples in held.items()}, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "wheel", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=75)
    parser.add_argument("--threads", type=int, default=1)
    main(**vars(parser.parse_args()))
