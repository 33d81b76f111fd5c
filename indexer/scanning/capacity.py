"""How many workers this process can really keep busy, inside a container too."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

WORKER_BYTES = 700 * 2**20
_PARENT_BYTES = 200 * 2**20


def default_workers(system: Path = Path("/")) -> int:
    """`system` is where `proc` and `sys` are found."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    for group in _control_groups(system):
        quota = _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if quota and quota[0] > 0:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
        for limit in _numbers(group, "memory.max") or _numbers(group, "memory.limit_in_bytes"):
            memory = min(memory, limit - _PARENT_BYTES)
    return max(1, min(cores, int(memory) // WORKER_BYTES))


def _control_groups(system: Path) -> Iterator[Path]:
    """The folders of this process's control groups and of their parents, whose limits hold as well."""
    with suppress(OSError):
        for line in (system / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            yield from (system / "sys/fs/cgroup" / controllers / each for each in (group, *group.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """Empty where there is no such file, or it says `max`."""
    try:
        return [int(word) for name in names for word in (group / name).read_text().split()]
    except (OSError, ValueError):
        return []
