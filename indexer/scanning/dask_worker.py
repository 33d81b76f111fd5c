"""What runs inside a Dask worker. Each of its threads hands the scan's tasks to a process of its own.

So a decoder that crashes or hangs costs no Dask worker and is dealt with as on one machine, the threads do
not share a GIL, and Dask does not take the networks for a leak.
"""

import math
import os
import pickle
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from queue import LifoQueue
from typing import Any, NamedTuple

from detector.errors import DetectorError
from detector.steps import STEPS
from detector.thumbnail import THUMBNAIL_VERSION
from indexer.metadata import METADATA_VERSION
from indexer.scanning.capacity import default_workers
from indexer.scanning.errors import ScanError
from indexer.scanning.executor import Lost, Preparation, Task
from indexer.scanning.pool import LocalPool

_IDLE_SECONDS = 60
_starting = threading.Lock()


class TaskBatch(NamedTuple):
    tasks: Sequence[Task[Any]]
    preparation: Preparation[Any] | None
    timeout: float


class Report(NamedTuple):
    worker: str
    prepared: Any
    outcomes: list[Any]
    unseen: list[str]
    """The tasks' files that this worker could not read."""


@cache
def release() -> str:
    """All that must agree between machines for their findings to belong in one index."""
    parts = [*(step.version for step in STEPS), THUMBNAIL_VERSION, f"metadata/{METADATA_VERSION}"]
    return f"{version('people-indexer')} ({', '.join(parts)})"


def run_batch(scan_release: str, batch: bytes) -> bytes:
    """A pickled `TaskBatch` in, and a pickled `Report` out. Keep this signature: other releases call it."""
    from distributed import get_worker

    worker = get_worker()
    if scan_release != release():
        raise ScanError(
            f"The worker {worker.address} runs people-indexer {release()}, and this scan {scan_release}. "
            "Install the same release on every machine."
        )
    with _starting:
        own = _dask_worker(worker.state.nthreads)
    try:
        return pickle.dumps(own.run(worker.address, pickle.loads(batch)))
    except DetectorError as error:
        raise ScanError(f"On the worker {worker.address}: {error}") from None


class _DaskWorker:
    """The processes of one Dask worker. Each ends when it has had nothing to do for a minute."""

    def __init__(self, size: int) -> None:
        self._prepared: dict[Preparation[Any], Any] = {}
        self._preparing = threading.Lock()
        self._free: LifoQueue[tuple[LocalPool, threading.Timer]] = LifoQueue()
        for _ in range(size):
            self._set_free(LocalPool(1, math.inf))

    def run(self, worker: str, batch: TaskBatch) -> Report:
        pool, rest = self._free.get()
        try:
            rest.cancel()
            rest.join()  # It may be closing the pool just now.
            prepared = batch.preparation and self._prepare(batch.preparation, pool)
            pool.timeout = batch.timeout
            done = list(pool.map(batch.tasks, ahead=len(batch.tasks), ordered=True))
        finally:
            self._set_free(pool)
        # A file on which a worker hung could hang this thread too.
        files = (file for task, outcome in done if not isinstance(outcome, Lost) for file in task.files)
        unseen = [each for each in files if not os.access(each, os.R_OK)]
        return Report(worker, prepared, [outcome for _, outcome in done], unseen)

    def _prepare(self, preparation: Preparation[Any], pool: LocalPool) -> Any:
        with self._preparing:
            if preparation not in self._prepared:
                pool.timeout = math.inf
                [(_, answer)] = pool.map([_Preparing(preparation)], ahead=1)
                if isinstance(answer, Lost):
                    raise DetectorError(f"The networks could not be prepared: {answer.cause}.")
                self._prepared[preparation] = answer
            return self._prepared[preparation]

    def _set_free(self, pool: LocalPool) -> None:
        rest = threading.Timer(_IDLE_SECONDS, self._rest, [pool])
        rest.daemon = True
        rest.start()
        self._free.put((pool, rest))

    def _rest(self, pool: LocalPool) -> None:
        pool.close()
        with self._preparing:
            self._prepared.clear()


@cache
def _dask_worker(threads: int) -> _DaskWorker:
    return _DaskWorker(min(threads, default_workers(gpu=True)))


@dataclass(frozen=True)
class _Preparing:
    preparation: Preparation[Any]
    files: Sequence[str] = ()

    def fetch(self) -> None:
        pass

    def run(self) -> Any:
        return self.preparation.prepare()
