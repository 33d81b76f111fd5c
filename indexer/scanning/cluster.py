"""The workers of a Dask cluster, as an `Executor`. `dask_worker.py` is their side of it."""

from __future__ import annotations

import math
import os
import pickle
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, cast

from indexer.scanning.dask_worker import Report, TaskBatch, release, run_batch
from indexer.scanning.errors import ScanError
from indexer.scanning.executor import Lost, Preparation, Result, Task, Tell

_CONNECT_SECONDS = 10
_TICK = 1.0
_QUEUED = 2  # Batches a thread: one at work, and one on its way.


@dataclass
class _Sent:
    tasks: Sequence[Task[Any]]
    future: Future[bytes]
    repeated: bool = False


class Cluster:
    """Sends a few tasks at a time as one Dask task. The scheduler gives a lost worker's to another.

    `timeout` limits the time for one task, and for waiting while the cluster has no worker.
    """

    def __init__(self, address: str, timeout: float, tell: Tell) -> None:
        self._address = address
        self._timeout = timeout
        self._tell = tell
        self._preparation: Preparation[Any] | None = None
        self._threads = 0
        self._counted = -math.inf
        self._deserted: float | None = None
        self._client: Any = self._connect()

    def prepare(self, preparation: Preparation[Result], tell: Tell) -> Result:
        self._preparation = preparation
        with self._connected():
            future = self._submit(())
            while not future.done():
                self._wait([future])
            return cast(Result, pickle.loads(future.result()).prepared)

    def map(
        self, tasks: Iterable[Task[Result]], *, ahead: int, ordered: bool = False
    ) -> Iterator[tuple[Task[Result], Result | Lost]]:
        batches = self._batches(iter(tasks), ahead)
        sent: list[_Sent] = []
        try:
            with self._connected():
                while True:
                    while len(sent) < self._slots() and (batch := next(batches, None)):
                        sent.append(_Sent(batch, self._submit(batch)))
                    if not sent:
                        return
                    due = sent[:1] if ordered else sent
                    self._wait([each.future for each in due])
                    for each in [each for each in due if each.future.done()]:
                        if (outcomes := self._outcomes(each)) is not None:
                            sent.remove(each)
                            yield from zip(each.tasks, outcomes, strict=True)
        finally:
            self._preparation = None

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise ScanError("A cluster needs Dask: pip install distributed") from None
        # In two steps, because a client that fails to connect must be closed too, or it delays the exit.
        client = Client.__new__(Client)
        try:
            client.__init__(self._address, timeout=min(self._timeout, _CONNECT_SECONDS), set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            client.close()
            raise ScanError(
                f"No Dask scheduler answers at {self._address}. Is `dask scheduler` running there?"
                if isinstance(error, OSError)
                else f"{self._address!r} is not a scheduler's address like tcp://scheduler:8786 ({error})."
            ) from error
        return client

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """Around all talk with the scheduler, to put what goes wrong in the user's terms."""
        self._client = self._client or self._connect()
        try:
            yield
        except ModuleNotFoundError as error:
            raise ScanError(
                f"A worker lacks the module {error.name}. Install this release on every worker."
            ) from error
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise ScanError(
                    f"Lost the scheduler at {self._address}. The next scan goes on from here."
                ) from error
            raise

    def _batches(self, tasks: Iterator[Task[Result]], size: int) -> Iterator[list[Task[Result]]]:
        """They get shorter towards the end, so that all threads finish together."""
        waiting: deque[Task[Result]] = deque()
        while True:
            shares = self._slots()
            waiting.extend(islice(tasks, max(0, shares * size - len(waiting))))
            if not waiting:
                return
            yield [waiting.popleft() for _ in range(min(size, math.ceil(len(waiting) / shares)))]

    def _submit(self, tasks: Sequence[Task[Any]]) -> Future[bytes]:
        batch = pickle.dumps(TaskBatch(tasks, self._preparation, self._timeout))
        call = pickle.dumps(partial(run_batch, release(), batch))

        # A local function travels by value, so the scheduler needs nothing but Dask.
        def indexer_scan(call: bytes) -> Any:
            return pickle.loads(call)()

        future: Future[bytes] = self._client.get_executor(pure=False).submit(indexer_scan, call)
        return future

    def _outcomes(self, sent: _Sent) -> list[Any] | None:
        """None if the batch had to be sent again."""
        from distributed import KilledWorker

        try:
            report: Report = pickle.loads(sent.future.result())
        except KilledWorker:
            return [Lost("every worker that was given it was lost")] * len(sent.tasks)
        # What only the worker cannot read must not be stored as gone or offline.
        hidden = next((each for each in report.unseen if os.access(each, os.R_OK)), None)
        if hidden is None:
            return report.outcomes
        if sent.repeated:
            raise ScanError(
                f"The worker {report.worker} cannot read {hidden}. Every worker must see the scanned folders "
                "under the same paths as this machine, and be allowed to read them."
            )
        time.sleep(_TICK)  # An editor may have been replacing the file.
        sent.future, sent.repeated = self._submit(sent.tasks), True
        return None

    def _wait(self, futures: Sequence[Future[bytes]]) -> None:
        """For a moment, or until one is done."""
        wait(futures, _TICK, FIRST_COMPLETED)
        if self._count_threads():
            self._deserted = None
        elif self._deserted is None:
            self._deserted = time.monotonic()
            self._tell(f"Waiting for a worker to join the scheduler at {self._address}.")
        elif time.monotonic() - self._deserted > self._timeout:
            self._deserted = None
            raise ScanError(
                f"The scheduler at {self._address} has had no worker for {self._timeout:g} s. "
                f"Start some with `dask worker {self._address}`; the next scan goes on from here."
            )

    def _slots(self) -> int:
        return _QUEUED * max(1, self._count_threads())

    def _count_threads(self) -> int:
        """Workers come and go during a scan."""
        if time.monotonic() - self._counted >= _TICK:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._threads
