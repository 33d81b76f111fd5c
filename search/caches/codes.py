"""Embeddings squeezed to 128 bytes each, which give a rough cosine for a million pictures in one pass.

They are turned onto the collection's principal axes, and each three axes share one 4-bit product-quantiser
code, which FAISS's fast scan looks up in vector registers.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import faiss
import numpy as np

from search.arrays import Ids, Vector
from search.caches.cache import Arrays

_CODES = 256  # The most whose 8-bit table entries add up in the scan's 16 bits.
_BITS = 4
_ARRAYS = ("mean", "axes", "variances", "errors")


@dataclass(frozen=True)
class Codes:
    mean: Vector
    axes: Vector
    variances: Vector
    errors: Vector
    """The variance of what the codes lose along each axis."""
    scanner: Any
    """Never altered once a search can see it."""

    @classmethod
    def train(cls, sample: Vector) -> "Codes":
        mean = sample.mean(axis=0)
        centred = sample - mean
        _, axes = np.linalg.eigh(centred.T @ centred)
        # Each code gets a strong axis with the weakest ones, so that all have as much to tell.
        thirds = np.arange(len(mean))[::-1].reshape(-1, _CODES)
        axes = np.ascontiguousarray(axes[:, np.stack([thirds[0], *thirds[1:, ::-1]], axis=1).ravel()])
        origin = faiss.IndexFlatIP(len(mean))
        origin.add(np.zeros((1, len(mean)), np.float32))
        # One inverted list: only that kind of fast scan can search by range.
        scanner: Any = faiss.IndexIVFPQFastScan(
            origin, len(mean), 1, _CODES, _BITS, faiss.METRIC_INNER_PRODUCT
        )
        turned = centred @ axes
        scanner.train(turned)
        errors = np.var(turned - scanner.pq.decode(scanner.pq.compute_codes(turned)), axis=0)
        return cls(mean, axes, turned.var(axis=0), errors, scanner)

    def extended(self, batches: Iterable[tuple[Ids, Vector]]) -> tuple["Codes", Ids]:
        """With these after its own, and their keys."""
        scanner: Any = faiss.deserialize_index(faiss.serialize_index(self.scanner))
        added = []
        for keys, vectors in batches:
            scanner.add((vectors - self.mean) @ self.axes)
            added.append(keys)
        return replace(self, scanner=scanner), np.concatenate(added)

    def above(self, query: Vector, floor: float) -> tuple[Ids, Vector]:
        """The places of the codes whose estimated cosine passes `floor`, and those estimates."""
        turned, offset = self._turned(query), float(self.mean @ query)
        # FAISS makes the radius a 16-bit number, which wraps round if it lies outside what codes can score.
        table = np.einsum("ckd,cd->ck", self._centroids, turned.reshape(_CODES, -1))
        lowest, highest = table.min(axis=1).sum(), table.max(axis=1).sum()
        radius = np.clip(floor - offset, lowest + (highest - lowest) / 1000, highest)
        _, estimates, ids = self.scanner.range_search(turned, float(radius))
        return ids, estimates + np.float32(offset)

    def error(self, query: Vector) -> float:
        """The standard deviation of an estimate about its cosine."""
        return float(np.sqrt(np.square(self._turned(query)[0]) @ self.errors))

    def pack(self) -> Arrays:
        return {name: getattr(self, name) for name in _ARRAYS} | {
            "scanner": faiss.serialize_index(self.scanner)
        }

    @classmethod
    def unpack(cls, arrays: Arrays) -> "Codes":
        return cls(
            **{name: arrays[name] for name in _ARRAYS}, scanner=faiss.deserialize_index(arrays["scanner"])
        )

    @cached_property
    def _centroids(self) -> Vector:
        centroids: Vector = faiss.vector_to_array(self.scanner.pq.centroids).reshape(_CODES, 1 << _BITS, -1)
        return centroids

    def _turned(self, query: Vector) -> Vector:
        return (query @ self.axes)[None]
