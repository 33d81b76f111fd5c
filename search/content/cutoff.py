"""Where results end: the cosine below which a picture no longer counts as showing the query."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from search.arrays import Vector

_HANDFUL = 5

BROAD = {
    "adult": r"(?:(?:a|one|two|three|four|five|\d) )?(?:wo)?m[ae]n",
    "outdoors": "outdoors?",
    "indoors": "indoors?",
}
"""Words that fit a great many pictures say little of each. Their cosines are low, and so are their floors."""


@dataclass(frozen=True)
class Cutoff:
    """Results end at `floor`, or at `ratio` times a strong hit's cosine if that is higher.

    The strong hit is the last of the best `share` of the collection. The very best would only ever improve
    as pictures are added, and push out results that were good enough before.

    Even a thing that is not there has up to `chance_share` of a collection above the floor, which in a large
    one is many pictures. These strays grow rarer by a factor of e for each `decay` of the cosine. Results are
    twice as many as the pictures that strays cannot account for, or go on to where a handful of strays pass.
    """

    floor: float
    share: float = 0.0
    ratio: float = 0.0
    chance_share: float = 0.0
    decay: float = 0.0

    def end(self, cosines: Vector, pictures: int) -> float:
        """Only those of the `cosines` that pass the floor need be right."""
        passing = cosines[cosines >= self.floor]
        rank = max(1, round(self.share * pictures))
        strong = (
            float(np.partition(passing, -rank)[-rank]) if self.ratio > 0 and len(passing) >= rank else 0.0
        )
        return max(self._past_strays(passing, self.chance_share * pictures), self.ratio * strong)

    def _past_strays(self, passing: Vector, most: float) -> float:
        strays = min(len(passing), most)
        if strays <= _HANDFUL:
            return self.floor
        falling = np.sort(passing)[::-1]
        excess = np.arange(1, len(falling) + 1) - strays * np.exp((self.floor - falling) / self.decay)
        # Unlike a cosine at which hits stop being the majority, this never leaps as pictures are added.
        hits = min(int(2 * excess.max()), len(passing))
        handful_left = self.floor + self.decay * math.log(strays / _HANDFUL)
        return min(float(falling[hits - 1]), handful_left) if hits > 0 else handful_left


def kind_of(text: str) -> str:
    """Its key in `cutoffs`."""
    return next((kind for kind, said in BROAD.items() if re.fullmatch(said, text, re.IGNORECASE)), "text")


@cache
def cutoffs() -> dict[str, Cutoff]:
    """For queries by `text`, by `picture` and for each of `BROAD`, as `training/cutoff.py` fitted them."""
    fitted = json.loads(files(__package__).joinpath("cutoff.json").read_bytes())
    return {kind: Cutoff(**numbers) for kind, numbers in fitted.items()}


@cache
def reaches() -> dict[str, float]:
    """The distances at which results by `pose` and by `shape` end, as `training/reach.py` fitted them."""
    fitted: dict[str, float] = json.loads(files(__package__).joinpath("reach.json").read_bytes())
    return fitted
