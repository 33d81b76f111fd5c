"""A scan from end to end."""

import os
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from db import progress as scan_lock
from db import status
from db.outcomes import Failure
from db.pictures import read_counter
from db.progress import Progress
from db.store import Store, index_folder
from detector.steps import Device, Engine, Plan, Strength
from indexer.scanning import options
from indexer.scanning.capacity import default_workers
from indexer.scanning.checks import check_folders, check_settings, resolve
from indexer.scanning.comparing import narrowed_to
from indexer.scanning.executor import DEFAULT_TIMEOUT, Executor
from indexer.scanning.first_pass import read_files
from indexer.scanning.head_start import HeadStart
from indexer.scanning.joining import NOT_JOINED, Catalogue, join_catalogues
from indexer.scanning.meter import Meter
from indexer.scanning.pool import LocalPool
from indexer.scanning.second_pass import Analyser
from indexer.scanning.stacks import restack
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import Changed
from indexer.scanning.watching import changes

__all__ = ["Progress", "Scanner", "scan"]

StrPath = str | os.PathLike[str]

_ROUNDS = 3
_MANY = 5000
_IDLE_SECONDS = 60
LONG_SCAN = 400
"""Pictures a worker: what one core analyses fully in about three minutes."""


def scan(folders: StrPath | Iterable[StrPath] = (), index: StrPath | None = None, **settings: Any) -> Summary:
    """Bring an index up to date with one or more folders. The settings are those of `Scanner`.

    >>> scan("~/Pictures", index="photos.index").analysed  # doctest: +SKIP
    1250
    """
    with Scanner(folders, index, **settings) as scanner:
        return scanner.run()


class Scanner(AbstractContextManager["Scanner"]):
    """Holds an index for scanning until it is closed. With no folders it takes all that the index knows.

    `engine`, `thorough`, `exclude`, `metadata` and optional steps such as `text` are remembered for the
    folders; `reset` first drops what was. `quick` takes only a first look, which a later scan upgrades. With
    `first_look` the same scan does both, if the full analysis would be long. With the query `only`, just its
    results are analysed, and the kind of analysis holds for this scan alone. `cluster` is the address of a
    Dask scheduler, whose workers stand in for `workers`. `timeout` is the seconds that a worker may spend on
    one file. An `executor` stands in for all three, and is left open. `progress` is called a few times a
    second.
    """

    def __init__(
        self,
        folders: StrPath | Iterable[StrPath] = (),
        index: StrPath | None = None,
        *,
        engine: Engine | None = None,
        thorough: bool | None = None,
        quick: bool = False,
        first_look: bool = False,
        only: str | None = None,
        exclude: str | Iterable[str] = (),
        metadata: StrPath | None = None,
        reset: bool = False,
        workers: int | None = None,
        cluster: str | None = None,
        device: Device = "auto",
        models: StrPath | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        executor: Executor | None = None,
        progress: Callable[[Progress], None] | None = None,
        **optional: bool | None,
    ) -> None:
        check_settings(engine, device, workers, cluster, timeout, quick=quick, thorough=thorough, **optional)
        told = options.analysis_options(engine, thorough, quick=quick or None, **optional)
        paths = [resolve(each) for each in ([folders] if isinstance(folders, str | os.PathLike) else folders)]
        check_folders(paths, index_folder(index))
        self._catalogue = None if metadata is None else Catalogue.read(resolve(metadata))
        self._models = None if models is None else Path(resolve(models))
        self._only, self._device, self._progress = only, device, progress
        self._quick, self._first_look = quick, first_look
        patterns = [exclude] if isinstance(exclude, str) else list(exclude)
        catalogues = self._catalogue and {self._catalogue.path: NOT_JOINED}
        given = {name: each for name, each in (("exclude", patterns), ("catalogues", catalogues)) if each}

        with ExitStack() as stack:
            self._spare: LocalPool | None = None
            if executor is None and cluster is not None:
                from indexer.scanning.cluster import Cluster

                executor = stack.enter_context(closing(Cluster(cluster.strip(), timeout, self._tell)))
            elif executor is None:
                size = workers or default_workers(gpu=device != "cpu" and engine != "classic")
                executor = stack.enter_context(closing(LocalPool(size, timeout)))
                self._spare = stack.enter_context(closing(LocalPool(size, timeout)))
            self._executor = executor
            self.store = stack.enter_context(Store(index, create=bool(paths)))
            self._publish = stack.enter_context(scan_lock.hold(self.store, "reading"))
            remembered = {name: value for name, value in told.items() if name != "quick" and only is None}
            if only is not None and not catalogues:  # The query may name the catalogue's columns.
                self._chosen(only)  # A fault in it shows before the folders are walked.
            places = options.enter(self.store, paths, remembered | given, reset=reset)
            once = told if only is not None or quick else {}
            self._targets = [options.recall(self.store, place, once) for place in places]
            self._stack = stack.pop_all()

    def run(self, changed: Collection[str] | None = None) -> Summary:
        """Scan the folders, or only as much of them as the `changed` absolute paths call for."""
        start = time.monotonic()
        summary = Summary()
        with self.store.read() as connection:
            revision = read_counter(connection, "revision")
        tell_once = cache(self._tell)
        analyser = Analyser(self.store, summary, self._device, self._models, self._report, tell_once)
        spare, self._spare = self._spare, None
        # A first look is counted apart, since the full analysis counts the same pictures.
        first = replace(analyser, summary=Summary()) if self._first_look else analyser
        head_start = HeadStart(first, spare) if spare and self._only is None else None
        self._read(summary, changed, head_start)
        if spare and head_start and head_start.taken:
            self._executor.close()
            self._executor = spare  # Its workers have loaded the networks.
        chosen = None if self._only is None else self._chosen(self._only)
        if self._first_look:
            self._glance(first, chosen)
        for _ in range(_ROUNDS):
            outcomes = analyser.run(self._executor, self._targets, chosen)
            if Changed in outcomes:
                self._read(summary, None)
            elif Failure not in outcomes:  # After one, another file of its picture has its turn.
                break
        if summary.vanished or not self._quick:  # A first look cannot tell which frame is the sharpest.
            restack(self.store)
        with self.store.read() as connection:
            for target in self._targets:
                summary.unreadable += status.unreadable_files(connection, target.place)
                summary.offline += status.offline_folders(connection, target.place)
                passed_over = status.count_passed_over(connection, target.place)
                summary.videos += passed_over["videos"]
                summary.placeholders += passed_over["placeholders"]
            summary.orphaned = status.orphaned_pictures(connection, since=revision)
        if summary.read + summary.analysed > _MANY:
            self._warm()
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
            self._publish(Progress("watching"))  # This is where it hears a request to stop.

    def close(self) -> None:
        self._stack.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(
        self, summary: Summary, changed: Collection[str] | None, head_start: HeadStart | None = None
    ) -> None:
        summary.files = 0
        meter = Meter(self._report, "reading")
        for target in self._targets:
            wanted = None if changed is None else narrowed_to(target.place, changed)
            if wanted is None or wanted(target.place.path):
                reading = read_files(self.store, self._executor, target.place, summary, meter, wanted)
                if head_start:
                    head_start.accompany(reading, self._at_first(target))
                else:
                    deque(reading, maxlen=0)
        meter.finish()
        at_hand, self._catalogue = self._catalogue, None
        join_catalogues(self.store, [each.place for each in self._targets], at_hand, summary)

    def _at_first(self, target: options.Target) -> options.Target:
        is_slow = self._first_look and target.plan.strength >= Strength.NEURAL
        return options.Target(target.place, Plan(Strength.QUICK)) if is_slow else target

    def _glance(self, analyser: Analyser, chosen: list[int] | None) -> None:
        """Take a first look at pictures that would otherwise wait long for any."""
        targets = [first for each in self._targets if (first := self._at_first(each)) != each]
        workers = self._executor.size if isinstance(self._executor, LocalPool) else 1
        if analyser.count(targets, chosen) > LONG_SCAN * workers:
            analyser.run(self._executor, targets, chosen, "glancing")

    def _warm(self) -> None:
        """Bring the columns' cache up to date, so that the next `status` or search need not."""
        from search import Index

        with Index(self.store.folder) as index:
            index.count_verdicts()

    def _chosen(self, query: str) -> list[int]:
        from search import Index

        with Index(self.store.folder, models=self._models) as index:
            return sorted(index.search(query).ids.tolist())

    def _tell(self, news: str) -> None:
        self._report(Progress("preparing", message=news))

    def _report(self, progress: Progress) -> None:
        self._publish(progress)
        if self._progress:
            self._progress(progress)
