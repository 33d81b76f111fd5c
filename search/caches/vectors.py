"""The pictures' embeddings, and their cosines to a query.

A small collection is held whole and compared exactly. A large one is held as `Codes`, but for the pictures
that changed lately; the best estimates are then checked against the embeddings in the database.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select, true

from db.schema import embeddings, pictures
from detector.steps import EMBEDDING_VERSION
from search.arrays import Ids, Mask, Vector, ids_from_text, mask_of, resized
from search.caches.cache import Arrays, Change
from search.content.cutoff import Cutoff

if TYPE_CHECKING:
    from search.caches.codes import Codes

DIMENSIONS = 768
EXACT_LIMIT = 20_000
"""Up to so many pictures, every cosine is exact."""

_LATE_LIMIT = 2048
_CHECKED = 600
_ALL_CHECKED = 2000
_MARGIN = 2.5
"""A picture may be a result if its estimate is within so many standard errors of the end."""
_SAMPLE = 8192
_RETRAIN_GROWTH = 4
_USABLE = (pictures.c.embedding_version == EMBEDDING_VERSION) & (pictures.c.file_count > 0)


@dataclass(frozen=True)
class Vectors:
    ids: Ids
    matrix: Vector
    """The embeddings of `ids`."""
    coded: Mask
    """The other pictures: those whose codes are current."""
    codes: Codes | None = None
    trained_at: int = 0
    """The size of the collection that the codes were made for."""

    @property
    def count(self) -> int:
        return len(self.ids) + int(np.count_nonzero(self.coded))

    def nearest(self, connection: Connection, query: Vector, within: Mask) -> tuple[Ids, Vector]:
        """Exact cosines, in no order, for pictures that include the few hundred best of `within`."""
        batches = [(self.ids, self.matrix)]
        if self.codes:
            wanted = resized(self.coded, len(within)) & within
            few = np.count_nonzero(wanted) <= _CHECKED
            chosen = np.flatnonzero(wanted) if few else self.codes.best(query, wanted, _CHECKED)
            batches.append(_fetch(connection, chosen))
        return np.concatenate([ids for ids, _ in batches]), np.concatenate(
            [each @ query for _, each in batches]
        )

    def cosines(
        self, connection: Connection, query: Vector, within: Mask, cutoff: Cutoff, loose: bool = False
    ) -> tuple[Vector, float]:
        """A cosine for each picture id, and the one at which results end, which no filter moves.

        It is exact for every picture of `within` that might be a result, or for the best of them if they
        are many. The rest have an estimate or, if far below the floor and the search is not `loose`, -inf.
        """
        cosines = np.full(max(len(within), len(self.coded), self.ids.max(initial=0) + 1), -np.inf, np.float32)
        cosines[self.ids] = self.matrix @ query
        if not self.codes:
            return cosines[: len(within)], cutoff.end(cosines, self.count)

        def check(chosen: Ids) -> None:
            fetched, vectors = _fetch(connection, chosen)
            cosines[fetched] = vectors @ query

        margin = _MARGIN * self.codes.error(query)
        ids, estimates = self.codes.above(query, -np.inf if loose else cutoff.floor - margin)
        current = self.coded[ids]
        ids, estimates = ids[current], estimates[current]
        cosines[ids] = estimates
        end = cutoff.end(np.append(estimates, cosines[self.ids]), self.count)
        possible = ids[estimates >= end - margin]
        if len(possible) <= _ALL_CHECKED:
            check(possible)
            end = cutoff.end(cosines, self.count)
        else:
            possible = possible[resized(within, len(cosines))[possible]]
            many = len(possible) > _ALL_CHECKED
            check(possible[np.argpartition(cosines[possible], -_CHECKED)[-_CHECKED:]] if many else possible)
        if loose or np.count_nonzero(within) <= _CHECKED:
            best, exact = self.nearest(connection, query, within)
            cosines[best] = exact
        return cosines[: len(within)], end

    def pack(self) -> Arrays:
        own: Arrays = {"ids": self.ids, "matrix": self.matrix.astype(np.float16), "coded": self.coded}
        return {**own, "trained_at": np.array(self.trained_at), **(self.codes.pack() if self.codes else {})}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Vectors:
        codes = _codes().unpack(arrays) if arrays["trained_at"] else None
        matrix = arrays["matrix"].astype(np.float32)
        return cls(arrays["ids"], matrix, arrays["coded"], codes, int(arrays["trained_at"]))

    @classmethod
    def update(cls, old: Vectors | None, change: Change) -> Vectors:
        old = old or cls(np.zeros(0, np.int64), np.zeros((0, DIMENSIONS), np.float32), np.zeros(0, bool))
        connection, unchanged = change.connection, ~mask_of(change.ids, change.size)
        coded, kept = resized(old.coded, change.size) & unchanged, unchanged[old.ids]
        listed = select(func.group_concat(pictures.c.id)).where(change.rows, _USABLE)
        uncoded = np.concatenate([old.ids[kept], ids_from_text(connection.scalar(listed))])
        usable = coded | mask_of(uncoded, change.size)
        total = int(np.count_nonzero(usable))

        if total > max(EXACT_LIMIT, _RETRAIN_GROWTH * old.trained_at):
            sample = np.random.default_rng(0).choice(
                np.flatnonzero(usable), min(_SAMPLE, total), replace=False
            )
            trained = _codes().train(_fetch(connection, sample)[1])
            codes = trained.changed(coded[:0], read_vectors(connection, true()))
            return cls(old.ids[:0].copy(), old.matrix[:0].copy(), usable, codes, total)

        batches = chain([(old.ids[kept], old.matrix[kept])], read_vectors(connection, change.rows))
        if old.codes and len(uncoded) > _LATE_LIMIT:
            codes = old.codes.changed(~coded, batches)
            return cls(old.ids[:0].copy(), old.matrix[:0].copy(), usable, codes, old.trained_at)
        ids, matrices = zip(*batches, strict=True)
        return cls(np.concatenate(ids), np.concatenate(matrices), coded, old.codes, old.trained_at)


def read_vectors(connection: Connection, rows: ColumnElement[bool]) -> Iterator[tuple[Ids, Vector]]:
    """The ids and embeddings of those pictures among `rows` that may be ranked, a batch at a time."""
    query = select(pictures.c.id, embeddings.c.vector).join_from(pictures, embeddings).where(rows, _USABLE)
    return map(_decoded, connection.execute(query).partitions(4096))


def _fetch(connection: Connection, ids: Ids) -> tuple[Ids, Vector]:
    """Of pictures that are known to be usable. Every search waits for this, and plain SQL halves its time."""
    query = "SELECT picture_id, vector FROM embeddings WHERE picture_id IN (SELECT value FROM json_each(?))"
    return _decoded(connection.exec_driver_sql(query, (json.dumps(ids.tolist()),)).all())


def _decoded(rows: Sequence[Any]) -> tuple[Ids, Vector]:
    halves = np.frombuffer(b"".join([row[1] for row in rows]), "<f2")
    return np.array([row[0] for row in rows], np.int64), halves.reshape(-1, DIMENSIONS).astype(np.float32)


def _codes() -> type[Codes]:
    """FAISS loads only for a large collection."""
    from search.caches.codes import Codes

    return Codes
