"""Fits how `someone:` ranks people and where its results end.

    python -m training.someone.fit DATA WORK

Writes search/content/someone.json. Run it whenever people's embeddings change. `people.csv` describes the
people of 360 pictures of scenes-train and actions-train.
"""

import argparse
from importlib.resources import files
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from devtools.described import read_table, relevant, scan
from search import Index
from search.arrays import NUMBER_BITS
from search.content.cutoff import Cutoff
from search.query.someone import ANYONE, Fitted, direction

PICTURES = read_table(Path(__file__).with_name("people.csv"))
COLOURS = ("black", "white", "grey", "blue", "red", "green", "yellow", "orange", "pink", "purple", "brown")
NOUNS = {
    "a man": "man", "a woman": "woman", "a child": "child", "a skier": "ski", "a tennis player": "tennis",
    "a baseball player": "baseball", "a skateboarder": "skate", "a cyclist": "bike",
    "a motorcyclist": "motorcycle",
}  # fmt: skip
THINGS = {
    "wearing a hat": "hat", "wearing a helmet": "helmet", "wearing glasses": "glasses",
    "in a jacket": "jacket", "in a suit": "suit", "in a dress": "dress", "in jeans": "jeans",
    "in shorts": "shorts", "wearing a tie": "tie",
}  # fmt: skip
CLOTHES = {
    **THINGS,
    **{f"in a {colour} top": colour for colour in COLOURS},
    **{f"in a {colour} {kind}": f"{colour} {kind}" for colour in COLOURS for kind in ("jacket", "dress")},
    **{f"in {colour} shorts": f"{colour}-legs shorts" for colour in ("black", "white")},
}
FEWEST = 4
SHARE, CHANCE_SHARE, DECAY = 0.002, 0.005, 0.015
"""As `Cutoff` has them. They tell only in a large collection."""


class People:
    def __init__(self, index: Index) -> None:
        self._networks, self._names = index.networks, {p.id: Path(p.path).stem for p in index.search()}
        people, pictures = index.caches.appearances.current(), index.caches.vectors.current()
        self._ids, self._own = people.keys >> NUMBER_BITS, people.matrix
        self._scenes = pictures.matrix[[list(pictures.keys >> NUMBER_BITS).index(n) for n in self._ids]]

    def questions(self, labels: dict[str, str]) -> dict[str, np.ndarray]:
        """For each text that enough pictures fit, which do."""
        found = {text: relevant(PICTURES, [set(each.split())]) for text, each in labels.items()}
        names = [self._names.get(n) for n in range(max(self._names) + 1)]
        return {text: np.isin(names, list(own)) for text, own in found.items() if len(own) >= FEWEST}

    def scores(self, text: str, contrast: float, scene: float = 0) -> np.ndarray:
        """Each picture's best."""
        best, query = np.full(max(self._names) + 1, -1.0), direction(self._networks, text, contrast)
        np.maximum.at(best, self._ids, self._own @ query + scene * (self._scenes @ query))
        return best


def average_precision(scores: np.ndarray, right: np.ndarray) -> float:
    right = right[np.argsort(-scores)]
    return float((right.cumsum() / np.arange(1, len(right) + 1))[right].mean())


def best_cutoff(people: People, questions: dict[str, np.ndarray], contrast: float, pooled: bool) -> Cutoff:
    """By F1. A higher floor wins a near tie, since absent things then find less."""
    scores, right = np.array([people.scores(q, contrast) for q in questions]), np.array([*questions.values()])

    def figures(floor: float, ratio: float) -> tuple[float, float]:
        found = scores >= np.maximum(floor, ratio * scores.max(axis=1, keepdims=True))
        hits = (found & right).sum(axis=1)
        shares = [hits / found.sum(axis=1).clip(1), hits / right.sum(axis=1)]
        return tuple(np.average(shares, axis=1, weights=right.sum(axis=1) if pooled else None))

    tried = product(np.arange(0.02, 0.2, 0.005).round(3).tolist(), np.arange(0, 0.8, 0.05).round(2).tolist())
    means = {each: 2 / np.sum(1 / np.clip(figures(*each), 1e-6, 1)) for each in tried}
    floor, ratio = max(each for each, mean in means.items() if mean >= max(means.values()) - 0.005)
    print("precision {:.1%}, recall {:.1%}".format(*figures(floor, ratio)), f"of {len(questions)} queries")
    return Cutoff(floor, SHARE, ratio, CHANCE_SHARE, DECAY)


def worn_floor(people: People) -> float:
    """Where as large a share of the pictures with a thing is missed as of the others passes."""
    questions = people.questions({f"{ANYONE} {text}": label for text, label in THINGS.items()})
    scores = {text: people.scores(text, 1) for text in questions}

    def imbalance(floor: float) -> float:
        pairs = ((scores[text] >= floor, right) for text, right in questions.items())
        return abs(np.mean([(~found[right]).mean() - found[~right].mean() for found, right in pairs]))

    return round(min(np.arange(-0.1, 0.1, 0.001).tolist(), key=imbalance), 3)


def fit(people: People) -> Fitted:
    pairs = product({ANYONE: "", **NOUNS}.items(), CLOTHES.items())
    described = people.questions({f"{noun} {worn}": f"{a} {b}" for (noun, a), (worn, b) in pairs})
    means = {
        weights: np.mean(
            [average_precision(people.scores(q, *weights), right) for q, right in described.items()]
        )
        for weights in product((0.3, 0.4, 0.5, 0.6), (0.0, 0.15, 0.3, 0.45))
    }
    contrast, scene = max(means, key=means.get)
    print(f"mAP {means[contrast, scene]:.1%}")
    cutoff = best_cutoff(people, described, contrast, pooled=False)
    named = best_cutoff(people, people.questions(NOUNS), contrast, pooled=True)  # Most are "man" or "woman".
    return Fitted(contrast, scene, cutoff, named, Cutoff(worn_floor(people)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    with scan(given.data, PICTURES, given.work) as index:
        written = msgspec.json.format(msgspec.json.encode(fit(People(index))))
    Path(str(files("search.content") / "someone.json")).write_bytes(written + b"\n")
