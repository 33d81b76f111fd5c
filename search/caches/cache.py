"""Keeping one derived value in step with the database, in memory and in a file."""

import os
import threading
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection, func, select, true

from db.schema import counters, pictures
from db.store import CACHES, Store
from detector.steps import STEPS
from search.arrays import Ids, ids_from_text

_FORMAT = zlib.crc32(f"4 {[step.version for step in STEPS]}".encode())
"""Raise the number when any cache's arrays change their meaning."""

_UNSAVED_SHARE = 0.002
"""A file is written again once this share of the pictures has changed; less is quicker to catch up on."""

_COUNTERS = select(counters.c.name, counters.c.value)

Arrays = Mapping[str, NDArray[Any]]


Value = TypeVar("Value")
"""`Arrays`, or what turns into them by its `pack` and back by `unpack`."""


@dataclass(frozen=True)
class Change:
    """The pictures that have changed since a cache was made: all of them, if there was none."""

    connection: Connection
    ids: Ids
    rows: ColumnElement[bool]
    """The same pictures, as a condition on their table."""
    size: int
    """One more than the highest id."""


class Stamp(NamedTuple):
    format: int
    identity: int
    purges: int
    revision: int

    def leads_to(self, later: "Stamp") -> bool:
        """A purge starts a cache afresh, so that nothing of a forgotten picture stays in it."""
        return self[:-1] == later[:-1] and self.revision <= later.revision


class Cache(Generic[Value]):
    """Threads and processes may share it: a value is never altered, and a file is replaced whole."""

    def __init__(
        self,
        store: Store,
        name: str,
        update: Callable[[Value | None, Change], Value],
        unpack: Callable[[Arrays], Any] = dict,
        version: str = "",
    ) -> None:
        """`version` is that of any outside code whose numbers the value holds."""
        self._format = zlib.crc32(version.encode(), _FORMAT)
        self._store = store
        self._path = store.folder / CACHES / f"{name}.npz"
        self._update = update
        self._unpack = unpack
        self._lock = threading.Lock()
        self._held: tuple[Stamp, Value] | None = None
        self._unsaved = 0

    def current(self) -> Value:
        return self.stamped()[1]

    def stamped(self) -> tuple[Stamp, Value]:
        with self._lock:
            # The file is read first, so that it cannot be newer than the transaction.
            witness, held = (None, self._held) if self._held else self._load()
            with self._store.read() as connection:
                now = _read_stamp(connection, self._format)
                if held and not (held[0].leads_to(now) and _agrees(connection, witness)):
                    held = None
                if held and held[0] == now:
                    self._held = held
                    return held
                change = _read_change(connection, held[0].revision if held else None)
                value = self._update(held[1] if held else None, change)
                latest = _latest_change(connection, now.revision)
            self._held = now, value
            self._unsaved += len(change.ids)
            if self._unsaved > change.size * _UNSAVED_SHARE:
                self._save(now, latest, value)
            return now, value

    def _load(self) -> tuple[NDArray[np.int64] | None, tuple[Stamp, Value] | None]:
        try:
            with self._path.open("rb") as stream, np.load(stream) as stored:
                stamp = Stamp(*stored["stamp"].tolist())
                if stamp.format == self._format:
                    own = {name: stored[name] for name in stored if name not in ("stamp", "witness")}
                    return stored["witness"], (stamp, self._unpack(own))
        except Exception as error:  # Damage shows as a bad checksum, or as nearly any other error.
            if isinstance(error, MemoryError):
                raise
        return None, None

    def _save(self, stamp: Stamp, witness: list[int], value: Any) -> None:
        from filelock import FileLock

        draft = self._path.with_suffix(".draft")
        own = value if isinstance(value, dict) else value.pack()
        arrays: dict[str, Any] = {"stamp": np.array(stamp), "witness": np.array(witness), **own}
        # A search goes on without the file if the disk is full or read-only, or another process is at it.
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), timeout=0):
                try:
                    with draft.open("wb") as stream:
                        np.savez(stream, **arrays)
                    os.replace(draft, self._path)
                finally:
                    draft.unlink(missing_ok=True)
        self._unsaved = 0


def _read_stamp(connection: Connection, format_: int) -> Stamp:
    values = dict(connection.execute(_COUNTERS).all())
    return Stamp(format_, values["identity"], values["purges"], values["revision"])


def _read_change(connection: Connection, since: int | None) -> Change:
    # unlikely() makes SQLite start from the few changed pictures in any join.
    rows = true() if since is None else func.unlikely(pictures.c.revision > since)
    ids = ids_from_text(connection.scalar(select(func.group_concat(pictures.c.id)).where(rows)))
    return Change(connection, ids, rows, (connection.scalar(select(func.max(pictures.c.id))) or 0) + 1)


def _latest_change(connection: Connection, revision: int) -> list[int]:
    """The revision, id and hash of the last picture that has not changed after `revision`."""
    query = select(pictures.c.revision, pictures.c.id, pictures.c.hash).where(pictures.c.revision <= revision)
    row = connection.execute(
        query.order_by(pictures.c.revision.desc(), pictures.c.id.desc()).limit(1)
    ).first()
    return [revision, *([row.revision, row.id, int.from_bytes(row.hash[:7])] if row else [-1, 0, 0])]


def _agrees(connection: Connection, witness: NDArray[np.int64] | None) -> bool:
    """False if the database was put back to an older copy and has since gone another way."""
    if witness is None:
        return True
    then = witness.tolist()
    now = _latest_change(connection, then[0])
    moved_on = connection.scalar(select(pictures.c.revision > then[0]).where(pictures.c.id == then[2]))
    return bool(now == then or (moved_on and now < then))
