"""Timing a piece of work."""

import resource
import statistics
import time
from collections.abc import Callable


def cpu_seconds() -> float:
    """A clock for this process and those that it has waited for."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(clock: Callable[[], float], repeats: int, work: Callable[[], object]) -> float:
    """The median of the repeats, in milliseconds."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(1000 * (clock() - start))
    return statistics.median(times)
