"""Reading the user's files, and the stamps that tell without reading that a file has not changed."""

import errno
import io
import os
import stat
from collections.abc import Iterable

from detector.errors import UnreadablePicture

_WITHOUT_WAITING = getattr(os, "O_NONBLOCK", 0)  # Opening a pipe would otherwise wait for a writer.


def file_stamp(status: os.stat_result, changed: int | None = None) -> str:
    """The change time is there for editors that keep both the size and the modification time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{changed or status.st_ctime_ns}"


def full_stamp(own: str, sidecars: Iterable[str], reader_version: object) -> str:
    """What the index keeps. It changes with the file, its sidecars, and the code that reads them."""
    return " ".join((own, *sidecars, f"v{reader_version}"))


def own_stamp(full: str) -> str:
    return full.partition(" ")[0]


def read_whole(path: str, limit: int) -> tuple[bytes, str]:
    """A file's bytes, and its stamp once they were read."""
    with _open(path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise UnreadablePicture(f"the file is larger than the limit of {limit // 2**20:,} MiB")
        return file.readall(), file_stamp(os.fstat(file.fileno()))


def read_head(path: str, size: int) -> bytes:
    with _open(path) as file:
        return file.read(size)


def _open(path: str) -> io.FileIO:
    file = io.FileIO(path, opener=lambda name, flags: os.open(name, flags | _WITHOUT_WAITING))
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(errno.EINVAL, "Not a regular file")
    return file
