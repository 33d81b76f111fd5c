"""The order of the pictures by path."""

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from db.roots import all_roots
from db.schema import files, pictures
from search.arrays import ids_from_text
from search.caches.cache import Arrays, Change


@dataclass(frozen=True)
class PathOrder:
    file_ids: NDArray[np.int32]
    """The file that stands for each picture."""
    ranks: NDArray[np.int32]

    def pack(self) -> Arrays:
        return {"file_ids": self.file_ids, "ranks": self.ranks}

    @classmethod
    def unpack(cls, arrays: Arrays) -> "PathOrder":
        return cls(arrays["file_ids"], arrays["ranks"])

    @classmethod
    def update(cls, old: "PathOrder | None", change: Change) -> "PathOrder":
        """One new path shifts every rank, so all are read again, from an index that is already in order."""
        connection = change.connection
        file_ids = np.zeros(change.size, np.int32)
        if old:
            file_ids[: len(old.file_ids)] = old.file_ids
        pairs = func.group_concat(pictures.c.id), func.group_concat(func.coalesce(pictures.c.file_id, 0))
        ids, leads = map(ids_from_text, connection.execute(select(*pairs).where(change.rows)).one())
        file_ids[ids] = leads

        in_order = [np.zeros(1, np.int64)]
        for root in sorted(all_roots(connection), key=lambda root: os.fsencode(os.path.join(root.root, ""))):
            listed = (
                select(files.c.id).where(files.c.root_id == root.root_id).order_by(files.c.path).subquery()
            )
            in_order.append(ids_from_text(connection.scalar(select(func.group_concat(listed.c.id)))))
        ordered = np.concatenate(in_order)
        file_ranks = np.zeros(max(ordered.max(), file_ids.max()) + 1, np.int32)
        file_ranks[ordered] = np.arange(len(ordered))
        return cls(file_ids, file_ranks[file_ids])
