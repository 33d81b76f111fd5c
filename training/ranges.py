"""Measure the activation ranges that the int8 conversion needs.

    python -m training.ranges DATA

Writes detector/networks/data/ranges.npz: for each site, the mean, the least and the greatest value of
each channel. The pictures and captions are from scenes-train.
"""

import argparse
import random
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from detector.networks import DATA
from detector.networks.convert.graph import Array
from detector.networks.convert.layers import Layers
from detector.networks.convert.writing import NETWORKS, write_vocabulary
from detector.networks.detr.inputs import box_inputs
from detector.networks.engine import picture_inputs
from detector.networks.session import Session, run_batched
from detector.networks.text import Vocabulary
from devtools import datasets

PICTURES = 40


def measure(name: str, inputs: Iterable[dict[str, Array]], scratch: Path) -> dict[str, Array]:
    layers = Layers()
    NETWORKS[name].build(layers)
    (scratch / "sites.onnx").write_bytes(layers.finish(layers.sites))
    session = Session(scratch / "sites.onnx")
    seen: dict[str, list[Array]] = {site: [] for site in layers.sites}
    for each in inputs:
        for site, values in run_batched(session, [each], 1, dict)[0].items():
            axes = (1, 2) if values.ndim == 3 else 0
            seen[site].append(np.stack([values.mean(axes), values.min(axes), values.max(axes)]))
    ranges = {}
    for site, rows in seen.items():
        means, lows, highs = np.stack(rows, axis=1)
        ranges[site] = np.stack([means.mean(axis=0), lows.min(axis=0), highs.max(axis=0)]).astype(np.float16)
    return ranges


def main(data: Path) -> None:
    scenes = datasets.load(data / "scenes-train")
    chosen = random.Random(0).sample([scene for scene in scenes if "captions" in scene.entry], PICTURES)
    images = [Image.open(scene.path).convert("RGB") for scene in chosen]
    images[::8] = [image.convert("L").convert("RGB") for image in images[::8]]
    # Queries are single words as often as sentences.
    texts = [scene.entry["captions"][0] for scene in chosen]
    texts += list(datasets.categories(data / "scenes-train").values())[::2]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        write_vocabulary(scratch)
        vocabulary = Vocabulary(scratch)
        ranges = {
            **measure("picture", map(picture_inputs, images), scratch),
            **measure("boxes", map(box_inputs, images), scratch),
            **measure("text", ({"tokens": vocabulary.tokens(text)} for text in texts), scratch),
        }
    np.savez_compressed(DATA / "ranges.npz", allow_pickle=False, **ranges)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
