"""The order of the pictures by path: the `file_ids` that stand for them, and their `ranks`."""

import os

import numpy as np
from sqlalchemy import func, select

from db.roots import all_roots
from db.schema import files, pictures
from search.arrays import ids_from_text
from search.caches.cache import Arrays, Change


def update(old: Arrays | None, change: Change) -> Arrays:
    """One new path shifts every rank, so all are read again, from an index that is already in order."""
    connection = change.connection
    file_ids = np.zeros(change.size, np.int32)
    if old:
        file_ids[: len(old["file_ids"])] = old["file_ids"]
    pairs = func.group_concat(pictures.c.id), func.group_concat(func.coalesce(pictures.c.file_id, 0))
    ids, leads = map(ids_from_text, connection.execute(select(*pairs).where(change.rows)).one())
    file_ids[ids] = leads

    in_order = [np.zeros(1, np.int64)]
    for root in sorted(all_roots(connection), key=lambda root: os.fsencode(os.path.join(root.root, ""))):
        listed = select(files.c.id).where(files.c.root_id == root.root_id).order_by(files.c.path).subquery()
        in_order.append(ids_from_text(connection.scalar(select(func.group_concat(listed.c.id)))))
    ordered = np.concatenate(in_order)
    file_ranks = np.zeros(max(ordered.max(), file_ids.max()) + 1, np.int32)
    file_ranks[ordered] = np.arange(len(ordered))
    return {"file_ids": file_ids, "ranks": file_ranks[file_ids]}
