"""The dressed human model: its two hierarchies, its parts' weights and its learned tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from detector.boxes import Floats
from detector.findings import View

TABLES = Path(__file__).with_name("model.npz")

VIEWS: tuple[View, ...] = ("front", "side")
"""An outline does not tell the front from the back."""

CONNECTS_TO = {
    "head": "torso",
    "upper_arm": "torso",
    "forearm": "upper_arm",
    "thigh": "torso",
    "calf": "thigh",
}
SUBPARTS = {"arm": ("upper_arm", "forearm"), "leg": ("thigh", "calf"), "lower": ("leg", "leg")}
"""The part-of hierarchy: each merged part and the parts that it covers."""

JOINTS_OF = {"arm": ("shoulder", "elbow", "wrist"), "leg": ("hip", "knee", "ankle")}
JOINTS_OF["lower"] = JOINTS_OF["leg"]

ENDS = {
    "head": ("neck", "head_top"),
    "upper_arm": ("shoulder", "elbow"),
    "forearm": ("elbow", "wrist"),
    "thigh": ("hip", "knee"),
    "calf": ("knee", "ankle"),
}
"""The joints at which each part starts and ends."""

TRUNKS = tuple(head + legs for head in ("headless_", "") for legs in ("alone", "lower", "leg", "legs"))
"""The trunk is the torso and whatever else was not cut off, so it has a model for each set of
neighbours: with or without a head, over nothing, over merged legs, over one leg or over two."""

DEGENERATION = 0.8
_KEY_PARTS = {"head": 4.0, "torso": 5.0}  # Together 9 of 17: more than half.


@cache
def weight(part: str) -> float:
    """What identifying a part adds to P(person | H). A whole body in its finest parts sums to 1."""
    return _count(part) / (sum(_KEY_PARTS.values()) + 2 * len(SUBPARTS["arm"] + SUBPARTS["leg"]))


def _count(part: str) -> float:
    if part in SUBPARTS:
        return DEGENERATION * sum(map(_count, SUBPARTS[part]))
    return _KEY_PARTS.get(part, 1.0)


@dataclass(frozen=True)
class Gaussians:
    """Several Gaussians over the same measurements, each scaled to a peak of its own."""

    mean: Floats
    """(gaussians, measurements)"""
    whitening: Floats
    """(gaussians, measurements, measurements): times its transpose, the inverse covariance."""
    log_peak: Floats

    def log_density(self, measured: Floats) -> Floats:
        """(gaussians, rows) for measurements of shape (rows, measurements)."""
        white = (measured.astype(np.float32) - self.mean[:, None]) @ self.whitening
        densities: Floats = self.log_peak[:, None] - np.vecdot(white, white) / 2
        return densities


@dataclass(frozen=True)
class Model:
    """What training/silhouette learns, as named arrays."""

    tables: Mapping[str, Floats]
    _gaussians: dict[tuple[str, ...], Gaussians] = field(default_factory=dict, init=False, repr=False)

    def gaussians(self, *names: str) -> Gaussians:
        """Those of several names, one after another, if they are over the same measurements."""
        if names not in self._gaussians:
            columns = (
                [self.tables[f"{name}.{each}"] for name in names]
                for each in ("mean", "whitening", "log_peak")
            )
            self._gaussians[names] = Gaussians(*map(np.concatenate, columns))
        return self._gaussians[names]

    def log_ratio(self, name: str, measured: Floats) -> Floats:
        """For a pair of Gaussians, how much likelier each row is under the first than under the second."""
        wanted, others = self.gaussians(name).log_density(measured)
        ratios: Floats = wanted - others
        return ratios

    def threshold(self, name: str) -> float:
        return float(self.tables[f"threshold.{name}"])


@cache
def learned_model() -> Model:
    with np.load(TABLES) as tables:
        return Model(dict(tables))
