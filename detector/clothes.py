"""The names of clothes and of their colours, and the part of a person's embedding that joins the two.

SigLIP 2 sees red and a jacket, but hardly whether it is the jacket that is red. So each such pair has a
direction that SigLIP 2 leaves unused. A person's embedding goes along it as far as they wear that, and a
query as far as it says so.
"""

import re
from functools import cache

import numpy as np

from detector.boxes import Floats
from detector.networks import DATA

WEIGHTS = DATA / "appearance.npz"
COLOUR_NAMES = (
    *("black", "grey", "white", "beige", "brown"),
    *("red", "orange", "yellow", "green", "blue", "purple", "pink"),
)
GARMENTS = {
    "jacket": ((1, 0), "jacket coat blazer cardigan raincoat parka anorak"),
    "top": ((1, 0), "top shirt t-shirt tshirt blouse sweater jumper sweatshirt hoodie jersey"),
    "trousers": ((0, 1), "trousers pants jeans leggings"),
    "skirt": ((0, 1), "skirt"),
    "dress": ((0.5, 0.5), "dress gown"),
    "shorts": ((0, 1), "shorts"),
}
"""How much each kind is the top and the bottom, and its words."""

_COLOURS = {name: name for name in COLOUR_NAMES} | {"gray": "grey", "navy": "blue", "violet": "purple"}
_KINDS = {word: number for number, (_, words) in enumerate(GARMENTS.values()) for word in words.split()}
_COLOUR = "|".join(_COLOURS)
_LINKS = "and|or|with|in|on|over|under|an?"
_PAIR = re.compile(rf"\b({_COLOUR})(?: (?!(?:{_LINKS}|{_COLOUR}) )[\w-]+)?? ({'|'.join(_KINDS)})(?:e?s)?\b")
_ANY_KIND = 0.15
"""What the right colour counts for on what seems to be another garment."""
_IN_A_PERSON, _IN_A_QUERY = 0.25, 0.7


def wearing(shares: Floats, chances: Floats) -> Floats:
    """For people's embeddings, from the colours of their tops and bottoms and their chances of `GARMENTS`."""
    colours = np.array([parts for parts, _ in GARMENTS.values()], np.float32) @ shares
    pairs = colours * (_ANY_KIND + chances.clip(0, 1))[..., None]
    return np.asarray(_IN_A_PERSON * np.tensordot(pairs, _directions(), 2))


def coloured_garments(text: str) -> Floats:
    """To add to the embedding of a text about one person. Zeros, unless it has words like "red jacket"."""
    pairs = np.zeros(_directions().shape[:2], np.float32)
    for colour, garment in _PAIR.findall(" ".join(text.lower().split())):
        pairs[_KINDS[garment], COLOUR_NAMES.index(_COLOURS[colour])] = 1
    return np.asarray(_IN_A_QUERY * np.tensordot(pairs, _directions(), 2) / max(1, pairs.sum()))


@cache
def _directions() -> Floats:
    with np.load(WEIGHTS) as arrays:
        return np.asarray(arrays["pairs"], np.float32)
