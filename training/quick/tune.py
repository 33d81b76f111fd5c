"""Tune the first look's small tower to give the embeddings that the full one gives.

    python -m training.quick.tune DATA

Writes detector/networks/data/quick.npz: a position table, and a low-rank update of each linear layer. Then
raise the edition in detector/networks/models.py, and run training.quick.gate.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from detector import Detector
from detector.networks import DATA, hub
from detector.networks.engine import picture_inputs
from detector.networks.shapes import GRID, MERGES, PATCH, QUICK_GRID, WIDTH
from devtools import datasets

SETS = ("scenes-train", "actions-train", "poses-train", "empty-train")
MOST_OF_A_SET = 1500
RANK, BATCH, STEPS = 8, 16, 600
POSITIONS = "embeddings.position_embedding.weight"


class QuickTower(nn.Module):
    """As detector/networks/convert/siglip.py builds it."""

    def __init__(self) -> None:
        super().__init__()
        with safe_open(hub.SIGLIP.fetch(), "pt") as file:
            names = [name for name in file.keys() if name.startswith("vision_model.")]  # noqa: SIM118
            self.weights = {name.removeprefix("vision_model."): file.get_tensor(name) for name in names}
        # The tower keeps its summary in a few patches near the corners. A resized table would blur them away.
        kept = [*range(QUICK_GRID // 2), *range(-QUICK_GRID // 2, 0)]
        self.positions = nn.Parameter(
            self.weights[POSITIONS].view(GRID, GRID, -1)[kept][:, kept].flatten(0, 1)
        )
        self.updates = {}
        for name, weight in self.weights.items():
            if name.endswith(("_proj.weight", "fc1.weight", "fc2.weight")) and name.startswith("encoder"):
                self.weights[name], (outputs, inputs) = weight.bfloat16(), weight.shape
                up, down = torch.zeros(outputs, RANK), torch.randn(RANK, inputs) / inputs**0.5
                self.updates[name] = nn.Parameter(up), nn.Parameter(down)

    @torch.autocast("cpu", torch.bfloat16)
    def forward(self, pixels: Tensor) -> Tensor:
        x = pixels.permute(0, 3, 1, 2) / 127.5 - 1
        x = functional.conv2d(x, *self._affine("embeddings.patch_embedding"), stride=PATCH)
        x = x.flatten(2).mT + self.positions
        sizes = torch.ones_like(x[..., :1])
        for number in range(12):
            block = f"encoder.layers.{number}"
            y = self._norm(f"{block}.layer_norm1", x)
            queries, keys, values = (self._linear(f"{block}.self_attn.{part}_proj", y) for part in "qkv")
            x = x + self._linear(f"{block}.self_attn.out_proj", _attend(sizes, queries, keys, values))
            if removed := MERGES[QUICK_GRID].get(number):
                totals = _merged(torch.cat([x * sizes, sizes], dim=2), keys, removed)
                x, sizes = totals[..., :-1] / totals[..., -1:], totals[..., -1:].detach()
            x = x + self._mlp(block, self._norm(f"{block}.layer_norm2", x))
        x = self._norm("post_layernorm", x)
        sources = self.weights["head.probe"].expand(len(x), -1, -1), x, x
        weights, biases = (self.weights[f"head.attention.in_proj_{n}"].chunk(3) for n in ("weight", "bias"))
        x = _attend(sizes, *map(functional.linear, sources, weights, biases))
        x = self._linear("head.attention.out_proj", x)[:, 0].float()
        return functional.normalize(x + self._mlp("head", self._norm("head.layernorm", x)))

    def _affine(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, [WIDTH], *self._affine(name), eps=1e-6).bfloat16()

    def _linear(self, name: str, x: Tensor) -> Tensor:
        y = functional.linear(x, *self._affine(name))
        update = self.updates.get(f"{name}.weight")
        return y + x @ update[1].T @ update[0].T if update else y

    def _mlp(self, block: str, x: Tensor) -> Tensor:
        return self._linear(f"{block}.mlp.fc2", functional.gelu(self._linear(f"{block}.mlp.fc1", x)))


def _attend(sizes: Tensor, *inputs: Tensor) -> Tensor:
    queries, keys, values = (each.unflatten(2, (12, -1)).transpose(1, 2) for each in inputs)
    scores = queries @ keys.mT / keys.shape[-1] ** 0.5 + sizes.log().mT[:, None]
    return (scores.softmax(dim=3) @ values).transpose(1, 2).flatten(2)


def _merged(rows: Tensor, keys: Tensor, removed: int) -> Tensor:
    """The sums of the rows that detector/networks/convert/merging.py joins."""
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        unit = functional.normalize(keys.float(), dim=2)
        cosines, partners = (unit[:, ::2] @ unit[:, 1::2].mT).max(dim=2, keepdim=True)
        order = cosines.argsort(dim=1, descending=True)
    even = rows[:, ::2].take_along_dim(order, dim=1)
    targets = partners.take_along_dim(order[:, :removed], dim=1).expand(-1, -1, rows.shape[2])
    return torch.cat([rows[:, 1::2].scatter_add(1, targets, even[:, :removed]), even[:, removed:]], dim=1)


def tune(paths: list[Path], wanted: np.ndarray) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    tower = QuickTower()
    learning = [tower.positions, *(each for pair in tower.updates.values() for each in pair)]
    optimiser = torch.optim.AdamW(learning, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 1.5e-3, total_steps=STEPS, pct_start=0.06, cycle_momentum=False
    )
    order = torch.cat([torch.randperm(len(paths)) for _ in range(STEPS * BATCH // len(paths) + 1)])
    for step, rows in enumerate(order.view(-1)[: STEPS * BATCH].split(BATCH)):
        images = (Image.open(paths[row]).convert("RGB") for row in rows)
        pixels = torch.tensor(np.stack([picture_inputs(image, QUICK_GRID)["pixels"] for image in images]))
        distance = 1 - (tower(pixels) * torch.tensor(wanted[rows])).sum(dim=1).mean()
        optimiser.zero_grad()
        distance.backward()
        nn.utils.clip_grad_norm_(learning, 1)
        optimiser.step()
        schedule.step()
        print(f"step {step}: distance {distance.item():.4f}", flush=True)
    learned = {POSITIONS: tower.positions}
    for name, (up, down) in tower.updates.items():
        learned |= {f"{name}.up": up, f"{name}.down": down}
    return {f"vision_model.{name}": each.detach().half().numpy() for name, each in learned.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, detector = parser.parse_args().data, Detector()
    paths = [each.path for name in SETS for each in datasets.load(data / name)[:MOST_OF_A_SET]]
    np.savez(DATA / "quick.npz", **tune(paths, np.stack([detector.embed(path) for path in paths])))
