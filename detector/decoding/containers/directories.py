"""TIFF's directories of tags, which also make up EXIF and most RAW files. What is broken reads as absent."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_ORIENTATION, _EXIF, _GPS = 0x0112, 0x8769, 0x8825
_COLOUR_SPACE, _INTEROPERABILITY, _UNCALIBRATED = 0xA001, 0xA005, 0xFFFF
_TEXT, _SHORT, LONG = 2, 3, 4

Entry = tuple[int, int, bytes]
"""A tag's type, count and bytes."""

# The struct codes of one value, by TIFF type. Two codes make a fraction.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d"}
_CODES |= {13: "I", 16: "Q", 17: "q", 18: "Q"}
_SIZES = {kind: struct.calcsize("<" + code) for kind, code in _CODES.items()}
_MOST_TAGS = 1000


class Directory:
    """One directory, whose values are read only when asked for."""

    def __init__(self, file: memoryview = memoryview(b""), offset: int | None = None) -> None:  # noqa: B008
        """The directory at `offset` of a TIFF `file`, or else its first."""
        self.file = file
        self.order = "<" if bytes(file[:2]) == b"II" else ">"
        big = bytes(file[2:4]) in (b"+\0", b"\0+")
        self._pointer = struct.Struct(self.order + ("Q" if big else "I"))
        self._entries: dict[int, Entry] = {}
        self.offset = self._read_pointer(8 if big else 4) if offset is None else offset
        self._next = 0

        count_size = 8 if big else 2
        if not 0 < self.offset < len(file) - count_size:
            return
        (count,) = struct.unpack_from(self.order + ("Q" if big else "H"), file, self.offset)
        entry = struct.Struct(self.order + ("HHQ8s" if big else "HHI4s"))
        start = self.offset + count_size
        end = start + entry.size * min(count, _MOST_TAGS, (len(file) - start) // entry.size)
        for tag, kind, length, value in entry.iter_unpack(file[start:end]):
            if kind in _CODES:
                self._entries.setdefault(tag, (kind, length, value))
        self._next = self._read_pointer(end)

    def __contains__(self, tag: int) -> bool:
        return tag in self._entries

    def __iter__(self) -> Iterator[int]:
        return iter(self._entries)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def raw(self, tag: int) -> bytes:
        if tag not in self._entries:
            return b""
        kind, length, value = self._entries[tag]
        size = length * _SIZES[kind]
        if size <= len(value):
            return value[:size]
        (start,) = self._pointer.unpack(value)
        return bytes(self.file[start : start + size]) if start + size <= len(self.file) else b""

    def entry(self, tag: int) -> Entry:
        kind, length, _ = self._entries[tag]
        return kind, length, self.raw(tag)

    def numbers(self, tag: int) -> tuple[float, ...]:
        """The values; a fraction over zero, which cameras write for "unknown", is NaN."""
        raw = self.raw(tag)
        if not raw:
            return ()
        kind, length, _ = self._entries[tag]
        code = _CODES[kind]
        values = struct.unpack(f"{self.order}{length * len(code)}{code[0]}", raw)
        if len(code) == 1:
            return values
        return tuple(a / b if b else float("nan") for a, b in zip(values[::2], values[1::2], strict=True))

    def integers(self, tag: int) -> list[int]:
        return [value for value in self.numbers(tag) if isinstance(value, int)]

    def integer(self, tag: int, default: int = 0) -> int:
        return next(iter(self.integers(tag)), default)

    def child(self, tag: int) -> Directory:
        return Directory(self.file, self.integer(tag)) if tag in self else _EMPTY

    def chain(self) -> Iterator[Directory]:
        """This directory and those after it, up to the end or a loop."""
        seen = set()
        directory = self
        while directory and directory.offset not in seen:
            seen.add(directory.offset)
            yield directory
            directory = Directory(self.file, directory._next)

    def _read_pointer(self, at: int) -> int:
        fits = at + self._pointer.size <= len(self.file)
        return self._pointer.unpack_from(self.file, at)[0] if fits else 0


_EMPTY = Directory()


def write_directory(file: bytearray, entries: Mapping[int, Entry]) -> int:
    """Appends a directory to a TIFF `file`, and returns its offset. It ends with the pointer to the next."""
    order = "<" if file.startswith(b"II") else ">"
    table = [struct.pack(order + "H", len(entries))]
    for tag, (kind, count, value) in sorted(entries.items()):
        file += bytes(len(file) % 2)
        if len(value) > 4:
            file += value
            value = struct.pack(order + "I", len(file) - len(value))
        table.append(struct.pack(order + "HHI4s", tag, kind, count, value))
    file += bytes(len(file) % 2)
    offset = len(file)
    file += b"".join(table) + bytes(4)
    return offset


@dataclass(frozen=True)
class Exif:
    main: Directory = _EMPTY
    photo: Directory = _EMPTY
    gps: Directory = _EMPTY

    @classmethod
    def of(cls, main: Directory) -> Exif:
        return cls(main, main.child(_EXIF), main.child(_GPS))

    @classmethod
    def parse(cls, block: bytes | memoryview) -> Exif:
        """Writers disagree on what stands before the TIFF header: nothing, an offset, `Exif`, or both."""
        head = bytes(block[:32])
        starts = [start for mark in (b"II*\0", b"MM\0*") if (start := head.find(mark)) >= 0]
        return cls.of(Directory(memoryview(block)[min(starts) :])) if starts else cls()

    @property
    def orientation(self) -> int:
        value = self.main.integer(_ORIENTATION)
        return value if 1 <= value <= 8 else 1

    @property
    def is_adobe_rgb(self) -> bool:
        """Cameras say so here and embed no profile."""
        uncalibrated = self.photo.integer(_COLOUR_SPACE) == _UNCALIBRATED
        return uncalibrated and self.photo.child(_INTEROPERABILITY).raw(1)[:3] == b"R03"

    def stripped(self) -> bytes:
        """A block with only what changes how the picture looks. Empty if there is nothing of the kind."""
        if self.orientation == 1 and not self.is_adobe_rgb:
            return b""
        file = bytearray(b"MM\0*\0\0\0\0")
        main = {_ORIENTATION: (_SHORT, 1, self.orientation.to_bytes(2))}
        if self.is_adobe_rgb:
            rules = write_directory(file, {1: (_TEXT, 4, b"R03\0")})
            photo = {_COLOUR_SPACE: (_SHORT, 1, b"\xff\xff"), _INTEROPERABILITY: (LONG, 1, rules.to_bytes(4))}
            main[_EXIF] = LONG, 1, write_directory(file, photo).to_bytes(4)
        file[4:8] = write_directory(file, main).to_bytes(4)
        return bytes(file)
