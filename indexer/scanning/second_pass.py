"""The second pass: the analysis and the thumbnail of each picture that lacks them or has stale ones."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import cast

from db import analyses, files, pictures, queue, thumbnails
from db.folders import Place
from db.outcomes import RETRY, Failure, Waiting
from db.progress import Phase, Progress, take_hurried
from db.queue import Due
from db.stamps import file_size
from db.store import Store
from detector.steps import Device, Plan
from indexer.scanning.executor import Executor, Lost, Tell
from indexer.scanning.meter import Meter
from indexer.scanning.options import Target
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import Analysed, AnalyseFiles, Method, Outcome, lacks_thumbnail
from indexer.scanning.writer import Writer

_AHEAD = 3  # One at work, one being read from the disk, and one to spare while a batch is written.
_PAGE = 200
BATCH_BYTES = 512 * 2**20  # A worker holds all of a batch's files, so larger ones go singly.
_UNWRITTEN = 5000  # More pictures than are ever on their way to the index.

Chosen = Sequence[int] | None
"""The ids of the only pictures to analyse."""


@dataclass(frozen=True)
class Analyser:
    store: Store
    summary: Summary
    device: Device
    models: Path | None
    report: Callable[[Progress], None]
    tell: Tell

    def run(
        self, executor: Executor, targets: Sequence[Target], chosen: Chosen, phase: Phase = "analysing"
    ) -> set[type[Outcome]]:
        """Returns the kinds of outcome that there were."""
        thumbnails.notice_lost_thumbnails(self.store)
        kinds: set[type[Outcome]] = set()
        if not (total := self.count(targets, chosen)):
            return kinds
        meter = Meter(self.report, phase, total)
        done: set[Plan] = set()
        # Asked anew each time, because a picture may lie in two targets.
        while plans := (work := self._find_work(targets)).keys() - done:
            done.add(plan := max(plans, key=lambda each: (each.strength, len(each.optional))))
            outcomes = self.analyse(executor, plan, work[plan], self._in_turn(work[plan], chosen))
            with closing(outcomes):  # An interrupted scan stores what it has in hand.
                for picture, outcome in outcomes:
                    kinds.add(type(outcome))
                    if isinstance(outcome, Failure):
                        self._record_failure(picture, outcome)
                    meter.advance()
        pictures.settle(self.store)
        thumbnails.notice_lost_thumbnails(self.store)  # Now, so that an idle scan has nothing to list.
        meter.finish()
        return kinds

    def count(self, targets: Sequence[Target], chosen: Chosen) -> int:
        """How many pictures wait."""
        due: dict[Place, list[int]] = defaultdict(list)
        for own in self._find_work(targets).values():
            for place, versions in own.items():
                due[place] += versions
        with self.store.read() as connection:
            return len(queue.waiting_ids(connection, due, chosen)) if due else 0

    def analyse(
        self, executor: Executor, plan: Plan, due: Due, waiting: Iterator[Waiting]
    ) -> Generator[tuple[Waiting, Outcome]]:
        """Each picture's outcome. It stores those that are analyses."""
        if (first := next(waiting, None)) is None:
            return
        with self.store.read() as connection:
            sets = analyses.version_sets(connection)
        method = Method(plan, self.device, self.models)
        needs_networks = any(
            plan.needs_networks(plan.stale(sets[each])) for own in due.values() for each in own
        )
        size = executor.prepare(method, self.tell) if needs_networks else 1
        with Writer(self.store, self.summary) as writer:
            for picture, outcome in _outcomes(executor, _tasks(chain([first], waiting), sets, method, size)):
                if isinstance(outcome, Analysed):
                    writer.add(picture.picture_hash, outcome)
                yield picture, outcome

    def _find_work(self, targets: Sequence[Target]) -> Mapping[Plan, Due]:
        """A picture keeps up what was asked for it before, so one target may call for several plans."""
        work: dict[Plan, dict[Place, list[int]]] = defaultdict(lambda: defaultdict(list))
        with self.store.read() as connection:
            sets = analyses.version_sets(connection)
        for part in (part for target in targets for part in (*target.inside, target)):
            for number, versions in sets.items():
                plan = part.plan.keeping(versions)
                if plan.stale(versions) or lacks_thumbnail(versions):
                    work[plan][part.place].append(number)
        return work

    def _in_turn(self, due: Due, chosen: Chosen) -> Iterator[Waiting]:
        """The newest first, except for those that somebody is looking at."""
        with self.store.read() as connection:
            ids = iter(queue.waiting_ids(connection, due, chosen))
        given: deque[int] = deque(maxlen=_UNWRITTEN)

        def load(page: Sequence[int]) -> dict[int, Waiting]:
            unwritten = set(given)
            with self.store.read() as connection:
                return queue.waiting(connection, due, [each for each in page if each not in unwritten])

        while page := list(islice(ids, _PAGE)):
            pending = load(page)
            while pending:
                if chosen is None and (hurried := take_hurried(self.store)):
                    pending = load(hurried) | pending
                given.append(next(iter(pending)))
                yield pending.pop(given[-1])

    def _record_failure(self, picture: Waiting, failure: Failure) -> None:
        with self.store.write() as connection:
            if failure.stamp == RETRY:
                files.record_files(connection, picture.root_id, [failure])
            else:
                files.record_undecodable(connection, picture.picture_id, picture.file_hash, failure.cause)


def _tasks(
    waiting: Iterable[Waiting], sets: Mapping[int, analyses.Versions], method: Method, size: int
) -> Iterator[AnalyseFiles]:
    """The pictures of a batch carry the same versions, and so need the same steps."""
    for number, alike in groupby(waiting, key=lambda each: each.versions_id):
        while batch := tuple(islice(alike, size)):
            fits = sum(file_size(each.stamp) for each in batch) <= BATCH_BYTES
            for some in [batch] if fits else zip(batch):
                yield AnalyseFiles(some, sets[number], method)


def _outcomes(executor: Executor, tasks: Iterable[AnalyseFiles]) -> Iterator[tuple[Waiting, Outcome]]:
    """When a batch costs a worker, its pictures are tried one by one, so that only the culprit is blamed."""
    singly: list[AnalyseFiles] = []
    for done, outcomes in executor.map(tasks, ahead=_AHEAD):
        task = cast(AnalyseFiles, done)
        if not isinstance(outcomes, Lost):
            yield from zip(task.pictures, outcomes, strict=True)
        elif len(task.pictures) > 1:
            singly += [replace(task, pictures=(each,)) for each in task.pictures]
        else:
            yield task.pictures[0], Failure(task.pictures[0].path, RETRY, outcomes.cause)
    if singly:
        yield from _outcomes(executor, singly)
