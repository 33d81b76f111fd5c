"""Analysing new pictures during the first pass, when that pass leaves the cores waiting for a slow disk."""

import time
from collections.abc import Iterator
from itertools import takewhile

from db import queue
from db.outcomes import Waiting
from indexer.scanning.options import Target
from indexer.scanning.pool import LocalPool
from indexer.scanning.second_pass import Analyser

_UNANALYSED = 0  # The row of `versions` that holds none.
_PAGE = 200
_TRIAL_SECONDS = 1.0
_SLOW_SECONDS = 0.02  # For one file in one worker. Hashing a camera's JPEG takes a fifth of this.
_WAITED_SECONDS = 0.002


class HeadStart:
    """Analyses on a pool of its own, so that the first pass keeps the disk as busy as before."""

    def __init__(self, analyser: Analyser, pool: LocalPool) -> None:
        self.taken = False
        self._analyser = analyser
        self._pool = pool
        self._reading = False

    def accompany(self, reading: Iterator[None], target: Target) -> None:
        """Run a target's first pass to its end, and collect an analysis whenever it had to be waited for."""
        self._reading = True
        analysing = self._analyse(target)
        start = resumed = 0.0
        for files, _ in enumerate(reading):
            now = time.monotonic()
            start = start or now
            slow = now - start > max(_TRIAL_SECONDS, files * _SLOW_SECONDS / self._pool.size)
            if slow and now - resumed > _WAITED_SECONDS:
                next(analysing)
            resumed = time.monotonic()
        self._reading = False
        for _ in analysing:
            pass

    def _analyse(self, target: Target) -> Iterator[None]:
        """Follows the first pass by the pictures' ids. Files that fail are left to the second pass."""
        due, last = {target.place: [_UNANALYSED]}, 0

        def arrivals() -> Iterator[Waiting]:
            nonlocal last
            while self._reading:
                with self._analyser.store.read() as connection:
                    ids = sorted(queue.waiting_ids(connection, due, after=last))[:_PAGE]
                    page = queue.waiting(connection, due, ids)
                if not page:
                    return
                for picture in takewhile(lambda _: self._reading, page.values()):
                    self.taken, last = True, picture.picture_id
                    yield picture

        while self._reading:
            for _ in self._analyser.analyse(self._pool, target.plan, due, arrivals()):
                yield
            yield
