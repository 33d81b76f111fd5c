"""Waiting for files to change."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from db.roots import relative

_TICK_MILLISECONDS = 500


def changes(folders: Sequence[str], index: Path) -> Iterator[set[str] | None]:
    """The paths that have changed, or an empty set after a quiet moment.

    None means that anything may have changed. It comes first, as soon as the watch is in place.
    """
    from watchfiles import watch

    while True:
        drives = _drives(folders)
        there = [folder for folder, drive in zip(folders, drives, strict=True) if drive]
        events = watch(
            *there,
            watch_filter=lambda _, path: relative(path, str(index)) is None,
            step=300,  # A file that is being copied is left until the writing pauses.
            debounce=5000,
            rust_timeout=_TICK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        next(events)
        yield None
        try:
            # A drive that is plugged in or pulled out sends no event.
            for batch in events:
                if _drives(folders) != drives:
                    break
                # A folder that a link also leads to may be reported under either name.
                yield {name for _, path in batch for name in (path, os.path.realpath(path))}
        except RuntimeError:  # watchfiles cannot report a name that is not valid text.
            pass
        finally:
            events.close()


def _drives(folders: Sequence[str]) -> list[tuple[int, int] | None]:
    statuses = (os.stat(folder) if os.path.isdir(folder) else None for folder in folders)
    return [status and (status.st_dev, status.st_ino) for status in statuses]
