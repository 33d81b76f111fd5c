"""One picture of an index, with all that is known of it."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ujson import loads

from db.description import Description
from detector.errors import UnreadablePicture
from detector.findings import Candidate, Findings, Person, Presence, Thing
from detector.record import Json, findings_from_record
from search.reasons import Reason

if TYPE_CHECKING:
    from PIL.Image import Image

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_NOT_IN_A_LINE = re.compile(r"[\x85\u2028\u2029\ud800-\udfff]")  # Some readers end a line at the first three.


class OutOfReach(UnreadablePicture):
    """None of a picture's files can be opened."""


@dataclass(frozen=True)
class Picture:
    id: int
    path: str
    """The file that stands for it, which is the first of `files`."""
    files: tuple[str, ...] = field(repr=False)
    width: int = field(repr=False)
    height: int = field(repr=False)
    description: Description = field(repr=False)
    presence: Presence | None = None
    count: int | None = None
    """This and `presence` follow the user's correction."""
    corrected: bool = field(default=False, repr=False)
    offline: bool = field(default=False, repr=False)
    relative_files: tuple[str, ...] = field(default=(), repr=False)
    """`files`, from the folder that was scanned."""
    hash: bytes = field(default=b"", repr=False)
    file_hashes: tuple[bytes, ...] = field(default=(), repr=False)
    """Each is `hash`, but for the RAW half of a pair."""
    thumbnail: Path | None = field(default=None, repr=False)
    found: str = field(default="{}", repr=False)
    """The record's people, objects and so on, as JSON. Taking bodies apart would be most of a page's time."""
    why: tuple[Reason, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def findings(self) -> Findings:
        """As the detector made them, but for the user's correction."""
        return findings_from_record(self.record())

    @property
    def people(self) -> tuple[Person, ...]:
        return self.findings.people

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.findings.candidates

    @property
    def objects(self) -> tuple[Thing, ...]:
        return self.findings.objects

    @property
    def title(self) -> str | None:
        return self.description.title

    @property
    def caption(self) -> str | None:
        return self.description.caption

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.description.keywords

    @property
    def taken(self) -> str | None:
        return self.description.taken

    def __hash__(self) -> int:
        return self.id

    def record(self) -> Json:
        """The picture as plain JSON values."""
        record = self._record_without_found()
        record.update(loads(self.found))
        return record

    def record_text(self) -> str:
        """`record()` as one line of JSON, several times sooner than by way of it."""
        return f"{json_line(self._record_without_found())[:-1]},{self.found[1:]}"

    def _record_without_found(self) -> Json:
        described = vars(self.description) | {"custom": dict(self.description.custom)}
        return {
            "id": self.id,
            "path": self.path,
            "files": list(self.files),
            "offline": self.offline,
            "width": self.width,
            "height": self.height,
            **{name: list(value) if isinstance(value, tuple) else value for name, value in described.items()},
            "why": [reason.text for reason in self.why],
            "presence": self.presence,
            "count": self.count,
            "corrected": self.corrected,
        }

    def reachable_file(self) -> str:
        """The first of `files` that can be read."""
        for path in self.files:
            if os.path.isfile(path) and os.access(path, os.R_OK):
                return path
        raise OutOfReach("its file is out of reach")

    def read(self) -> bytes:
        """That file's bytes, if it still shows this picture: a camera uses names again, at the same size."""
        from detector.decoding import identify

        try:
            data = Path(self.reachable_file()).read_bytes()
        except OSError as error:
            raise OutOfReach(f"its file cannot be read: {error.strerror}") from error
        if identify(data).hash not in self.file_hashes:
            raise UnreadablePicture("its file has changed since the scan")
        return data

    def draw(self, side: int = 1024) -> Image:
        """The picture with its findings drawn on it, at most `side` pixels long.

        It is drawn on the thumbnail when the file is out of reach or has changed.
        """
        from detector.decoding import decode
        from detector.drawing import draw

        try:
            image = decode(self.read(), side).image
        except UnreadablePicture:
            if self.thumbnail is None:
                raise
            image = decode(self.thumbnail, side).image
        image.thumbnail((side, side))
        return draw(image, self.findings)


def json_line(value: object) -> str:
    """Bytes of a name that are not UTF-8 become escapes that `os.fsencode` turns back."""
    text = _ENCODER.encode(value)
    return text if text.isascii() else _NOT_IN_A_LINE.sub(lambda each: f"\\u{ord(each[0]):04x}", text)
