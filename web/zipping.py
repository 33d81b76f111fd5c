"""A ZIP that is sent while it is made, in constant memory."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_CHUNK_BYTES = 1 << 20
_LEFT_OUT = "NOT INCLUDED.txt"


class _Pipe(io.RawIOBase):
    """Holds what `zipfile` writes until it is taken. As it cannot seek, `zipfile` writes a stream."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def portable_name(name: str) -> str:
    """With `%E9` and the like for what a ZIP or a header cannot carry: stray bytes, controls, backslashes."""
    return re.sub(r"[\x00-\x1f\x7f\\\udc80-\udcff]", lambda odd: f"%{ord(odd[0]) & 0xFF:02X}", name)


def stream_zip(
    entries: Iterable[tuple[Path, str]], left_out: Iterable[tuple[str, str]] = ()
) -> Iterator[bytes]:
    """Files under the given names, uncompressed, as pictures do not shrink.

    By the time a file proves unreadable the response has begun, so a note in the archive names it,
    along with the paths and causes in `left_out`.
    """
    pipe = _Pipe()
    lacking = list(left_out)
    with zipfile.ZipFile(pipe, "w") as archive:
        for path, name in entries:
            try:
                entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                source = path.open("rb")
            except OSError as error:
                lacking.append((str(path), str(error.strerror)))
                continue
            with source, archive.open(entry, "w") as target:
                while chunk := source.read(_CHUNK_BYTES):
                    target.write(chunk)
                    yield pipe.take()
        if lacking:
            archive.writestr(_LEFT_OUT, "".join(f"{portable_name(path)}: {why}\n" for path, why in lacking))
    yield pipe.take()
