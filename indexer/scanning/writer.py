"""The one writer of analyses."""

import time
from contextlib import AbstractContextManager

from db import analyses, thumbnails
from db.outcomes import Analysis
from db.store import Store
from detector.errors import DetectorError
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import Analysed

_BATCH_PICTURES = 250
_BATCH_SECONDS = 1.0


class Writer(AbstractContextManager["Writer"]):
    """Stores analyses in short transactions. A thumbnail is on the disk before its row says so."""

    def __init__(self, store: Store, summary: Summary) -> None:
        self._store = store
        self._summary = summary
        self._analyses: list[Analysis] = []
        self._drawn: list[bytes] = []
        self._written = time.monotonic()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None or issubclass(kind, KeyboardInterrupt | GeneratorExit | DetectorError):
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
                # The user may have turned one meanwhile.
                analyses.redo_analysis(connection, [each.picture_id for each in self._analyses])
                thumbnails.doubt_thumbnails(connection, self._drawn)
        self._summary.analysed += sum(bool(each.versions.keys() - {"thumbnail"}) for each in self._analyses)
        self._summary.thumbnails += len(self._drawn)
        self._analyses, self._drawn = [], []
        self._written = time.monotonic()
