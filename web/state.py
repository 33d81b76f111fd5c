"""What the requests of one site share: the index, and recent results."""

import secrets
import threading
from dataclasses import dataclass

from cachetools import LRUCache
from flask import current_app
from sqlalchemy import func, select

from db.schema import counters
from search import Index, Results

_SNAPSHOTS_KEPT = 12


@dataclass(frozen=True)
class Snapshot:
    """Results under a name, so that their pages agree with each other while a scan writes."""

    name: str
    results: Results
    revision: int


class State:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(_SNAPSHOTS_KEPT)
        self._lock = threading.Lock()

    def revision(self) -> int:
        """A number that rises whenever a picture is added, changed or purged."""
        changes = select(func.sum(counters.c.value)).where(counters.c.name.in_(("revision", "purges")))
        with self.index.store.read() as connection:
            return connection.scalar(changes) or 0

    def keep(self, results: Results, revision: int) -> Snapshot:
        snapshot = Snapshot(secrets.token_hex(8), results, revision)
        with self._lock:
            self._snapshots[snapshot.name] = snapshot
        return snapshot

    def recall(self, name: str) -> Snapshot | None:
        with self._lock:
            return self._snapshots.get(name)


def state() -> State:
    current: State = current_app.extensions["indexer"]
    return current
