"""Find the directions that tie a colour to a garment in the space of SigLIP 2's texts.

    python -m training.appearance.colours DATA

Writes detector/networks/data/colour_directions.npy. SigLIP 2 sees red and a jacket, but hardly whether it
is the jacket that is red. A direction for a red top raises the cosine of the texts that speak of one, and
leaves other texts, such as the captions of scenes-train, as they are.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from detector.appearance import DIRECTIONS
from detector.clothes import COLOUR_NAMES
from detector.networks.text import TextEncoder
from devtools import datasets

GARMENTS = {
    **dict.fromkeys(("top", "shirt", "t-shirt", "jacket", "coat", "sweater", "blouse", "jersey"), (1, 0)),
    **dict.fromkeys(("trousers", "pants", "jeans", "shorts", "skirt"), (0, 1)),
    **dict.fromkeys(("dress", "suit", "clothes"), (0.5, 0.5)),
    **dict.fromkeys(("hat", "bag", "shoes", "umbrella"), (0, 0)),
}
"""How much each one is the top, and how much the bottom."""
WORDINGS = ("{}", "a person wearing {}", "a woman in a {}", "a man wearing a {}", "child with {}")
GAIN = 0.08
"""What a part that is all of one colour adds to the cosine of its words."""
RIDGE = 0.3


def examples(data: Path) -> tuple[list[str], np.ndarray]:
    texts, wanted = [], []
    for number, ((garment, parts), colour) in enumerate(product(GARMENTS.items(), ("", *COLOUR_NAMES))):
        for wording in (WORDINGS * 2)[number % len(WORDINGS) :][:3]:
            texts.append(wording.format(f"{colour} {garment}".strip()))
            wanted.append(np.outer(parts, [colour == each for each in COLOUR_NAMES]).ravel())
    captions = (each.entry["captions"][0] for each in datasets.load(data / "scenes-train")[:300])
    plain = [each for each in captions if not any(name in each.lower() for name in (*COLOUR_NAMES, "gray"))]
    return texts + plain, np.vstack([wanted, np.zeros((len(plain), 2 * len(COLOUR_NAMES)))])


def directions(texts: np.ndarray, wanted: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    return np.linalg.solve(texts.T @ texts + ridge * np.eye(texts.shape[1]), texts.T @ wanted).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts, wanted = examples(parser.parse_args().data)
    np.save(DIRECTIONS, (GAIN * directions(TextEncoder().encode(texts), wanted)).astype(np.float16))
