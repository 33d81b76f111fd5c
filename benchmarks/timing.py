"""Timing a piece of work."""

import statistics
from collections.abc import Callable


def timed(clock: Callable[[], float], repeats: int, work: Callable[[], object]) -> float:
    """The median of the repeats, in milliseconds."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(1000 * (clock() - start))
    return statistics.median(times)
