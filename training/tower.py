"""SigLIP 2's picture tower in PyTorch, for the scripts that learn from many augmented pictures."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset

from detector.networks import hub
from detector.networks.shapes import GATE_BLOCKS, GRID, MERGES, PATCH, WIDTH
from devtools.datasets import Labelled
from devtools.pictures import Rgb, read_rgb

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
POSITIONS = "embeddings.position_embedding.weight"
_HEADS = 12


def fast() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16)


class Tower(nn.Module):
    """With a `rank`, its position table and a low-rank update of each linear layer can learn."""

    def __init__(self, grid: int = GRID, rank: int = 0) -> None:
        super().__init__()
        with safe_open(hub.SIGLIP.fetch(), "pt", DEVICE) as file:
            names = [name for name in file.keys() if name.startswith("vision_model.")]  # noqa: SIM118
            self.weights = {name.removeprefix("vision_model."): file.get_tensor(name) for name in names}
        table = self.weights[POSITIONS].T.reshape(1, WIDTH, GRID, GRID)
        table = functional.interpolate(table, grid, mode="bilinear", antialias=True)
        self.positions = nn.Parameter(table.reshape(WIDTH, -1).T.contiguous(), requires_grad=bool(rank))
        self.updates: dict[str, tuple[nn.Parameter, nn.Parameter]] = {}
        for name, weight in self.weights.items():
            if name.endswith(("_proj.weight", "fc1.weight", "fc2.weight")):
                self.weights[name] = weight.bfloat16()
                if rank:
                    up, down = torch.zeros(len(weight), rank), torch.randn(rank, weight.shape[1])
                    pair = up, down / weight.shape[1] ** 0.5
                    self.updates[name] = tuple(nn.Parameter(each.to(DEVICE)) for each in pair)
        self.learned = nn.ParameterList(each for pair in self.updates.values() for each in pair)

    def forward(self, pixels: Tensor, merging: bool = False) -> tuple[Tensor, Tensor]:
        """Bytes of shape (batch, side, side, 3) to what detector/networks/convert/siglip.py gives."""
        x = pixels.to(DEVICE, non_blocking=True).permute(0, 3, 1, 2) / 127.5 - 1
        x = functional.conv2d(x, *self._affine("embeddings.patch_embedding"), stride=PATCH)
        x = x.flatten(2).mT + self.positions
        sizes, features = torch.ones_like(x[..., :1]), []
        of_patch = torch.arange(x.shape[1], device=DEVICE).expand(len(x), -1)
        for number in range(12):
            block = f"encoder.layers.{number}"
            y = self._norm(f"{block}.layer_norm1", x).bfloat16()
            q, k, v = (self._linear(f"{block}.self_attn.{part}_proj", y) for part in "qkv")
            heads = (each.unflatten(2, (_HEADS, -1)).transpose(1, 2) for each in (q, k, v))
            bias = sizes.log().mT[:, None].to(q.dtype) if x.shape[1] < len(self.positions) else None
            y = functional.scaled_dot_product_attention(*heads, bias).transpose(1, 2).flatten(2)
            x = x + self._linear(f"{block}.self_attn.out_proj", y)
            if merging and number in MERGES:
                x, sizes, of_patch = _merge(x, sizes, of_patch, k, MERGES[number])
            x = x + self._mlp(block, self._norm(f"{block}.layer_norm2", x))
            if number in GATE_BLOCKS:
                plain = functional.layer_norm(x, [WIDTH], eps=1e-6).bfloat16()
                features.append(plain.take_along_dim(of_patch[..., None], 1))
        return self.pool(features[-1], torch.ones_like(of_patch)), torch.cat(features, 2)

    def pool(self, tokens: Tensor, cover: Tensor, focus: float = 1) -> Tensor:
        """Attention pooling of the last block's features, each patch weighed by its `cover`."""
        gain, shift = self._affine("post_layernorm")
        x = tokens * gain + shift
        weights = self.weights["head.attention.in_proj_weight"].chunk(3)
        biases = self.weights["head.attention.in_proj_bias"].chunk(3)
        sources = self.weights["head.probe"].expand(len(x), -1, -1), x, x
        q, k, v = (
            functional.linear(*each).unflatten(2, (_HEADS, -1)).transpose(1, 2)
            for each in zip(sources, weights, biases, strict=True)
        )
        scores = focus * (q @ k.mT).float() / q.shape[-1] ** 0.5 + (cover + 1e-6).log()[:, None, None]
        x = self._linear("head.attention.out_proj", (scores.softmax(-1) @ v).flatten(1)).float()
        return functional.normalize(x + self._mlp("head", self._norm("head.layernorm", x)), dim=1)

    def _affine(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, [WIDTH], *self._affine(name), eps=1e-6)

    def _linear(self, name: str, x: Tensor) -> Tensor:
        y = functional.linear(x, *self._affine(name))
        if update := self.updates.get(f"{name}.weight"):
            y = y + x @ update[1].T @ update[0].T
        return y

    def _mlp(self, block: str, x: Tensor) -> Tensor:
        hidden = functional.gelu(self._linear(f"{block}.mlp.fc1", x), approximate="tanh")
        return self._linear(f"{block}.mlp.fc2", hidden)


def _merge(x: Tensor, sizes: Tensor, of_patch: Tensor, keys: Tensor, removed: int) -> tuple[Tensor, ...]:
    """As detector/networks/convert/merging.py does."""
    unit = functional.normalize(keys.float(), dim=2)
    best, partners = (unit[:, ::2] @ unit[:, 1::2].mT).max(dim=2)
    ranks, odd = best.argsort(dim=1, descending=True).argsort(dim=1), partners.new_tensor(x.shape[1] // 2)
    places = torch.empty_like(x[..., 0], dtype=torch.long)
    places[:, 1::2] = torch.arange(x.shape[1] // 2, device=DEVICE)
    places[:, ::2] = torch.where(ranks < removed, partners, odd + ranks - removed)

    def summed(rows: Tensor) -> Tensor:
        return torch.zeros_like(rows[:, removed:]).scatter_add(1, places[..., None].expand_as(rows), rows)

    return summed(x * sizes) / summed(sizes), summed(sizes), places.take_along_dim(of_patch, 1)


def is_held_out(picture: Labelled) -> bool:
    """Nothing learns from a fifth of the pictures, so that they can set thresholds."""
    return picture.entry["id"] % 5 == 0


def read_all(pictures: Sequence[Labelled]) -> list[Rgb]:
    with ThreadPoolExecutor(8) as threads:
        return list(threads.map(read_rgb, [each.path for each in pictures]))


def squashed(rgb: Rgb, grid: int = GRID) -> Rgb:
    from PIL import Image

    return np.array(Image.fromarray(rgb).resize((grid * PATCH,) * 2, Image.Resampling.BILINEAR))


def random_window(shape: Sequence[int], least: float, rng: np.random.Generator) -> tuple[slice, slice]:
    """Each side is at least the share `least` of the picture's. Half the windows mirror it."""
    height, width = (max(1, round(side * rng.uniform(least, 1))) for side in shape[:2])
    top, left = rng.integers(shape[0] - height + 1), rng.integers(shape[1] - width + 1)
    mirrored = slice(left + width - 1, left - 1 if left else None, -1)
    return slice(top, top + height), mirrored if rng.random() < 0.5 else slice(left, left + width)


def relit(rgb: Rgb, rng: np.random.Generator, recoloured: float = 0, grey: float = 0.08) -> Rgb:
    """In another light. With the chances given, its colours change places or are lost."""
    mix = np.eye(3)[rng.permutation(3)] if rng.random() < recoloured else np.eye(3)
    colourfulness = 0 if rng.random() < grey else rng.uniform(0.75, 1.25)
    mix = colourfulness * mix + (1 - colourfulness) / 3
    light = rng.uniform(0.8, 1.2) * rng.normal(1, 0.04, (3, 1))
    return cv2.transform(np.ascontiguousarray(rgb), mix * light)


class _Endless(IterableDataset):
    def __init__(self, make: Callable[[np.random.Generator], Iterator[Any]]) -> None:
        self._make = make

    def __iter__(self) -> Iterator[Any]:
        cv2.setNumThreads(1)
        rng = np.random.default_rng(torch.initial_seed())
        while True:
            yield from self._make(rng)


def batches(
    make: Callable[[np.random.Generator], Iterator[Any]], seconds: float, workers: int
) -> Iterator[tuple[float, Any]]:
    """Batches of the examples that `make` yields, each with the share of `seconds` that has passed."""
    on_gpu = DEVICE == "cuda"
    loader = DataLoader(_Endless(make), 128 if on_gpu else 4, num_workers=workers * on_gpu, pin_memory=on_gpu)
    start = None
    for batch in loader:
        start = start or time.monotonic()
        if (passed := (time.monotonic() - start) / seconds) >= 1:
            return
        yield passed, batch


def fit(model: nn.Module, loss: Callable[[Tensor], Tensor], count: int, epochs: int, rate: float) -> None:
    """`loss` takes the rows of a batch among `count` stored examples."""
    steps = [rows for _ in range(epochs) for rows in torch.randperm(count, device=DEVICE).split(1024)]
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=len(steps) + 1, pct_start=0.15
    )
    for rows in steps:
        with fast():
            value = loss(rows)
        optimiser.zero_grad()
        value.backward()
        optimiser.step()
        schedule.step()
    model.eval()


def layers(model: nn.Module) -> dict[str, np.ndarray]:
    """Its linear layers in order, as `Perceptron` takes them."""
    linear = (each for each in model.modules() if isinstance(each, nn.Linear))
    stacks = (torch.vstack([each.weight.T, each.bias]).detach().half().cpu().numpy() for each in linear)
    return {f"layer{number}": stack for number, stack in enumerate(stacks)}
