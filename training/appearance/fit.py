"""Learn what SigLIP 2 would make of one person's crop, and what they wear, from a picture's pooled patches.

    python -m training.appearance.fit DATA

Writes detector/networks/data/appearance.npz. Then raise the appearance step's version, and run the scripts
that set where results by a person's looks end.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import Ridge

from detector.appearance import pooled
from detector.clothes import COLOUR_NAMES, GARMENTS, WEIGHTS
from detector.networks.engine import Networks
from detector.networks.models import prepare
from detector.networks.shapes import WIDTH
from detector.networks.text import TextEncoder
from training.appearance.colours import colour_texts, directions
from training.appearance.examples import examples, taught

LEAST_SHARE = 0.003
"""Of a picture. Less of a person is not learned from."""
LARGE_GARMENT = 0.07
GARMENT_GAIN, COLOUR_GAIN = 0.05, 0.06
"""What wearing a garment, and a part that is all of one colour, add to the cosine of their words."""


def ridge(inputs: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    model = Ridge(3).fit(inputs, wanted)
    return np.vstack([model.coef_.T, model.intercept_])


def learn(
    data: Path,
    inputs: np.ndarray,
    rows: np.ndarray,
    crops: np.ndarray,
    encode: Callable[[list[str]], np.ndarray],
) -> dict[str, np.ndarray]:
    """`rows` says whose crop each input shows. The people of dressed-train come first."""
    labels = json.loads((data / "dressed-train" / "garments.json").read_bytes())
    worn = [
        {g["name"]: g["share"] for g in labels[each.path.name]} for each in taught(data / "dressed-train")
    ]
    names = sorted(set().union(*worn))
    wears = np.array([[name in each for name in names] for each in worn], np.float32)
    words = encode([f"a person wearing {name}" for name in names])
    wanted = crops.copy()
    wanted[: len(worn)] += (
        GARMENT_GAIN
        * (wears - wears.mean(axis=0))
        @ directions(words - words.mean(axis=0), np.eye(len(names)), 0.02)
    )
    to_crop = ridge(inputs, wanted[rows] - inputs[:, :WIDTH]) + np.eye(inputs.shape[1] + 1, WIDTH)

    kinds = [[max(each.get(w, 0) for w in own.split()) for _, own in GARMENTS.values()] for each in worn]
    is_dressed = rows < len(worn)
    to_kinds = ridge(inputs[is_dressed], (np.array(kinds) >= LARGE_GARMENT)[rows[is_dressed]])

    texts, colours = colour_texts(data)
    texts = encode(texts)
    unused = np.linalg.eigh(texts.T @ texts + crops.T @ crops / 10)[1].T[: len(GARMENTS) * len(COLOUR_NAMES)]
    to_rest = np.eye(WIDTH) - unused.T @ unused
    return {
        "layer0": np.hstack([to_crop @ to_rest, to_kinds]),
        "colour_words": COLOUR_GAIN * directions(texts, colours, 0.1) @ to_rest,
        "pairs": unused.reshape(len(GARMENTS), len(COLOUR_NAMES), WIDTH),
    }


def main(data: Path) -> None:
    networks, (figures, scenes), inputs, rows = Networks(prepare()), examples(data), [], []
    for rgb, owners in scenes:
        if shown := [row for row in np.unique(owners) if row >= 0 and (owners == row).mean() > LEAST_SHARE]:
            inputs.append(
                pooled([owners == row for row in shown], networks.look(Image.fromarray(rgb)), networks)
            )
            rows += shown
    crops = np.array([networks.look(Image.fromarray(each.rgb)).embedding for each in figures])
    learned = learn(data, np.vstack(inputs), np.array(rows), crops, TextEncoder().encode)
    np.savez(WEIGHTS, **{name: each.astype(np.float16) for name, each in learned.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
