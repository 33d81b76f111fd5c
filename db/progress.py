"""The lock that admits one scan at a time, and how far that scan has come."""

import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from db.errors import IndexUnavailable
from db.store import Store

Phase = Literal["reading", "preparing", "analysing", "watching", "forgetting"]

_LOCK = "scan.lock"
_NOTICE = "scan.json"  # A file and not a table, so that progress costs no write transaction.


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

    last: tuple[Phase, int] | None = None

    def publish(progress: Progress) -> None:
        nonlocal last
        if last == (now := (progress.phase, int(time.monotonic()))):
            return  # Replacing a file makes the disk work, so once a second will do.
        last = now
        with suppress(OSError):  # A full disk is reported by the write that matters.
            draft.write_text(
                json.dumps(asdict(RunningScan(os.getpid(), socket.gethostname(), started, progress)))
            )
            draft.replace(store.folder / _NOTICE)

    try:
        publish(Progress(phase))
        yield publish
    finally:
        with suppress(OSError):
            (store.folder / _NOTICE).unlink()
        lock.release()


def running_scan(store: Store) -> RunningScan | None:
    """The scan that holds the index now. Cheap enough to poll."""
    notice = _read_notice(store)
    if notice is None:
        return None
    from filelock import FileLock, Timeout

    try:
        with FileLock(store.folder / _LOCK, timeout=0):
            (store.folder / _NOTICE).unlink(missing_ok=True)  # A killed scan left it.
            return None
    except Timeout:
        return notice


def _read_notice(store: Store) -> RunningScan | None:
    try:
        notice = json.loads((store.folder / _NOTICE).read_bytes())
    except (OSError, ValueError):
        return None
    return RunningScan(**notice | {"progress": Progress(**notice["progress"])})
