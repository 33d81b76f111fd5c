"""Writing the files that the engine runs."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from detector.networks import DATA, hub
from detector.networks.convert.detr import detr
from detector.networks.convert.int8 import Int8Layers
from detector.networks.convert.layers import HalfLayers, Layers, Weights
from detector.networks.convert.siglip import picture_tower, quick_tower, region_pooling, text_tower


class Network(NamedTuple):
    source: hub.HubFile
    architecture: Callable[[Layers, Weights], dict[str, str]]

    def build(self, layers: Layers) -> dict[str, str]:
        with safe_open(self.source.fetch(), "numpy") as weights:
            return self.architecture(layers, weights.get_tensor)


NETWORKS: Mapping[str, Network] = {
    "picture": Network(hub.SIGLIP, picture_tower),
    "quick": Network(hub.SIGLIP, quick_tower),
    "pooling": Network(hub.SIGLIP, region_pooling),
    "text": Network(hub.SIGLIP, text_tower),
    "boxes": Network(hub.DETR, detr),
}


def write_networks(folder: Path) -> None:
    with np.load(DATA / "ranges.npz") as ranges:
        for name in NETWORKS:
            write_network(folder, name, Int8Layers(ranges))
    write_vocabulary(folder)


def write_half_networks(folder: Path) -> None:
    for name in NETWORKS.keys() - {"text"}:
        write_network(folder, name, HalfLayers())


def write_network(folder: Path, name: str, layers: Layers) -> None:
    (folder / f"{name}.onnx").write_bytes(layers.finish(NETWORKS[name].build(layers)))


def write_vocabulary(folder: Path) -> None:
    shutil.copyfile(hub.TOKENISER.fetch(), folder / "tokeniser.model")
    with safe_open(hub.SIGLIP.fetch(), "numpy") as weights:
        table = weights.get_tensor("text_model.embeddings.token_embedding.weight")
    np.save(folder / "tokens.npy", table.astype(np.float16))
