"""Analysing new pictures during the first pass, when that pass leaves the cores waiting for a slow disk."""

import time
from collections.abc import Iterator
from itertools import chain, takewhile

from db import analyses
from indexer.scanning.options import Target
from indexer.scanning.pool import LocalPool
from indexer.scanning.second_pass import Analyser

_UNANALYSED: analyses.Versions = {}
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
        last = 0
        while self._reading:
            waiting = analyses.waiting(self._analyser.store, target.place, _UNANALYSED, after=last)
            if first := next(waiting, None):
                self.taken, last = True, first.picture_id
                due = chain([first], takewhile(lambda _: self._reading, waiting))
                for subject, _ in self._analyser.analyse(self._pool, target, _UNANALYSED, due):
                    last = max(last, subject.picture_id)
                    yield
            else:
                yield
