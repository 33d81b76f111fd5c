"""Write a checkpoint of the body network into the package as int8. Needs the `training` extra.

    python -m training.body.export DATA WHEEL WORK

WORK also gets the network in float32, to compare with.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn.utils import parametrize

from detector.networks.body.network import MODEL
from training.body.examples import example
from training.body.fit import SHARES
from training.body.network import BodyNetwork
from training.body.people import is_held_out, subjects

CALIBRATION_CROPS = 32
"""From each set."""


class Probabilities(nn.Module):
    """`places` has a row for each joint: its map, flattened, and last its being out of view."""

    def __init__(self, network: BodyNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor, mark: Tensor) -> tuple[Tensor, Tensor]:
        maps, absent, masks = self.network(pixels, mark)
        return torch.cat([maps.flatten(2), absent[..., None]], dim=2).softmax(dim=2), masks.sigmoid()


class Crops(quantization.CalibrationDataReader):
    def __init__(self, data: Path) -> None:
        rng = np.random.default_rng(0)
        taught = (
            [each for each in subjects(data / name) if not is_held_out(each.picture)] for name in SHARES
        )
        self._left = [
            example(some[row], rng) for some in taught for row in rng.choice(len(some), CALIBRATION_CROPS)
        ]

    def get_next(self) -> dict[str, np.ndarray] | None:
        if not self._left:
            return None
        crop = self._left.pop()
        return {"pixels": crop.pixels[None], "mark": crop.mark[None]}


def write_float(wheel: Path, checkpoint: Path, to: Path) -> None:
    network = BodyNetwork(wheel)
    network.load_state_dict(torch.load(checkpoint)["network"])
    for layer in list(network.modules()):
        if parametrize.is_parametrized(layer):
            parametrize.remove_parametrizations(layer, "weight")
    torch.onnx.export(
        Probabilities(network).eval(),
        (torch.zeros(1, 256, 160, 3, dtype=torch.uint8), torch.zeros(1, 32, 20)),
        to,
        input_names=["pixels", "mark"],
        output_names=["places", "masks"],
        dynamic_axes={name: {axis: f"{name}{axis}" for axis in range(3)} for name in ("pixels", "mark")},
        opset_version=20,
        dynamo=False,
    )


def main(data: Path, wheel: Path, work: Path) -> None:
    write_float(wheel, work / "body.pt", work / "float32.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "wheel", "work"):
        parser.add_argument(name, type=Path)
    main(**vars(parser.parse_args()))
