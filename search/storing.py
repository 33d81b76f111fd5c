"""Findings as the index takes them. The detector and the database do not know each other."""

import numpy as np
from numpy.typing import NDArray

from db.outcomes import Analysis
from detector.findings import Findings
from detector.record import to_json

_DIMENSIONS = 768


def as_analysis(picture_id: int, findings: Findings) -> Analysis:
    embedding, appearances = findings.embedding, findings.appearances
    return Analysis(
        picture_id,
        findings.versions,
        to_json(findings).decode(),
        findings.fingerprint,
        None if embedding is None else embedding.astype("<f2").tobytes(),
        None if appearances is None else _packed(appearances),
    )


def _packed(vectors: NDArray[np.float32]) -> bytes:
    """A byte a number. The vectors have unit length, so their scale need not be kept."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return bytes(np.rint(vectors * (127 / largest)).astype(np.int8).tobytes())


def unpacked(stored: bytes) -> NDArray[np.float32]:
    vectors = np.frombuffer(stored, np.int8).reshape(-1, _DIMENSIONS).astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1)[:, None]
    return vectors
