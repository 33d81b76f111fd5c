"""A training loop that fits its schedule to the minutes given, on a GPU if there is one."""

import argparse
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_WARM_UP = 100

Batches = Callable[[np.random.Generator], Iterator[Sequence[np.ndarray]]]


class _Stream(IterableDataset):
    def __init__(self, batches: Batches) -> None:
        self._batches = batches

    def __iter__(self) -> Iterator[Sequence[np.ndarray]]:
        return self._batches(np.random.default_rng(torch.initial_seed()))


def arguments(description: str, *paths: str) -> dict[str, Any]:
    """Of a script that calls `fit`. Loaders would only take a processor's cores from the network."""
    parser, on_gpu = argparse.ArgumentParser(description=description), DEVICE.type == "cuda"
    for name in paths:
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=9 if on_gpu else 75)
    parser.add_argument("--loaders", type=int, default=os.cpu_count() // 2 if on_gpu else 0)
    parser.add_argument("--batch", type=int, default=64 if on_gpu else 16)
    return vars(parser.parse_args())


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Callable[..., Tensor],
    batches: Batches,
    minutes: float,
    loaders: int,
    checkpoint: Path,
) -> nn.Module:
    """The running mean of `network`, saved as it goes. `losses` takes the network and a batch's arrays."""
    cv2.setNumThreads(0)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.95), use_buffers=True)
    peaks = [group["lr"] for group in optimiser.param_groups]
    stream = DataLoader(_Stream(batches), None, num_workers=loaders, pin_memory=DEVICE.type == "cuda")
    began, recent = time.monotonic(), []
    for step, batch in enumerate(stream, 1):
        left = 1 - (time.monotonic() - began) / (60 * minutes)
        if left <= 0:
            break
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * min(step / _WARM_UP, 1, 1.4 * left)
        optimiser.zero_grad()
        parts = losses(network, *(each.to(DEVICE, non_blocking=True) for each in batch))
        parts.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimiser.step()
        recent.append(parts.detach())
        if step % 4 == 0:
            mean.update_parameters(network)
        if step % 250 == 0:
            print(
                step, f"{left:.0%} left:", torch.stack(recent).mean(dim=0).cpu().numpy().round(3), flush=True
            )
            recent.clear()
            torch.save(mean.module.state_dict(), checkpoint)
    print(step, "steps")
    torch.save(mean.module.state_dict(), checkpoint)
    return mean.module.eval()
