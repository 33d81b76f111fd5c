"""What a picture of each pose looks like, in words. Their embeddings ship, so they need no network."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from detector.posture.words import POSES
from search.arrays import Vector

PROMPTS = {pose: f"a person {pose}" for pose in POSES} | {
    "lying": "a person lying down",
    "bending": "a person bending over",
    "arms-raised": "a person with raised arms",
    "arms-out": "a person with outstretched arms",
    "upside-down": "a person upside down",
}

STORED = Path(__file__).with_name("prompts.npz")
"""Written by `training/cutoff.py`."""


@cache
def stored_prompts() -> Mapping[str, Vector]:
    with np.load(STORED) as stored:
        return {text: stored[text].astype(np.float32) for text in stored}
