"""A ZIP that is sent while it is made."""

import re
import stat
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from stream_zip import ZIP_AUTO, stream_zip

Member = tuple[str, Path | None, bytes | None]
"""A name, the file that gives it a date, and the content, unless that is the file's."""

_EARLIEST, _LATEST = datetime(1980, 1, 2).timestamp(), 2**31 - 1  # What the format can hold.


def portable_name(name: str) -> str:
    """With `%E9` and the like for what a ZIP or a header cannot carry: stray bytes, controls, backslashes."""
    return re.sub(r"[\x00-\x1f\x7f\\\udc80-\udcff]", lambda odd: f"%{ord(odd[0]) & 0xFF:02X}", name)


def zipped(members: Iterable[Member]) -> Iterable[bytes]:
    """Uncompressed, as pictures do not shrink."""
    return stream_zip(_entry(*member) for member in members)


def _entry(name: str, path: Path | None, data: bytes | None) -> Any:
    changed = (
        datetime.fromtimestamp(min(max(path.stat().st_mtime, _EARLIEST), _LATEST)) if path else datetime.now()
    )
    size, chunks = (
        (path.stat().st_size, _chunks(path)) if path and data is None else (len(data or b""), [data])
    )
    return portable_name(name), changed, stat.S_IFREG | 0o644, ZIP_AUTO(size, level=0), chunks


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(1 << 20), b"")
