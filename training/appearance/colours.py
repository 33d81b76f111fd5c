"""Texts about clothes, and the directions of their space that tie a colour to the top or to the bottom."""

from itertools import product
from pathlib import Path

import numpy as np

from detector.clothes import COLOUR_NAMES
from devtools import datasets

GARMENTS = {
    **dict.fromkeys(("top", "shirt", "t-shirt", "jacket", "coat", "sweater", "blouse", "jersey"), (1, 0)),
    **dict.fromkeys(("trousers", "pants", "jeans", "shorts", "skirt"), (0, 1)),
    **dict.fromkeys(("dress", "suit", "clothes"), (0.5, 0.5)),
    **dict.fromkeys(("hat", "bag", "shoes", "umbrella"), (0, 0)),
}
"""How much each one is the top, and how much the bottom."""
WORDINGS = ("{}", "a person wearing {}", "a woman in a {}", "a man wearing a {}", "child with {}")


def colour_texts(data: Path) -> tuple[list[str], np.ndarray]:
    """And for each, how much it asks for each colour of a top and of a bottom. Most captions ask for none."""
    texts, wanted = [], []
    for number, ((garment, parts), colour) in enumerate(product(GARMENTS.items(), ("", *COLOUR_NAMES))):
        for wording in (WORDINGS * 2)[number % len(WORDINGS) :][:3]:
            texts.append(wording.format(f"{colour} {garment}".strip()))
            wanted.append(np.outer(parts, [colour == each for each in COLOUR_NAMES]).ravel())
    captions = (each.entry["captions"][0] for each in datasets.load(data / "scenes-train")[:300])
    plain = [each for each in captions if not any(name in each.lower() for name in (*COLOUR_NAMES, "gray"))]
    return texts + plain, np.vstack([wanted, np.zeros((len(plain), 2 * len(COLOUR_NAMES)))])


def directions(texts: np.ndarray, wanted: np.ndarray, ridge: float) -> np.ndarray:
    """A row for each column of `wanted`, whose product with each text's embedding is about that."""
    return np.linalg.solve(texts.T @ texts + ridge * np.eye(texts.shape[1]), texts.T @ wanted).T
