"""How many workers this process can really keep busy, inside a container too."""

import math
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

WORKER_BYTES = 700 * 2**20
GPU_WORKER_BYTES = 2 * 2**30
"""On the GPU and again in the machine's own memory, since each worker has its own CUDA session."""
_PARENT_BYTES = 200 * 2**20


def default_workers(system: Path = Path("/"), *, gpu: bool = False) -> int:
    """`system` is where `proc` and `sys` are found. With `gpu`, the workers will use one if they can."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    for group in _control_groups(system):
        quota = _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if quota and quota[0] > 0:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            for limit in _numbers(group, name):
                memory = min(memory, limit - _held(group) - _PARENT_BYTES)
    if gpu and (free := _free_on_gpu()) is not None:
        return max(1, min(cores, min(memory, free) // GPU_WORKER_BYTES))
    return max(1, min(cores, memory // WORKER_BYTES))


def _held(group: Path) -> int:
    """What the group's processes hold already. Cached files do not count, since they give way."""
    with suppress(OSError):
        counts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        return int(counts.get("anon") or counts.get("total_rss") or 0)
    return 0


def _free_on_gpu() -> int | None:
    """None where the networks cannot run on a GPU."""
    if not (tool := shutil.which("nvidia-smi")):
        return None
    from importlib.metadata import PackageNotFoundError, version

    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
    command = [tool, f"--id={first}", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    try:
        version("onnxruntime-gpu")
        return int(subprocess.run(command, capture_output=True, check=True, timeout=30).stdout) * 2**20
    except (PackageNotFoundError, subprocess.SubprocessError, ValueError):
        return None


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
