"""The embeddings of pictures or of people, and their cosines to a query.

A small collection is held whole and compared exactly. A large one is held as `Codes`, but for the pictures
that changed lately; the best estimates are then checked against the embeddings in the database.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, select, true

from db.analyses import having_versions
from db.pictures import among, batches
from db.schema import embeddings, pictures
from detector.steps import given
from search.arrays import NUMBER_BITS, Ids, Mask, Vector, mask_of, resized
from search.caches.cache import Arrays, Change
from search.content.cutoff import Cutoff
from search.loading import appearances

if TYPE_CHECKING:
    from search.caches.codes import Codes

DIMENSIONS = 768
EXACT_LIMIT = 20_000
"""Up to so many embeddings, every cosine is exact."""

_LATE_LIMIT = 2048
_CHECKED = 600
_ALL_CHECKED = 2000
_MARGIN = 2.5
"""An embedding may be a result if its estimate is within so many standard errors of the end."""
_SAMPLE = 8192
_RETRAIN_GROWTH = 4
_SHRINKAGE = 0.002

Batch = tuple[Ids, Vector]
"""Keys, as `search.arrays` defines them, and an embedding for each."""
Source = Callable[[Connection, ColumnElement[bool]], Iterable[Batch]]
"""Reads those that may be ranked, of the pictures that meet a condition."""


class Spread(NamedTuple):
    mean: Vector
    covariance: Vector
    whitening: Vector
    """About its inverse, scaled so that a usual offset from the mean has a length of 1."""


@dataclass(frozen=True)
class Vectors:
    source: Source
    keys: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    matrix: Vector = field(default_factory=lambda: np.zeros((0, DIMENSIONS), np.float32))
    """The embeddings of `keys`."""
    coded: Ids = field(default_factory=lambda: np.zeros(0, np.int64))
    """The key of each code, or 0 if its picture has changed since."""
    codes: Codes | None = None
    trained_at: int = 0
    """The size of the collection that the codes were made for."""

    @cached_property
    def count(self) -> int:
        return len(self.keys) + int(np.count_nonzero(self.coded))

    @cached_property
    def spread(self) -> Spread:
        if codes := self.codes:
            mean, covariance = codes.mean, (codes.axes * codes.variances) @ codes.axes.T
        else:
            sample = self.matrix[:: 1 + len(self.matrix) // _SAMPLE]
            mean, covariance = sample.mean(axis=0), np.cov(sample.T, bias=True, dtype=np.float32)
        inverse = np.linalg.inv(covariance + _SHRINKAGE * np.eye(len(mean), dtype=np.float32))
        inverse /= max(np.vdot(inverse, covariance), 1)
        return Spread(mean, covariance, inverse.astype(np.float32))

    def cosines(
        self,
        connection: Connection,
        query: Vector,
        within: Mask,
        cutoff: Cutoff,
        loose: bool = False,
        effort: float = 1,
    ) -> tuple[Ids, Vector, float]:
        """Keys, their cosines, and the cosine at which results end, which no filter moves.

        They are exact for all in the pictures `within` that might be results, or for the best of many.
        The rest have an estimate or, if far below the floor and the search is not `loose`, are left out.
        With less `effort` fewer are checked, and more are left out.
        """
        exact = self.matrix @ query
        if not self.codes:
            return self.keys, exact, cutoff.end(exact, self.count)

        within = resized(within, max(len(within), self._last_picture + 1))
        some, many = int(effort * _CHECKED), int(effort * _ALL_CHECKED)
        few = np.count_nonzero(within) <= _CHECKED
        margin = _MARGIN * effort**0.5 * self.codes.error(query)
        slots, estimates = self.codes.above(query, -np.inf if loose else cutoff.floor - margin)
        if few:
            rest = np.setdiff1d(np.flatnonzero(within[self.coded >> NUMBER_BITS]), slots, assume_unique=True)
            slots = np.append(slots, rest)
            estimates = resized(estimates, len(slots), -1)
        current = np.flatnonzero(self.coded[slots])
        keys, values = np.append(self.coded[slots[current]], self.keys), np.append(estimates[current], exact)

        end = cutoff.end(values, self.count)
        if end < cutoff.floor - margin / 2 and not loose:
            return self.cosines(connection, query, within, Cutoff(end), effort=effort)
        possible = values[: len(current)] >= end - margin
        wanted = within[keys[: len(current)] >> NUMBER_BITS]
        check_all = np.count_nonzero(possible) <= many
        best = np.flatnonzero(wanted if loose or few else wanted & possible)
        if len(best) > many and not few:
            best = best[np.argpartition(-values[best], some)[:some]]
        checked = np.union1d(best, np.flatnonzero(possible)) if check_all else best
        found = fetch(self.source, connection, keys[checked]) @ query
        if check_all:  # The filters' own pictures must not move the end.
            values[checked[possible[checked]]] = found[possible[checked]]
            end = cutoff.end(values, self.count)
        values[checked] = found
        return keys, values, end

    @cached_property
    def _last_picture(self) -> int:
        return int(self.coded.max(initial=0)) >> NUMBER_BITS

    def pack(self) -> Arrays:
        own: Arrays = {"keys": self.keys, "matrix": self.matrix.astype(np.float16), "coded": self.coded}
        return {**own, "trained_at": np.array(self.trained_at), **(self.codes.pack() if self.codes else {})}

    @classmethod
    def unpack(cls, source: Source, arrays: Arrays) -> Vectors:
        codes = _codes().unpack(arrays) if arrays["trained_at"] else None
        matrix = arrays["matrix"].astype(np.float32)
        return cls(source, arrays["keys"], matrix, arrays["coded"], codes, int(arrays["trained_at"]))

    @classmethod
    def update(cls, source: Source, old: Vectors | None, change: Change) -> Vectors:
        old = old or cls(source)
        unchanged = ~mask_of(change.ids, change.size)
        coded, kept = old.coded * unchanged[old.coded >> NUMBER_BITS], unchanged[old.keys >> NUMBER_BITS]
        new, held = iter(source(change.connection, change.rows)), [(old.keys[kept], old.matrix[kept])]
        for batch in new:
            held.append(batch)
            if sum(len(keys) for keys, _ in held) > (_LATE_LIMIT if old.codes else EXACT_LIMIT):
                break
        else:
            keys, matrices = zip(*held, strict=True)
            return replace(old, keys=np.concatenate(keys), matrix=np.concatenate(matrices), coded=coded)

        # Codes are only ever added, so all are made afresh once a third of them are out of date.
        worn = 3 * np.count_nonzero(coded) < 2 * len(coded)
        if old.codes and not worn and len(coded) + len(change.ids) <= _RETRAIN_GROWTH * old.trained_at:
            codes, added = old.codes.extended(chain(held, new))
            return cls(source, coded=np.append(coded, added), codes=codes, trained_at=old.trained_at)
        known = np.union1d(coded, np.concatenate([keys for keys, _ in held])) >> NUMBER_BITS
        chosen = np.random.default_rng(0).permutation(np.union1d(known, change.ids))[:_SAMPLE]
        sample = [each for _, each in source(change.connection, among(pictures.c.id, chosen.tolist()))]
        trained = _codes().train(np.concatenate([*sample, held[-1][1]])[:_SAMPLE])
        codes, added = trained.extended(source(change.connection, true()))
        return cls(source, coded=added, codes=codes, trained_at=len(added))


def of_pictures(connection: Connection, rows: ColumnElement[bool]) -> Iterator[Batch]:
    usable = having_versions(connection, lambda steps: "embedding" in given(steps))
    query = select(pictures.c.id, embeddings.c.vector).join_from(pictures, embeddings)
    for found in connection.execute(query.where(rows, usable, pictures.c.file_count > 0)).partitions(4096):
        halves = np.frombuffer(b"".join([row[1] for row in found]), "<f2").reshape(-1, DIMENSIONS)
        yield np.array([row[0] for row in found], np.int64) << NUMBER_BITS, halves.astype(np.float32)


def of_people(connection: Connection, rows: ColumnElement[bool]) -> Iterator[Batch]:
    usable = having_versions(connection, lambda steps: "appearances" in given(steps))
    for batch in batches(appearances(connection, rows & usable)):
        keys = np.array([n << NUMBER_BITS | row + 1 for n, own in batch for row in range(len(own))], np.int64)
        matrix = np.concatenate([own for _, own in batch])
        known = matrix.any(axis=1)
        yield keys[known], matrix[known]


def fetch(source: Source, connection: Connection, keys: Ids) -> Vector:
    """A row for each key, from the database. One that is not there is zeros."""
    places = {key: place for place, key in enumerate(keys.tolist())}
    matrix = np.zeros((len(keys) + 1, DIMENSIONS), np.float32)
    for found, vectors in source(connection, among(pictures.c.id, (keys >> NUMBER_BITS).tolist())):
        matrix[[places.get(key, -1) for key in found.tolist()]] = vectors
    return matrix[:-1]


def _codes() -> type[Codes]:
    """FAISS loads only for a large collection."""
    from search.caches.codes import Codes

    return Codes
