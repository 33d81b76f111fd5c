"""Train the face network, or go on from the one in WORK. Needs the `training` extra.

    hf download timm/resnet18.a1_in1k model.safetensors
    python -m training.faces.fit DATA RESNET WORK [--minutes N] [--loaders N] [--batch N]

It follows training.faces.teacher. training.faces.export then writes it into the package.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from detector.faces import maps
from training.augmenting import preload
from training.faces.examples import Mosaics
from training.faces.labels import is_held_out, marked
from training.faces.network import FaceNetwork
from training.loop import DEVICE, arguments, fit

SETS = ("scenes-train", "actions-train", "dressed-train", "poses-train", "empty-train")
_PARTS = ((maps.SIZE, 1.0), (maps.CENTRE, 2.0), (maps.PLACES, 0.8), (maps.VISIBLE, 0.15), (maps.BODY, 0.2))


def losses(network: FaceNetwork, pixels: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Of finding heads and of describing them."""
    with torch.autocast(DEVICE.type, torch.bfloat16):
        said = network(pixels)
    importance = torch.zeros(maps.CHANNELS, device=DEVICE)
    for channels, weight in _PARTS:
        importance[channels] = weight
    known, targets = ~targets.isnan(), targets.nan_to_num()
    entropy = functional.binary_cross_entropy_with_logits

    odds, truth = said[..., :2], targets[..., :2]
    finding = entropy(odds, truth, reduction="none") * (odds.sigmoid() - truth).abs() * weights[..., :2]
    errors = functional.smooth_l1_loss(said, targets, reduction="none", beta=0.03)
    errors[..., maps.VISIBLE] = entropy(said[..., maps.VISIBLE], targets[..., maps.VISIBLE], reduction="none")
    describing = errors * (known * importance * weights[..., 2:])
    return torch.stack([finding.sum(), describing.sum()]) / weights[..., 2].sum().clamp(min=1)


def main(data: Path, resnet: Path, work: Path, minutes: float, loaders: int, batch: int) -> None:
    torch.manual_seed(0)
    pictures = [each for name in SETS for each in marked(data / name, work) if not is_held_out(each.picture)]
    if loaders:
        preload(each.picture.path for each in pictures)
    mosaics = Mosaics(pictures)

    def batches(rng: np.random.Generator) -> Iterator[list[np.ndarray]]:
        while True:
            yield [np.stack(each) for each in zip(*(mosaics(rng) for _ in range(batch)), strict=True)]

    network = FaceNetwork().to(DEVICE, memory_format=torch.channels_last)
    checkpoint = work / "faces.pt"
    rate, weights = (1.5e-3, torch.load(checkpoint)) if checkpoint.exists() else (4e-3, load_file(resnet))
    network.load_state_dict(weights, strict=False)
    for layer in (
        network.conv1,
        network.bn1,
        network.layer1,
    ):  # A processor's time is better spent on the rest.
        layer.requires_grad_(DEVICE.type == "cuda")
    optimiser = torch.optim.AdamW(
        network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.03, fused=True
    )
    fit(network, optimiser, losses, batches, minutes, loaders, checkpoint)


if __name__ == "__main__":
    main(**arguments(__doc__, "data", "resnet", "work"))
