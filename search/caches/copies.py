"""Pictures that are stored more than once: as identical files, or resized or recompressed."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import case, func, select

from db.schema import files, pictures
from search.arrays import Ids, resized
from search.caches.cache import Arrays, Change

_DIFFERING_BITS = 4
_FEWEST_BITS = 12
"""A blank or nearly blank picture sets fewer bits of its fingerprint, and resembles every other such."""
_SHAPE_TOLERANCE = 0.02
_BANDS = _DIFFERING_BITS + 2

_ROW = np.dtype([("fingerprint", np.int64), ("shape", np.float32), ("stored", np.int32)])


def update(old: Arrays | None, change: Change) -> Arrays:
    """`groups` has the lowest id among a picture's near copies, or 0.

    In `rows`, `stored` counts the files with the very same image data. A RAW file or a link is none.
    """
    rows = resized(old["rows"], change.size).copy() if old else np.zeros(change.size, _ROW)
    repeats = select(func.count() - func.count(files.c.hash.distinct()) + 1).where(
        files.c.picture_id == pictures.c.id, files.c.state != "missing", ~files.c.link
    )
    query = select(
        pictures.c.id,
        case((pictures.c.file_count > 0, func.coalesce(pictures.c.fingerprint, 0)), else_=0),
        func.coalesce(1.0 * pictures.c.width / pictures.c.height, 0),
        case((pictures.c.file_count > 1, repeats.scalar_subquery()), else_=pictures.c.file_count),
    )
    for batch in change.connection.execute(query.where(change.rows)).partitions(20_000):
        rows[[row[0] for row in batch]] = np.array([tuple(row[1:]) for row in batch], _ROW)
    if old and np.array_equal(resized(old["rows"]["fingerprint"], change.size), rows["fingerprint"]):
        return {"rows": rows, "groups": resized(old["groups"], change.size)}
    return {"rows": rows, "groups": _group(rows["fingerprint"].astype(np.uint64), rows["shape"])}


def _group(fingerprints: NDArray[np.uint64], shapes: NDArray[np.float32]) -> NDArray[np.int32]:
    ids = np.flatnonzero(np.bitwise_count(fingerprints) >= _FEWEST_BITS)
    ids = ids[np.lexsort((shapes[ids], fingerprints[ids]))]
    links = [np.zeros((2, 0), np.int64)]
    for one, other in _candidates(ids, fingerprints):
        close = np.bitwise_count(fingerprints[one] ^ fingerprints[other]) <= _DIFFERING_BITS
        close &= np.abs(shapes[one] - shapes[other]) <= _SHAPE_TOLERANCE * shapes[one]
        links.append(np.stack([one[close], other[close]]))
    linked, ends = np.unique(np.concatenate(links, axis=1), return_inverse=True)
    groups = np.zeros(len(fingerprints), np.int32)
    if len(linked):
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(linked),) * 2)
        _, components = connected_components(graph, directed=False)
        groups[linked] = linked[np.unique(components, return_index=True)[1]][components]
    return groups


def _candidates(ids: Ids, fingerprints: NDArray[np.uint64]) -> Iterator[tuple[Ids, Ids]]:
    """Pairs that may be close, without trying all: close fingerprints agree wholly in two of their bands."""
    bands = [sum(1 << bit for bit in range(first, 64, _BANDS)) for first in range(_BANDS)]
    for one, other in combinations(bands, 2):
        keys = fingerprints[ids] & np.uint64(one | other)
        order = np.argsort(keys, kind="stable")
        keys, ordered = keys[order], ids[order]
        places = np.arange(len(keys))
        # A crowded bucket, such as a time-lapse fills, is linked through its neighbours.
        for gap in range(1, 17):
            places = places[places + gap < len(keys)]
            places = places[keys[places] == keys[places + gap]]
            yield ordered[places], ordered[places + gap]
