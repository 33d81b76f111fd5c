"""A scan from end to end."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from db import progress as scan_lock
from db import purge, roots, status
from db.progress import Progress
from db.store import DATABASE, Store, index_folder
from detector.steps import VERSIONS, Engine
from indexer.scanning import options
from indexer.scanning.analysing import analyse_pictures
from indexer.scanning.capacity import default_workers
from indexer.scanning.comparing import narrowed_to
from indexer.scanning.errors import ScanError
from indexer.scanning.executor import Executor
from indexer.scanning.joining import NOT_JOINED, Catalogue, join_catalogues
from indexer.scanning.meter import Meter
from indexer.scanning.pool import LocalPool
from indexer.scanning.reading import read_files
from indexer.scanning.summary import Summary
from indexer.scanning.watching import changes

StrPath = str | os.PathLike[str]

DEFAULT_TIMEOUT = 120.0
_ROUNDS = 3
_IDLE_SECONDS = 60


def scan(folders: StrPath | Iterable[StrPath] = (), index: StrPath | None = None, **settings: Any) -> Summary:
    """Bring an index up to date with one or more folders. The settings are those of `Scanner`.

    >>> scan("~/Pictures", index="photos.index").analysed  # doctest: +SKIP
    1250
    """
    with Scanner(folders, index, **settings) as scanner:
        return scanner.run()


class Scanner:
    """Holds an index for scanning until it is closed. With no folders it takes all that the index knows.

    `engine`, `exclude` and `metadata` are remembered for the folders; `reset` first drops what was.
    `timeout` is the seconds that a worker may spend on one file. An `executor` stands in for `workers` and
    `timeout`, and is left open. `progress` is called a few times a second.
    """

    def __init__(
        self,
        folders: StrPath | Iterable[StrPath] = (),
        index: StrPath | None = None,
        *,
        engine: Engine | None = None,
        exclude: str | Iterable[str] = (),
        metadata: StrPath | None = None,
        reset: bool = False,
        workers: int | None = None,
        models: StrPath | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        executor: Executor | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if engine is not None and engine not in VERSIONS:
            raise ValueError(f"The engine is {' or '.join(VERSIONS)}, not {engine!r}.")
        if (workers is not None and workers < 1) or timeout <= 0:
            raise ValueError("`workers` and `timeout` must be above zero.")
        paths = [
            _resolve(each) for each in ([folders] if isinstance(folders, str | os.PathLike) else folders)
        ]
        _check(paths, index_folder(index))
        self._catalogue = None if metadata is None else Catalogue.read(_resolve(metadata))
        self._models = None if models is None else Path(_resolve(models))
        self._progress = progress
        patterns = [exclude] if isinstance(exclude, str) else list(exclude)
        catalogues = self._catalogue and {self._catalogue.path: NOT_JOINED}
        told = {"engine": engine, "exclude": patterns, "catalogues": catalogues}
        given = {name: value for name, value in told.items() if value}

        with ExitStack() as stack:
            self.store = stack.enter_context(Store(index, create=bool(paths)))
            self._publish = stack.enter_context(scan_lock.hold(self.store, "reading"))
            self._executor = executor or stack.enter_context(
                closing(LocalPool(workers or default_workers(), timeout))
            )
            self._targets = options.enter(self.store, paths, given, reset=reset)
            self._stack = stack.pop_all()

    def run(self, changed: Collection[str] | None = None) -> Summary:
        """Scan the folders, or only as much of them as the `changed` absolute paths call for."""
        start = time.monotonic()
        summary = Summary()
        self._read(summary, changed)
        for _ in range(_ROUNDS):
            setbacks = analyse_pictures(
                self.store, self._executor, self._targets, self._models, summary, self._report
            )
            if setbacks.changed:
                self._read(summary, None)
            elif not setbacks.failed:
                break
        with self.store.read() as connection:
            for target in self._targets:
                summary.unreadable += status.unreadable_files(connection, target.place)
                summary.offline += status.offline_folders(connection, target.place)
        summary.seconds = time.monotonic() - start
        return summary

    def watch(self) -> Iterator[Summary]:
        """Scan, and again whenever files change, for as long as the summaries are asked for."""
        busy = time.monotonic()
        for changed in changes([each.place.absolute() for each in self._targets], self.store.folder):
            if changed is None or changed:
                summary = self.run(changed)
                self._report(Progress("watching"))
                yield summary
                busy = time.monotonic()
            elif time.monotonic() - busy > _IDLE_SECONDS:
                self._executor.close()  # The networks' memory is better given back.

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self, summary: Summary, changed: Collection[str] | None) -> None:
        summary.files = 0
        meter = Meter(self._report, "reading")
        for target in self._targets:
            wanted = None if changed is None else narrowed_to(target.place, changed)
            if wanted is None or wanted(target.place.path):
                read_files(self.store, self._executor, target, summary, meter, wanted)
        meter.finish()
        at_hand, self._catalogue = self._catalogue, None
        join_catalogues(self.store, [each.place for each in self._targets], at_hand, summary)

    def _report(self, progress: Progress) -> None:
        self._publish(progress)
        if self._progress:
            self._progress(progress)


def _resolve(path: StrPath) -> str:
    if not os.fspath(path):
        raise ScanError("An empty name is no folder or file. Write . for the current folder.")
    return os.path.realpath(os.path.expanduser(path))


def _check(folders: Iterable[str], index: Path) -> None:
    """Refuse a wrong call before anything is created. A folder that the index knows may be away."""
    for folder in folders:
        if roots.relative(folder, str(index)) is not None:
            raise ScanError(
                f"{folder} cannot be both scanned and the index. Give the index a folder of its own."
            )
        if os.path.isfile(folder):
            raise ScanError(
                f"{folder} is a file. Name its folder, or use `indexer inspect` for single files."
            )
        if not os.path.isdir(folder) and not _is_known(folder, index):
            raise ScanError(f"There is no folder {folder}.")


def _is_known(folder: str, index: Path) -> bool:
    if not (index / DATABASE).exists():
        return False
    with Store(index) as store, store.read() as connection:
        place = roots.locate(connection, folder)
        return place is not None and purge.is_known(connection, place)
