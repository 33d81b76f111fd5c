"""Putting matches in order, no further than the pages that are asked for."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from search.arrays import Ids, Mask, Scores, resized
from search.scope import Scope

Sort = Literal["best", "newest", "oldest", "path"]
SORTS: tuple[str, ...] = get_args(Sort)

_FIRST_PAGES = 500


class Order:
    """Fixed when it is made, so pages neither overlap nor skip while a scan writes."""

    def __init__(self, ids: Ids, keys: Sequence[NDArray[Any]] = ()) -> None:
        """`keys` have a value for each of `ids`. The lowest comes first, and ties keep their order."""
        self.ids = ids
        self._keys = keys
        self._sorted = ids[:0] if keys else ids

    def first(self, count: int) -> Ids:
        """At least so many, or all."""
        done = self._sorted
        if len(done) < min(count, len(self.ids)):
            wanted = max(4 * count, _FIRST_PAGES)
            rows = _lowest(self._keys, np.arange(len(self.ids)), wanted)
            done = self._sorted = self.ids[
                rows[np.lexsort([rows, *(key[rows] for key in reversed(self._keys))])]
            ]
        return done

    def only(self, kept: Mask) -> "Order":
        return Order(self.ids[kept], [key[kept] for key in self._keys])


def ordered(scope: Scope, ids: Ids, scores: Scores | None, sort: str) -> Order:
    """Undated pictures come last. Where nothing ranks the matches, the best are the newest."""
    if sort == "path":
        return Order(ids, [resized(scope.caches.paths.current()["ranks"], scope.size)[ids]])
    taken = scope.columns["taken_from"][ids]
    by_date = np.where(taken, taken, np.iinfo(np.int64).max) if sort == "oldest" else -taken
    return Order(ids, [-scores[ids], by_date] if sort == "best" and scores is not None else [by_date])


def best_frames(scope: Scope, ids: Ids) -> Mask:
    """Which of these pictures are in no stack, or the sharpest of theirs."""
    stacks = scope.columns["stack"][ids]
    rows = np.flatnonzero(stacks)
    rows = rows[np.lexsort((ids[rows], -scope.columns["sharpness"][ids[rows]], stacks[rows]))]
    best: Mask = stacks == 0
    best[rows[np.diff(stacks[rows], prepend=0) != 0]] = True
    return best


def _lowest(keys: Sequence[NDArray[Any]], rows: Ids, count: int) -> Ids:
    """The `count` rows that come first, in any order."""
    if len(rows) <= count or not keys:
        return rows[:count]
    values = keys[0] if len(rows) == len(keys[0]) else keys[0][rows]
    last = np.partition(values, count - 1)[count - 1]
    before = rows[values < last]
    return np.concatenate([before, _lowest(keys[1:], rows[values == last], count - len(before))])
