"""When the files of a folder last changed, on Windows, where `st_ctime` is the time of their creation."""

import ctypes
import struct
import sys
from collections.abc import Iterator

_LIST_DIRECTORY, _SHARE_ALL, _OPEN_EXISTING, _BACKUP_SEMANTICS = 1, 7, 3, 0x02000000
_ID_BOTH_DIRECTORY_INFO = 10
_ENTRY = struct.Struct("<I28xq20xI40x")  # FILE_ID_BOTH_DIR_INFO: next entry, ChangeTime, bytes of the name.


def change_times(folder: str) -> Iterator[tuple[str, int]]:
    """Each name with its time. It opens no file, and gives nothing on other systems."""
    if sys.platform == "win32":
        import _winapi

        query = ctypes.windll.kernel32.GetFileInformationByHandleEx
        buffer = ctypes.create_string_buffer(1 << 16)
        handle = _winapi.CreateFile(
            folder, _LIST_DIRECTORY, _SHARE_ALL, 0, _OPEN_EXISTING, _BACKUP_SEMANTICS, 0
        )
        try:
            while query(ctypes.c_void_p(handle), _ID_BOTH_DIRECTORY_INFO, buffer, len(buffer)):
                yield from _entries(buffer.raw)
        finally:
            _winapi.CloseHandle(handle)
    else:
        yield from ()


def _entries(data: bytes) -> Iterator[tuple[str, int]]:
    start, step = 0, 1
    while step:
        step, changed, length = _ENTRY.unpack_from(data, start)
        name = start + _ENTRY.size
        yield data[name : name + length].decode("utf-16-le", "surrogatepass"), changed
        start += step
