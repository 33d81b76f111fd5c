"""Progress with a rate and the time left, reported a few times a second."""

import time
from collections import deque
from collections.abc import Callable

from db.progress import Phase, Progress

_INTERVAL = 0.25
_MEMORY = 240  # Reports, so at least a minute.


class Meter:
    def __init__(self, report: Callable[[Progress], None], phase: Phase, total: int | None = None) -> None:
        self._report = report
        self._phase = phase
        self._total = total
        self._done = 0
        # The first mark is set by the first result, so that loading the networks does not count as slowness.
        self._marks: deque[tuple[float, int]] = deque(maxlen=_MEMORY)
        report(Progress(phase, 0, total))

    def advance(self, count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        if self._marks and now - self._marks[-1][0] < _INTERVAL:
            return
        self._marks.append((now, self._done))
        rate = self._rate()
        total = None if self._total is None else max(self._total, self._done)
        left = (total - self._done) / rate if rate and total else None
        self._report(Progress(self._phase, self._done, total, rate, left))

    def finish(self) -> None:
        self._report(Progress(self._phase, self._done, self._done, self._rate(), 0))

    def _rate(self) -> float | None:
        if len(self._marks) < 2:
            return None
        (start, before), (end, after) = self._marks[0], self._marks[-1]
        return (after - before) / (end - start)
