"""The stamps that tell without reading that a file has not changed."""

import os
from collections.abc import Iterable


def file_stamp(status: os.stat_result, changed: int | None = None) -> str:
    """The change time is there for editors that keep both the size and the modification time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{changed or status.st_ctime_ns}"


def full_stamp(own: str, sidecars: Iterable[str], reader_version: object) -> str:
    """What the index keeps. It changes with the file, its sidecars, and the code that reads them."""
    return " ".join((own, *sidecars, f"v{reader_version}"))


def file_size(stamp: str) -> int:
    """0 if the stamp does not tell."""
    size = stamp.partition(":")[0]
    return int(size) if size.isdigit() else 0


def has_sidecars(full: str) -> bool:
    return full.count(" ") > 1


def own_stamp(full: str) -> str:
    return full.partition(" ")[0]
