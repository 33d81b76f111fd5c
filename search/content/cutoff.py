"""Where results end: the cosine below which a picture no longer counts as showing the query."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from search.arrays import Vector

_HANDFUL = 5


@dataclass(frozen=True)
class Cutoff:
    """Results end at `floor`, or at `ratio` times a strong hit's cosine if that is higher.

    The strong hit is the last of the best `share` of the collection. The very best would only ever improve
    as pictures are added, and push out results that were good enough before.

    Even a thing that is not there has a small share of any collection above the floor, which in a large one
    is many pictures. These strays grow rarer by a factor of e for each `decay` of the cosine. So where no
    more than `stray_share` pass, results go on only while the expected strays are a handful, or a minority.
    """

    floor: float
    share: float = 0.0
    ratio: float = 0.0
    stray_share: float = 0.0
    decay: float = 0.0

    def end(self, cosines: Vector, pictures: int) -> float:
        """Only those of the `cosines` that pass the floor need be right."""
        passing = cosines[cosines >= self.floor]
        rank = max(1, round(self.share * pictures))
        strong = float(np.partition(passing, -rank)[-rank]) if len(passing) >= rank else 0.0
        doubtful = _HANDFUL < len(passing) <= self.stray_share * pictures
        return max(self._past_strays(passing) if doubtful else self.floor, self.ratio * strong)

    def _past_strays(self, passing: Vector) -> float:
        falling = np.sort(passing)[::-1]
        strays = len(passing) * np.exp((self.floor - falling) / self.decay)
        mostly_right = falling[2 * strays <= np.arange(1, len(passing) + 1)]
        return float(mostly_right.min(initial=self.floor + self.decay * math.log(len(passing) / _HANDFUL)))


@cache
def cutoffs() -> dict[str, Cutoff]:
    """For queries by `text` and by `picture`, as `training/cutoff.py` fitted them."""
    fitted = json.loads(files(__package__).joinpath("cutoff.json").read_bytes())
    return {kind: Cutoff(**numbers) for kind, numbers in fitted.items()}


@cache
def reaches() -> dict[str, float]:
    """The distances at which results by `pose` and by `shape` end, as `training/reach.py` fitted them."""
    fitted: dict[str, float] = json.loads(files(__package__).joinpath("reach.json").read_bytes())
    return fitted
