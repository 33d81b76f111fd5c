"""Embeddings that training scripts and benchmarks keep between runs."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detector import Detector
from detector.networks.text import TextEncoder
from devtools import datasets
from search.arrays import Vector


def of_pictures(folder: Path, work: Path) -> Vector:
    """A row for each picture of a labelled set."""
    kept = work / f"{folder.name}-embeddings.npy"
    if not kept.exists():
        work.mkdir(parents=True, exist_ok=True)
        detector = Detector()
        np.save(kept, np.stack([detector.embed(each.path) for each in datasets.load(folder)]))
    return np.load(kept)


def of_texts(texts: Sequence[str], work: Path) -> Vector:
    kept = work / f"texts-{hashlib.sha256(repr(list(texts)).encode()).hexdigest()[:12]}.npy"
    if not kept.exists():
        work.mkdir(parents=True, exist_ok=True)
        np.save(kept, TextEncoder().encode(texts))
    return np.load(kept)
