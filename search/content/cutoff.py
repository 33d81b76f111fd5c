"""Where results end: the cosine below which a picture no longer counts as showing the query."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from search.arrays import Vector


@dataclass(frozen=True)
class Cutoff:
    floor: float
    share: float = 0.0
    margin: float = math.inf

    def end(self, cosines: Vector, pictures: int) -> float:
        above = cosines[cosines >= self.floor + self.margin]
        rank = max(1, round(self.share * pictures))
        return self.floor if len(above) < rank else float(np.partition(above, -rank)[-rank]) - self.margin


@cache
def cutoffs() -> dict[str, Cutoff]:
    """For queries by `text` and by `picture`, as `training/cutoff.py` fitted them."""
    fitted = json.loads(files(__package__).joinpath("cutoff.json").read_bytes())
    return {kind: Cutoff(**numbers) for kind, numbers in fitted.items()}
