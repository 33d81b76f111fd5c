"""The first look's people step: `person` where that is plain, from the small tower's patches."""

from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from detector.boxes import Floats
from detector.findings import Findings
from detector.networks import DATA
from detector.networks.doubt import closer_view, reconsidered
from detector.networks.engine import Networks
from detector.networks.gate import gate_odds, shipped_gates
from detector.networks.shapes import QUICK_GRID
from detector.work import Work

GATES = DATA / "quick_gate.npz"
"""Gates for single patches, and as `overall` the weights and the bias for the mean of all."""


def presence(work: Work) -> Findings:
    """Never `clear`: at this size a distant figure leaves no trace."""
    features, gate = Work.features([work])[0].features, shipped_gates(GATES)[0]
    odds = reconsidered(
        _odds(features),
        [0],
        lambda: _odds(closer_features(work.networks, work.decoded.image, gate(features))),
    )
    return replace(work.found, presence="person" if odds > 0 else "unsure")


def closer_features(networks: Networks, image: Image.Image, patch_odds: Floats) -> Floats:
    """Of a view around the most person-like patch."""
    row, column = divmod(int(patch_odds.argmax()), QUICK_GRID)
    return networks.quick_looks([closer_view(image, np.array([column, row, 1, 1]) / QUICK_GRID)])[0].features


def _odds(features: Floats) -> float:
    return gate_odds(features, shipped_gates(GATES)) + float(np.append(features.mean(axis=0), 1) @ _overall())


@cache
def _overall() -> Floats:
    with np.load(GATES) as arrays:
        return np.asarray(arrays["overall"])
