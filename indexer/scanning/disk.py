"""Reading the user's files."""

import errno
import io
import os
import stat

from db.stamps import file_stamp
from detector.errors import UnreadablePicture

_WITHOUT_WAITING = getattr(os, "O_NONBLOCK", 0)  # Opening a pipe would otherwise wait for a writer.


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
