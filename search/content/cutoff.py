"""Where results end: the cosine below which a picture no longer counts as showing the query."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from search.arrays import Vector

T = TypeVar("T")

TEXT_WEIGHTS = Path(__file__).with_name("text_weights.npz")
"""Linear models of a text's embedding, each with its bias last. Written by `training/cutoff.py`."""

_FEW = 5
_MOST_DECAYS = 1.5
"""Chance raises the end no further, so that a rare thing is kept in a collection of any size."""
_KNOWN_NAME = 3
"""In log odds."""
_PLAINLY_THERE = 0.01
_FEWEST_TO_TELL = 500

BROAD = {
    "adult": r"(?:(?:a|one|two|three|four|five|\d) )?(?:wo)?m[ae]n",
    "outdoors": "outdoors?",
    "indoors": "indoors?",
}
"""Words that fit a great many pictures say little of each. Their cosines are low, and so are their floors."""


@dataclass(frozen=True)
class Cutoff:
    """Results end at `floor`, or at `ratio` times a strong hit's cosine if that is higher, plus `shift`.

    The strong hit is the last of the best `share` of the collection. The very best would only ever improve
    as pictures are added, and push out results that were good enough before.

    Even a thing that is not there has up to `chance_share` of a collection above the floor. Where more pass,
    it is there, and the floor sinks by up to `sink`. Where fewer do, in a large one, most may be chance
    matches, which grow rarer by a factor of e for each `decay` of the cosine. Results are then twice as many
    as the pictures that chance cannot account for, or go on to where only a few chance matches pass.
    """

    floor: float
    share: float = 0.0
    ratio: float = 0.0
    chance_share: float = 0.0
    decay: float = 0.0
    sink: float = 0.0
    shift: float = 0.0

    def end(self, cosines: Vector, pictures: int) -> float:
        """Only those of the `cosines` that pass the floor need be right."""
        passing = cosines[cosines >= self.floor]
        rank = max(1, round(self.share * pictures))
        strong = np.partition(passing, -rank)[-rank] if self.ratio > 0 and len(passing) >= rank else 0
        beyond_chance = len(passing) / max(pictures, _FEWEST_TO_TELL) - self.chance_share
        sunk = self.sink * min(max(beyond_chance / _PLAINLY_THERE, 0), 1)
        return max(self._past_chance(passing, pictures) - sunk, self.ratio * float(strong)) + self.shift

    def _past_chance(self, passing: Vector, pictures: int) -> float:
        expected = min(len(passing), self.chance_share * pictures)
        if expected <= _FEW:
            return self.floor
        falling = np.sort(passing)[::-1]
        excess = np.arange(1, len(falling) + 1) - expected * np.exp((self.floor - falling) / self.decay)
        # Unlike a cosine at which hits stop being the majority, this never leaps as pictures are added.
        hits = min(int(2 * excess.max()), len(passing))
        few_left = self.floor + self.decay * min(math.log(expected / _FEW), _MOST_DECAYS)
        return min(float(falling[hits - 1]), few_left) if hits > 0 else few_left


def for_text(text: str, embedding: Vector) -> Cutoff:
    """The right pictures of some words, such as "street" and "table", have lower cosines than most."""
    if (kind := kind_of(text)) != "text":
        return cutoffs()[kind]
    return replace(cutoffs()["text"], shift=min(0, _judged("shift", embedding)))


def is_name(text: str, embedding: Vector, known: bool) -> bool:
    """Or nonsense: their look-alikes mean nothing. It is `known` if the metadata names someone so."""
    return len(text.split()) <= 3 and _judged("name", embedding) + _KNOWN_NAME * known > 0


def _judged(question: str, embedding: Vector) -> float:
    weights = shipped(TEXT_WEIGHTS)[question]
    return float(weights[:-1] @ embedding + weights[-1])


def kind_of(text: str) -> str:
    """Its key in `cutoffs`."""
    return next((kind for kind, said in BROAD.items() if re.fullmatch(said, text, re.IGNORECASE)), "text")


@cache
def cutoffs() -> dict[str, Cutoff]:
    """For queries by `text`, `picture`, `outfit` and each of `BROAD`."""
    return fitted("cutoff", dict[str, Cutoff])


def fitted(name: str, kind: type[T]) -> T:
    """The numbers that the script of that name in `training/` wrote."""
    return msgspec.json.decode(Path(__file__).with_name(f"{name}.json").read_bytes(), type=kind)


@cache
def shipped(path: Path) -> dict[str, Vector]:
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
