"""Training the gate, which judges presence from the picture tower's patches."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import torch
from torch import nn

from detector.networks.doubt import reconsidered
from detector.networks.gate import BEST_PATCHES, gate_odds
from detector.perceptron import Perceptron
from devtools.datasets import FOLDS, Labelled

EPOCHS = 3
BATCH = 16


def train_gate(features: Sequence[np.ndarray], scenes: Sequence[Labelled], rows: np.ndarray) -> Perceptron:
    """Only pictures are labelled, so each teaches through its most person-like patches."""
    torch.manual_seed(0)
    has_person = np.array([bool(scene.people) for scene in scenes], np.float32)
    first, last = nn.Linear(features[0].shape[1], 128), nn.Linear(128, 1)
    model = nn.Sequential(first, nn.ReLU(), last)
    batches = [
        batch
        for epoch in range(EPOCHS)
        for batch in np.array_split(np.random.default_rng(epoch).permutation(rows), len(rows) // BATCH)
    ]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-4, total_steps=len(batches), pct_start=0.1)
    room = torch.empty(max(map(len, batches)), *features[0].shape)
    for batch in batches:
        patches = room[: len(batch)].copy_(torch.from_numpy(np.stack([features[row] for row in batch])))
        with torch.no_grad():
            best = model(patches).topk(BEST_PATCHES, dim=1).indices
        odds = model(nn.functional.dropout(patches.take_along_dim(best, dim=1), 0.3)).mean(dim=(1, 2))
        loss = nn.functional.binary_cross_entropy_with_logits(odds, torch.from_numpy(has_person[batch]))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    layers = (torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in (first, last))
    return Perceptron(tuple(layers))


def train_gates(features: Sequence[np.ndarray], scenes: Sequence[Labelled]) -> tuple[Perceptron, ...]:
    """One for each fold, which has not seen that fold."""
    folds = np.array([scene.fold for scene in scenes])
    return tuple(train_gate(features, scenes, np.flatnonzero(folds != fold)) for fold in range(FOLDS))


def held_out_odds(
    gates: Sequence[Perceptron], features: Sequence[np.ndarray], scenes: Sequence[Labelled]
) -> np.ndarray:
    """Each picture's odds from the gate that has not seen it."""
    pairs = zip(features, scenes, strict=True)
    return np.array([gate_odds(patches.astype(np.float32), [gates[scene.fold]]) for patches, scene in pairs])


def stacked(gates: Sequence[Perceptron]) -> dict[str, np.ndarray]:
    """As `shipped_gates` reads them."""
    stacks = (np.array(each, np.float16) for each in zip(*(gate.layers for gate in gates), strict=True))
    return Perceptron(tuple(stacks)).arrays()


def settled(
    first: Sequence[float],
    second_look: Callable[[int], float],
    thresholds: Callable[[np.ndarray], Sequence[float]],
) -> tuple[np.ndarray, Sequence[float]]:
    """The odds after second looks, and their thresholds, which in turn decide who gets a second look."""
    odds, second_look = np.array(first), cache(second_look)
    for _ in range(4):
        levels = thresholds(odds)
        odds = np.array([reconsidered(each, levels, partial(second_look, n)) for n, each in enumerate(first)])
    return odds, thresholds(odds)
