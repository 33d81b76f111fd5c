"""The second pass: the analysis and the thumbnail of each picture that lacks them or has stale ones."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from db import analyses, files, pictures, thumbnails
from db.outcomes import RETRY, Analysis, Failure
from db.progress import Progress
from db.store import Store
from detector import Detector
from detector.steps import stale_steps
from indexer.scanning.executor import Executor, Lost
from indexer.scanning.meter import Meter
from indexer.scanning.options import Target
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import THUMBNAIL_VERSION, Analysed, AnalyseFile

_AHEAD = 3  # One at work, one being read from the disk, and one to spare while a batch is written.
_BATCH_PICTURES = 250
_BATCH_SECONDS = 1.0


@dataclass(frozen=True)
class _Work:
    """The pictures of a target that carry the same versions, and so need the same steps."""

    target: Target
    versions: analyses.Versions
    steps: frozenset[str]
    count: int


@dataclass(frozen=True)
class Setbacks:
    changed: bool = False
    """A file changed after it was read, so the first pass is due again."""
    failed: bool = False
    """A file failed, so another file of its picture may have its turn."""


def analyse_pictures(
    store: Store,
    executor: Executor,
    targets: Sequence[Target],
    models: Path | None,
    summary: Summary,
    report: Callable[[Progress], None],
) -> Setbacks:
    thumbnails.notice_lost_thumbnails(store)
    work = _find_work(store, targets)
    if not work:
        return Setbacks()
    _prepare(work, models, report)

    meter = Meter(report, "analysing", sum(each.count for each in work))
    writer = Writer(store, summary)
    changed = failed = False
    for target in targets:
        # Asked again, because the last target may have held copies of this one's pictures.
        tasks = _tasks(store, work if len(targets) == 1 else _find_work(store, [target]), models)
        with writer:
            for done, outcome in executor.map(tasks, ahead=_AHEAD):
                task = cast(AnalyseFile, done)
                if isinstance(outcome, Analysed):
                    writer.add(task.picture_hash, outcome)
                elif isinstance(outcome, Lost | Failure):
                    failed = True
                    _record_failure(store, target, task, outcome)
                else:
                    changed = True
                meter.advance()
    pictures.settle(store)
    thumbnails.notice_lost_thumbnails(store)  # Now, so that a scan with nothing to do has nothing to list.
    meter.finish()
    return Setbacks(changed, failed)


class Writer:
    """Stores analyses in short transactions. A thumbnail is on the disk before its row says so."""

    def __init__(self, store: Store, summary: Summary) -> None:
        self._store = store
        self._summary = summary
        self._analyses: list[Analysis] = []
        self._drawn: list[bytes] = []
        self._written = time.monotonic()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind in (None, KeyboardInterrupt):
            self.write()

    def add(self, picture_hash: bytes, outcome: Analysed) -> None:
        if outcome.thumbnail is not None:
            thumbnails.save_thumbnail(self._store, picture_hash, outcome.thumbnail)
            self._drawn.append(picture_hash)
        self._analyses.append(outcome.analysis)
        if len(self._analyses) >= _BATCH_PICTURES or time.monotonic() - self._written >= _BATCH_SECONDS:
            self.write()

    def write(self) -> None:
        if self._analyses:
            with self._store.write() as connection:
                analyses.record_analyses(connection, self._analyses)
                thumbnails.doubt_thumbnails(connection, self._drawn)
        self._summary.analysed += sum(bool(each.versions.keys() - {"thumbnail"}) for each in self._analyses)
        self._summary.thumbnails += len(self._drawn)
        self._analyses, self._drawn = [], []
        self._written = time.monotonic()


def _find_work(store: Store, targets: Sequence[Target]) -> list[_Work]:
    work = []
    with store.read() as connection:
        for versions, _ in analyses.count_versions(connection):
            for target in targets:
                steps = stale_steps(target.engine, versions)
                if versions["thumbnail"] != THUMBNAIL_VERSION:
                    steps |= {"thumbnail"}
                if steps and (count := analyses.count_waiting(connection, target.place, versions)):
                    work.append(_Work(target, versions, steps, count))
    return work


def _prepare(work: Sequence[_Work], models: Path | None, report: Callable[[Progress], None]) -> None:
    """Fetch the networks once here, and not in every worker at the same time."""
    for engine in {each.target.engine for each in work if each.steps - {"thumbnail", "colour"}}:
        Detector(engine, models=models).prepare(lambda news: report(Progress("preparing", message=news)))


def _tasks(store: Store, work: Sequence[_Work], models: Path | None) -> Iterator[AnalyseFile]:
    for each in work:
        place = each.target.place
        for picture in analyses.waiting(store, place, each.versions):
            yield AnalyseFile(
                file=place.absolute(picture.path),
                path=picture.path,
                stamp=picture.stamp,
                file_hash=picture.file_hash,
                picture_id=picture.picture_id,
                picture_hash=picture.picture_hash,
                steps=each.steps,
                engine=each.target.engine,
                models=models,
            )


def _record_failure(store: Store, target: Target, task: AnalyseFile, outcome: Lost | Failure) -> None:
    failure = Failure(task.path, RETRY, outcome.cause) if isinstance(outcome, Lost) else outcome
    with store.write() as connection:
        if failure.stamp == RETRY:
            files.record_files(connection, target.place.root_id, [failure])
        else:
            files.record_undecodable(connection, task.picture_id, task.file_hash, failure.cause)
