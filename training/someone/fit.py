"""Fits how `someone:` ranks people and where its results end.

    python -m training.someone.fit DATA WORK

Writes search/content/someone.json. Run it whenever people's embeddings change. `people.csv` describes the
people of 360 pictures of scenes-train and actions-train.
"""

import argparse
from collections import defaultdict
from importlib.resources import files
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from devtools.described import read_table, relevant, scan
from devtools.figures import average_precision
from search import Index
from search.content.cutoff import Cutoff
from search.query.nodes import MatchOptions
from search.query.someone import ANYONE, Fitted, kind_of_description, resemblance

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
    "in shorts": "shorts", "wearing a tie": "tie", "with a beard": "beard",
    "with blonde hair": "blonde", "with a bald head": "bald",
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
        everything = index.search()
        self._scope, named = everything.scope, {each.id: Path(each.path).stem for each in everything}
        self._names = [named.get(number, "") for number in range(self._scope.size)]

    def questions(self, labels: dict[str, str]) -> dict[str, np.ndarray]:
        """For each text that enough pictures fit, which do."""
        found = {text: relevant(PICTURES, [set(each.split())]) for text, each in labels.items()}
        return {text: np.isin(self._names, list(own)) for text, own in found.items() if len(own) >= FEWEST}

    def scores(self, text: str, weights: tuple[float, ...]) -> np.ndarray:
        """Each picture's best."""
        scope, best = self._scope, np.full(len(self._names), -1.0)
        own = resemblance(scope, MatchOptions(scope.visible, loose=True), text, *weights)
        np.maximum.at(best, scope.people.pictures, own)
        return best


def best_cutoff(
    people: People, questions: dict[str, np.ndarray], weights: tuple[float, ...], pooled: bool
) -> Cutoff:
    """By F1. A higher floor wins a near tie, since absent things then find less."""
    scores, right = np.array([people.scores(q, weights) for q in questions]), np.array([*questions.values()])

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
    scores = {text: people.scores(text, (1,)) for text in questions}

    def imbalance(floor: float) -> float:
        pairs = ((scores[text] >= floor, right) for text, right in questions.items())
        return abs(np.mean([(~found[right]).mean() - found[~right].mean() for found, right in pairs]))

    return round(min(np.arange(-0.1, 0.1, 0.001).tolist(), key=imbalance), 3)


def fit(people: People) -> Fitted:
    pairs = product({ANYONE: "", **NOUNS}.items(), CLOTHES.items())
    described = people.questions({f"{noun} {worn}": f"{a} {b}" for (noun, a), (worn, b) in pairs})

    def mean_precision(weights: tuple[float, ...]) -> float:
        ranked = (right[np.argsort(-people.scores(text, weights))] for text, right in described.items())
        return float(np.mean(list(map(average_precision, ranked))))

    weights = max(product((0.3, 0.45, 0.6), (0.15, 0.3, 0.45), (0.01, 0.02)), key=mean_precision)
    print(f"mAP {mean_precision(weights):.3g}")
    kinds = defaultdict(dict)
    for text, right in (described | people.questions(NOUNS)).items():
        kinds[kind_of_description(text)][text] = right
    # Most nouns that are typed are "man" or "woman", so those count by their pictures.
    cutoffs = {kind: best_cutoff(people, own, weights, pooled=kind == "noun") for kind, own in kinds.items()}
    return Fitted(*weights, cutoffs, worn_floor(people))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    with scan(given.data, PICTURES, given.work) as index:
        written = msgspec.json.format(msgspec.json.encode(fit(People(index))))
    Path(str(files("search.content") / "someone.json")).write_bytes(written + b"\n")
