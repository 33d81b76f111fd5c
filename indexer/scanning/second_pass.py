"""The second pass: the analysis and the thumbnail of each picture that lacks them or has stale ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import cast

from db import analyses, files, pictures, thumbnails
from db.outcomes import RETRY, Failure
from db.progress import Progress
from db.store import Store
from detector.steps import Device, stale_steps
from detector.thumbnail import THUMBNAIL_VERSION
from indexer.scanning.executor import Executor, Lost, Tell
from indexer.scanning.meter import Meter
from indexer.scanning.method import Method
from indexer.scanning.options import Target
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import Analysed, AnalyseFiles, Outcome, Subject
from indexer.scanning.writer import Writer

_AHEAD = 3  # One at work, one being read from the disk, and one to spare while a batch is written.

Chosen = Sequence[int] | None
"""The ids of the only pictures to analyse, in order."""


@dataclass
class Setbacks:
    changed: bool = False
    """A file changed after it was read, so the first pass is due again."""
    failed: bool = False
    """A file failed, so another file of its picture may have its turn."""


@dataclass(frozen=True)
class Analyser:
    store: Store
    summary: Summary
    device: Device
    models: Path | None
    report: Callable[[Progress], None]
    tell: Tell

    def run(self, executor: Executor, targets: Sequence[Target], chosen: Chosen) -> Setbacks:
        thumbnails.notice_lost_thumbnails(self.store)
        setbacks = Setbacks()
        parts = [part for target in targets for part in target.parts()]
        work = self._find_work(parts, chosen)
        if not work:
            return setbacks
        meter = Meter(self.report, "analysing", sum(count for _, _, count in work))
        for part in parts:
            # Asked again, because the last part may have held this one's pictures too.
            for _, versions, _ in work if len(parts) == 1 else self._find_work([part], chosen):
                waiting = analyses.waiting(self.store, part.place, versions, chosen)
                for subject, outcome in self.analyse(executor, part, versions, waiting):
                    if isinstance(outcome, Failure):
                        setbacks.failed = True
                        self._record_failure(part, subject, outcome)
                    elif not isinstance(outcome, Analysed):
                        setbacks.changed = True
                    meter.advance()
        pictures.settle(self.store)
        thumbnails.notice_lost_thumbnails(self.store)  # Now, so that an idle scan has nothing to list.
        meter.finish()
        return setbacks

    def analyse(
        self,
        executor: Executor,
        target: Target,
        versions: analyses.Versions,
        waiting: Iterable[analyses.Waiting],
    ) -> Iterator[tuple[Subject, Outcome]]:
        """Each outcome for pictures that carry these versions. It stores those that are analyses."""
        steps = _stale(target, versions)
        method = Method(target.engine, _is_thorough(target, versions), self.device, self.models)
        size = executor.prepare(method, self.tell) if steps - {"thumbnail", "colour"} else 1
        subjects = (
            Subject(
                target.place.absolute(each.path),
                each.path,
                each.stamp,
                each.file_hash,
                each.picture_id,
                each.picture_hash,
                each.record,
                each.turned,
                versions,
            )
            for each in waiting
        )
        batches = iter(lambda: tuple(islice(subjects, size)), ())
        writer = Writer(self.store, self.summary)
        with writer:
            for subject, outcome in _outcomes(
                executor, (AnalyseFiles(each, steps, method) for each in batches)
            ):
                if isinstance(outcome, Analysed):
                    writer.add(subject.picture_hash, outcome)
                yield subject, outcome

    def _find_work(
        self, targets: Sequence[Target], chosen: Chosen
    ) -> list[tuple[Target, analyses.Versions, int]]:
        """How many of each target's pictures carry the same versions, and so need the same steps."""
        with self.store.read() as connection:
            return [
                (target, versions, count)
                for versions, _ in analyses.count_versions(connection)
                for target in targets
                if _stale(target, versions)
                and (count := analyses.count_waiting(connection, target.place, versions, chosen))
            ]

    def _record_failure(self, target: Target, subject: Subject, failure: Failure) -> None:
        with self.store.write() as connection:
            if failure.stamp == RETRY:
                files.record_files(connection, target.place.root_id, [failure])
            else:
                files.record_undecodable(connection, subject.picture_id, subject.file_hash, failure.cause)


def _is_thorough(target: Target, versions: analyses.Versions) -> bool:
    """Nothing weaker may replace a thorough analysis, so one that is stale is redone as it was made."""
    return target.thorough or versions.get("people", "").startswith("thorough/")


def _stale(target: Target, versions: analyses.Versions) -> frozenset[str]:
    steps = stale_steps(target.engine, versions, _is_thorough(target, versions))
    return steps if versions.get("thumbnail") == THUMBNAIL_VERSION else steps | {"thumbnail"}


def _outcomes(executor: Executor, tasks: Iterable[AnalyseFiles]) -> Iterator[tuple[Subject, Outcome]]:
    """When a batch costs a worker, its pictures are tried one by one, so that only the culprit is blamed."""
    singly: list[AnalyseFiles] = []
    for done, outcomes in executor.map(tasks, ahead=_AHEAD):
        task = cast(AnalyseFiles, done)
        if not isinstance(outcomes, Lost):
            yield from zip(task.subjects, outcomes, strict=True)
        elif len(task.subjects) > 1:
            singly += [replace(task, subjects=(each,)) for each in task.subjects]
        else:
            yield task.subjects[0], Failure(task.subjects[0].path, RETRY, outcomes.cause)
    if singly:
        yield from _outcomes(executor, singly)
