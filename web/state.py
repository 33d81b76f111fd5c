"""What the requests of one site share: the index, its scans, and recent results."""

import secrets
import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache
from flask import current_app

from search import Index, Results
from web.scans import Scans

# Results hold on to the index's columns as they were, some 80 bytes a picture, and during a scan each has
# columns of its own. So they are kept by the size of the index.
_PICTURES_KEPT = 2_500_000
_FEWEST_SNAPSHOTS = 2
_MOST_SNAPSHOTS = 24


@dataclass(frozen=True)
class Snapshot:
    """Results under a name, so that their pages agree with each other while a scan writes."""

    name: str
    results: Results

    @cached_property
    def folded(self) -> Results:
        """With one frame for each stack, unless the frames of a stack are what was asked for."""
        is_open = any(part.term.startswith("stack:") for part in self.results.parts)
        return self.results if is_open else self.results.folded()


class State:
    def __init__(self, index: Index, models: Path | None) -> None:
        self.index = index
        self.scans = Scans(index.store, models)
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(_PICTURES_KEPT, _weight)
        self._lock = threading.Lock()

    def keep(self, results: Results) -> Snapshot:
        snapshot = Snapshot(secrets.token_hex(8), results)
        with self._lock:
            self._snapshots[snapshot.name] = snapshot
        return snapshot

    def recall(self, name: str | None) -> Snapshot | None:
        with self._lock:
            return self._snapshots.get(name or "")


def state() -> State:
    current: State = current_app.extensions["indexer"]
    return current


def _weight(snapshot: Snapshot) -> int:
    least, most = _PICTURES_KEPT // _MOST_SNAPSHOTS, _PICTURES_KEPT // _FEWEST_SNAPSHOTS
    return min(max(snapshot.results.scope.size, least), most)
