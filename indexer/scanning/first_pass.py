"""The first pass: names, identities and metadata, after which keyword search works."""

import time
from collections import deque
from collections.abc import Iterator

from db import files, folders, pictures
from db.folders import Listed, Place
from db.outcomes import RETRY, Failure, Reading
from db.store import Store
from indexer.scanning.comparing import Comparison, ToRead, Wanted
from indexer.scanning.executor import Executor, Lost
from indexer.scanning.meter import Meter
from indexer.scanning.moves import Moves
from indexer.scanning.pairing import partners
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import ReadFile

_AHEAD = 32  # Enough to keep a worker busy while a batch is written; few enough to fit in a pipe.
BATCH_FILES = 250
_BATCH_SECONDS = 1.0


def read_files(
    store: Store, executor: Executor, place: Place, summary: Summary, meter: Meter, wanted: Wanted | None
) -> Iterator[None]:
    """Pauses after each file that it has read.

    Outcomes are stored in the order of the walk, so ids do not depend on timing or on interruptions.
    """
    batch = _Batch(store, place, summary)
    steps: deque[ToRead | Listed] = deque()

    def tasks() -> Iterator[ReadFile]:
        for step in Comparison(store, place, summary, meter, wanted):
            if isinstance(step, ToRead):
                steps.append(step)
                yield step.task
            elif steps:
                steps.append(step)
            else:
                batch.add_folder(step)

    for _, outcome in executor.map(tasks(), ahead=_AHEAD, ordered=True):
        step = steps.popleft()
        assert isinstance(step, ToRead)
        batch.add_file(
            step, Failure(step.task.path, RETRY, outcome.cause) if isinstance(outcome, Lost) else outcome
        )
        while steps and isinstance(listed := steps[0], Listed):
            steps.popleft()
            batch.add_folder(listed)
        summary.read += 1
        meter.advance()
        yield
    batch.write()
    pictures.settle(store)


class _Batch:
    """Outcomes on their way into one short transaction."""

    def __init__(self, store: Store, place: Place, summary: Summary) -> None:
        self._store = store
        self._place = place
        self._summary = summary
        self._files: list[tuple[ToRead, Reading | Failure]] = []
        self._folders: list[Listed] = []
        self._written = time.monotonic()
        self._moves = Moves(store, place)

    def add_file(self, step: ToRead, outcome: Reading | Failure) -> None:
        # The files of one shot are stored together, so that a RAW file never shows as a picture of its own.
        if not self._files or outcome.path not in self._files[-1][0].siblings:
            self._write_if_due()
        self._files.append((step, outcome))

    def add_folder(self, listed: Listed) -> None:
        self._folders.append(listed)
        self._write_if_due()

    def write(self) -> None:
        if self._files or self._folders:
            root_id, outcomes = self._place.root_id, [outcome for _, outcome in self._files]
            readings = [each for each in outcomes if isinstance(each, Reading)]
            new = {step.task.path for step, _ in self._files if step.new}
            siblings = {path for step, _ in self._files for path in step.siblings}
            # First, because nothing would bring the scan back to them if it were killed between the two.
            self._summary.vanished += self._moves.hide_old_homes(
                each for each in readings if each.path in new
            )
            with self._store.write() as connection:
                beside = files.stored_readings(
                    connection, root_id, siblings - {each.path for each in outcomes}
                )
                files.record_files(connection, root_id, outcomes, partners(readings + beside))
                for each in self._folders:
                    folders.record_listing(connection, root_id, each)
        self._files, self._folders, self._written = [], [], time.monotonic()

    def _write_if_due(self) -> None:
        full = len(self._files) + len(self._folders) >= BATCH_FILES
        if full or time.monotonic() - self._written >= _BATCH_SECONDS:
            self.write()
