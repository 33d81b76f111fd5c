"""The lock that admits one scan at a time, how far that scan has come, and what others ask of it.

All of it lies in files and not in tables, so that it costs no write transaction.
"""

import json
import os
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import islice
from typing import Literal

from db.errors import IndexUnavailable
from db.store import Store

Phase = Literal["reading", "preparing", "glancing", "analysing", "watching", "forgetting"]
"""`glancing` is the first look, which a full analysis follows."""

_LOCK = "scan.lock"
_NOTICE = "scan.json"
_STOP = "scan.stop"
_HURRIED = "scan.first"
_MOST_HURRIED = 500


class Stopped(KeyboardInterrupt):
    """Another process has asked the scan to stop. It ends as it does on Ctrl-C."""


@dataclass(frozen=True)
class Progress:
    phase: Phase
    done: int = 0
    """Files when reading, pictures when analysing."""
    total: int | None = None
    """None while it is not known."""
    rate: float | None = None
    """How many a second, lately."""
    seconds_left: float | None = None
    message: str | None = None
    """News for the user, such as the size of a download."""


@dataclass(frozen=True)
class RunningScan:
    pid: int
    host: str
    started: str
    progress: Progress


@contextmanager
def hold(store: Store, phase: Phase) -> Iterator[Callable[[Progress], None]]:
    """Keep other scans out, and give a function that publishes progress. The lock dies with the process."""
    from filelock import FileLock, Timeout

    lock = FileLock(store.folder / _LOCK)
    try:
        lock.acquire(timeout=0.5)  # `running_scan` takes it for an instant.
    except Timeout:
        other = _read_notice(store)
        who = f" (process {other.pid} on {other.host}, since {other.started})" if other else ""
        raise IndexUnavailable(
            f"Another scan{who} holds the index in {store.folder}. Wait for it to end, or stop it."
        ) from None
    started = datetime.now().isoformat(timespec="seconds")
    draft = store.folder / f"{_NOTICE}.new"
    last: Progress | None = None
    written = 0.0

    def publish(progress: Progress) -> None:
        nonlocal last, written
        if (store.folder / _STOP).exists():
            raise Stopped
        # Replacing a file makes the disk work, so once a second will do.
        if last and (last == progress or (last.phase == progress.phase and time.monotonic() - written < 1)):
            return
        last, written = progress, time.monotonic()
        with suppress(OSError):  # A full disk is reported by the write that matters.
            notice = RunningScan(os.getpid(), socket.gethostname(), started, progress)
            draft.write_text(json.dumps(asdict(notice)))
            draft.replace(store.folder / _NOTICE)

    try:
        _clear(store)
        publish(Progress(phase))
        yield publish
    finally:
        _clear(store)
        lock.release()


def running_scan(store: Store) -> RunningScan | None:
    """The scan that holds the index now. Cheap enough to poll."""
    notice = _read_notice(store)
    if notice is None:
        return None
    from filelock import FileLock, Timeout

    try:
        with FileLock(store.folder / _LOCK, timeout=0):
            _clear(store)  # A killed scan left its files.
            return None
    except Timeout:
        return notice


def stop(store: Store) -> None:
    """Ask the running scan to end when it next reports."""
    (store.folder / _STOP).touch()


def hurry(store: Store, ids: Iterable[int]) -> None:
    """Ask the running scan, if there is one, to analyse these pictures next, in this order."""
    if (store.folder / _NOTICE).exists():
        with suppress(OSError):
            (store.folder / _HURRIED).write_text(" ".join(map(str, islice(ids, _MOST_HURRIED))))


def take_hurried(store: Store) -> list[int]:
    """The pictures that `hurry` has named since the last call."""
    with suppress(OSError):
        if ids := [int(each) for each in (store.folder / _HURRIED).read_text().split()]:
            (store.folder / _HURRIED).unlink()
            return ids
    return []


def _clear(store: Store) -> None:
    for name in (_NOTICE, _STOP, _HURRIED):
        with suppress(OSError):
            (store.folder / name).unlink()


def _read_notice(store: Store) -> RunningScan | None:
    try:
        notice = json.loads((store.folder / _NOTICE).read_bytes())
    except (OSError, ValueError):
        return None
    return RunningScan(**notice | {"progress": Progress(**notice["progress"])})
