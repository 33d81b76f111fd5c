"""Worker processes on this machine.

They are plain subprocesses. `multiprocessing`, and pebble on top of it, must either fork a process that has
threads or import the user's script again; in loky one crash fails every task, and no task has a time limit.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from indexer.scanning.errors import ScanError
from indexer.scanning.executor import Lost, Preparation, Result, Task, Tell

if sys.platform == "win32":
    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _APART: dict[str, Any] = {"process_group": 0}

_TICK = 0.25
_KILLED = 9
_ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ],
    "1",
)
# The C library keeps freed memory, in huge pages, and does not fault each picture's buffers in afresh.
_TUNING = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000"
    ":glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x4000000"
}


@dataclass
class _Job:
    number: int
    task: Task[Any]
    crashed: bool = False


class _Worker:
    """A process, the jobs it has been sent, oldest first, and a thread that relays its answers."""

    def __init__(self, answers: "SimpleQueue[tuple[_Worker, str, Any]]") -> None:
        self.jobs: deque[_Job] = deque()
        self.ready = False
        self.waited = 0.0
        modules = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "indexer.scanning.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_TUNING, **os.environ, **_ONE_THREAD, "PYTHONPATH": modules},
            **_APART,  # Ctrl-C is for the parent alone.
        )
        self._input = cast(IO[bytes], self._process.stdin)
        threading.Thread(target=self._relay, args=(answers,), daemon=True).start()

    def send(self, job: _Job) -> None:
        self.jobs.append(job)
        with suppress(OSError):  # The relay reports its death. Windows calls a broken pipe EINVAL.
            self._input.write(pickle.dumps(job.task))
            self._input.flush()

    def kill(self) -> None:
        self._process.kill()
        with suppress(OSError):
            self._input.close()

    def reap(self) -> None:
        with suppress(subprocess.TimeoutExpired):  # A read from a dead network share cannot be interrupted.
            self._process.wait(2)

    def _relay(self, answers: "SimpleQueue[tuple[_Worker, str, Any]]") -> None:
        with cast(IO[bytes], self._process.stdout) as output:
            try:
                while True:
                    kind, value = pickle.load(output)
                    answers.put((self, kind, value))
            except (EOFError, pickle.UnpicklingError):
                answers.put((self, "died", self._process.wait()))
            except Exception as error:
                answers.put((self, "raised", error))


class LocalPool:
    """An `Executor` that starts up to `size` workers as tasks call for them."""

    def __init__(self, size: int, timeout: float) -> None:
        self.size = size
        self.timeout = timeout
        self._workers: list[_Worker] = []
        self._answers: SimpleQueue[tuple[_Worker, str, Any]] = SimpleQueue()

    def prepare(self, preparation: Preparation[Result], tell: Tell) -> Result:
        """Once here, and not in every worker at the same time."""
        return preparation.prepare(tell)

    def map(
        self, tasks: Iterable[Task[Result]], *, ahead: int, ordered: bool = False
    ) -> Iterator[tuple[Task[Result], Result | Lost]]:
        jobs = (_Job(number, task) for number, task in enumerate(tasks))
        finished: dict[int, tuple[Task[Result], Result | Lost]] = {}
        taken = given = 0
        try:
            while True:
                while taken - given < ahead * self.size and (job := next(jobs, None)):
                    self._assign(job)
                    taken += 1
                if taken == given:
                    return
                if (number := given if ordered else next(iter(finished), None)) in finished:
                    given += 1
                    yield finished.pop(number)
                else:
                    finished |= {job.number: (job.task, outcome) for job, outcome in self._collect()}
        finally:
            if taken != given:  # Their answers would be taken for those of the next `map`.
                self.close()

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.reap()

    def _assign(self, job: _Job) -> None:
        if len(self._workers) < self.size and all(worker.jobs for worker in self._workers):
            self._workers.append(_Worker(self._answers))
        min(self._workers, key=lambda worker: len(worker.jobs)).send(job)

    def _collect(self) -> Iterator[tuple[_Job, Any]]:
        """Wait a moment for one answer, and deal with workers that have died or hang."""
        start = time.monotonic()
        with suppress(Empty):
            worker, kind, value = self._answers.get(timeout=_TICK)
            if worker in self._workers:
                yield from self._answered(worker, kind, value)
        # Only time spent waiting counts, so that a suspended scan blames no file when it wakes.
        waited = min(time.monotonic() - start, _TICK)
        for worker in [each for each in self._workers if each.jobs and each.ready]:
            worker.waited += waited
            if worker.waited > self.timeout and self._answers.empty():
                job = worker.jobs.popleft()
                self._replace(worker)
                yield job, Lost(f"a worker hung on it, and was stopped after {self.timeout:g} s")

    def _answered(self, worker: _Worker, kind: str, value: Any) -> Iterator[tuple[_Job, Any]]:
        worker.waited = 0
        if kind == "ready":
            worker.ready = True
        elif kind == "done":
            yield worker.jobs.popleft(), value
        elif kind == "raised":
            raise value
        elif not worker.ready and value != -_KILLED:
            raise ScanError(f"A worker process could not start ({_ending(value)}).")
        else:
            # The first time, the fault may be another's: the system kills workers when memory is short.
            if worker.jobs and worker.jobs[0].crashed:
                yield worker.jobs.popleft(), Lost(f"a worker crashed on it ({_ending(value)})")
            elif worker.jobs:
                worker.jobs[0].crashed = True
            self._replace(worker)

    def _replace(self, worker: _Worker) -> None:
        worker.kill()
        self._workers.remove(worker)
        for job in worker.jobs:
            self._assign(job)


def _ending(status: int) -> str:
    return str(signal.strsignal(-status)).lower() if status < 0 else f"exit status {status}"
