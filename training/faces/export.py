"""Write the face network of WORK into the package, in int8. Needs the `training` extra.

    python -m training.faces.export DATA WORK

training.faces.levels then sets its thresholds.
"""

import argparse
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_static

from detector.faces.finder import MODEL
from training.faces.examples import SIDE, Mosaics
from training.faces.labels import marked
from training.faces.network import FaceNetwork

_SAMPLES = 32


def main(data: Path, work: Path) -> None:
    mosaics, rng = Mosaics(marked(data / "scenes-train", work)), np.random.default_rng(0)
    samples = [{"pixels": mosaics(rng)[0][None]} for _ in range(_SAMPLES)]
    network, exact = FaceNetwork().eval(), work / "faces.onnx"
    network.load_state_dict(torch.load(work / "faces.pt", "cpu"))
    torch.onnx.export(
        network,
        torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8),
        exact,
        input_names=["pixels"],
        output_names=["maps"],
        dynamic_axes={"pixels": {1: "height", 2: "width"}},
        opset_version=20,
        dynamo=False,
    )
    last = [node.name for node in onnx.load(exact).graph.node][-2:]
    quantize_static(
        exact,
        MODEL,
        SimpleNamespace(get_next=iter([*samples, None]).__next__),
        per_channel=True,
        reduce_range=True,  # Without VNNI, products of full bytes overflow.
        activation_type=QuantType.QUInt8,
        nodes_to_exclude=last,  # Odds and places have very different ranges.
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    main(**vars(parser.parse_args()))
