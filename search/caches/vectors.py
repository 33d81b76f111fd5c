"""The pictures' embeddings, and their cosines to a query."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, select

from db.schema import embeddings, pictures
from detector.steps import EMBEDDING_VERSION
from search.arrays import Ids, Mask, Vector, mask_of
from search.caches.cache import Arrays, Change

DIMENSIONS = 768
USABLE = (pictures.c.embedding_version == EMBEDDING_VERSION) & (pictures.c.file_count > 0)


def read_vectors(connection: Connection, rows: ColumnElement[bool]) -> Iterator[tuple[Ids, Vector]]:
    """The ids and embeddings of those pictures among `rows` that may be ranked, a batch at a time."""
    query = select(pictures.c.id, embeddings.c.vector).join_from(pictures, embeddings).where(rows, USABLE)
    for batch in connection.execute(query).partitions(4096):
        ids, blobs = zip(*batch, strict=True)
        yield np.array(ids), np.frombuffer(b"".join(blobs), "<f2").reshape(-1, DIMENSIONS).astype(np.float32)


@dataclass(frozen=True)
class Vectors:
    ids: Ids
    matrix: NDArray[np.float32]

    def cosines(self, connection: Connection, query: Vector, within: Mask, floor: float) -> Vector:
        cosines = np.full(max(len(within), self.ids.max(initial=0) + 1), -np.inf, np.float32)
        cosines[self.ids] = self.matrix @ query
        return cosines[: len(within)]

    def pack(self) -> Arrays:
        return {"ids": self.ids, "matrix": self.matrix.astype(np.float16)}


def unpack(arrays: Arrays) -> Vectors:
    return Vectors(arrays["ids"], arrays["matrix"].astype(np.float32))


def update(old: Vectors | None, change: Change) -> Vectors:
    old = old or Vectors(np.zeros(0, np.int64), np.zeros((0, DIMENSIONS), np.float32))
    kept = ~mask_of(change.ids, change.size)[old.ids]
    batches = [(old.ids[kept], old.matrix[kept]), *read_vectors(change.connection, change.rows)]
    ids, matrices = zip(*batches, strict=True)
    return Vectors(np.concatenate(ids), np.concatenate(matrices))
