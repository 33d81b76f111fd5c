"""The first pass: names, identities and metadata, after which keyword search works."""

import os
import time
from collections import Counter, deque
from collections.abc import Iterator

from db import files, folders, pictures, roots
from db.folders import Place
from db.outcomes import RETRY, Failure, Reading
from db.store import Store
from indexer.scanning.comparing import Comparison, Listed, ToRead, Wanted, mark_absent, set_state
from indexer.scanning.executor import Executor, Lost
from indexer.scanning.meter import Meter
from indexer.scanning.options import Target
from indexer.scanning.pairing import partners, shot
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import ReadFile

_AHEAD = 32  # Enough to keep a worker busy while a batch is written; few enough to fit in a pipe.
BATCH_FILES = 250
_BATCH_SECONDS = 1.0
_MANY_COPIES = 10


def read_files(
    store: Store, executor: Executor, target: Target, summary: Summary, meter: Meter, wanted: Wanted | None
) -> Iterator[None]:
    """Pauses after each file that it has read.

    Outcomes are stored in the order of the walk, so ids do not depend on timing or on interruptions.
    """
    batch = _Batch(store, target.place, summary)
    steps: deque[ToRead | Listed] = deque()

    def tasks() -> Iterator[ReadFile]:
        for step in Comparison(store, target, summary, meter, wanted):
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
        self._outcomes: list[Reading | Failure] = []
        self._siblings: set[str] = set()
        self._arrived: set[bytes] = set()
        self._folders: list[Listed] = []
        self._written = time.monotonic()
        self._much_copied: set[bytes] = set()
        self._checked_roots = {place.root_id}

    def add_file(self, step: ToRead, outcome: Reading | Failure) -> None:
        # The files of one shot are stored together, so that a RAW file never shows as a picture of its own.
        if not self._outcomes or shot(outcome.path) != shot(self._outcomes[-1].path):
            self._write_if_due()
        self._outcomes.append(outcome)
        self._siblings.update(step.siblings)
        if step.new and isinstance(outcome, Reading):
            self._arrived.add(outcome.hash)

    def add_folder(self, listed: Listed) -> None:
        self._folders.append(listed)
        self._write_if_due()

    def write(self) -> None:
        if self._outcomes or self._folders:
            root_id = self._place.root_id
            readings = [each for each in self._outcomes if isinstance(each, Reading)]
            unchanged = self._siblings - {each.path for each in self._outcomes}
            # First, because nothing would bring the scan back to them if it were killed between the two.
            self._hide_old_homes()
            with self._store.write() as connection:
                beside = files.stored_readings(connection, root_id, unchanged)
                files.record_files(connection, root_id, self._outcomes, partners(readings + beside))
                for each in self._folders:
                    folders.record_listing(connection, root_id, each.path, each.digest, mounted=each.mounted)
        self._outcomes, self._siblings, self._arrived, self._folders = [], set(), set(), []
        self._written = time.monotonic()

    def _write_if_due(self) -> None:
        full = len(self._outcomes) + len(self._folders) >= BATCH_FILES
        if full or time.monotonic() - self._written >= _BATCH_SECONDS:
            self.write()

    def _hide_old_homes(self) -> None:
        """A file that was moved here must not linger where it was, even if that is in another root."""
        with self._store.read() as connection:
            copies = files.copies(connection, self._arrived - self._much_copied)
        counts = Counter(each.hash for each in copies)
        self._much_copied.update(each for each, count in counts.items() if count >= _MANY_COPIES)

        moved = [each for each in copies if self._has_left(each.place)]
        self._summary.vanished += set_state(self._store, [each.id for each in moved], "missing")
        for root in {Place(each.place.root_id, each.place.root) for each in moved}:
            if root.root_id not in self._checked_roots and not os.path.exists(root.root):
                with self._store.read() as connection:
                    known = folders.known_folders(connection, root)
                mark_absent(self._store, root, known, {"": "no such file or directory"})
            self._checked_roots.add(root.root_id)

    def _has_left(self, copy: Place) -> bool:
        """It is gone, or it is only this scan's file seen through a link."""
        path = copy.absolute()
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False
        if copy.root_id == self._place.root_id:
            return False
        return roots.relative(os.path.realpath(os.path.dirname(path)), self._place.absolute()) is not None
