"""One picture of an index, with all that is known of it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from db.description import Description
from db.stamps import file_stamp, own_stamp
from detector.edits import Edits
from detector.errors import UnreadablePicture
from detector.findings import Box, Candidate, Findings, Person, Presence, Record, Thing
from detector.record import Json, from_json, to_json
from detector.steps import is_rough
from search.reasons import Reason

if TYPE_CHECKING:
    from PIL.Image import Image

    from detector.decoding import Decoded

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NOT_FOUND = _FIELDS.decode(to_json(Record(0, 0)))
"""A stored record lacks the fields that came after it."""
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # For some readers.


class OutOfReach(UnreadablePicture):
    """None of a picture's files can be opened."""


class File(NamedTuple):
    path: str
    relative: str
    """From the folder that was scanned."""
    format: str
    description: Description
    """The picture's, with this file's own values first."""
    hash: bytes
    """The picture's, but for the RAW half of a pair."""
    error: str | None = None
    stamp: str = ""

    def is_untouched(self) -> bool:
        """Since the scan, by its size and times."""
        return not self.error and own_stamp(self.stamp) == file_stamp(os.stat(self.path))


@dataclass(frozen=True)
class Picture:
    id: int
    path: str
    """The file that stands for it, which is the first of `files`, and one that matched the query."""
    files: tuple[str, ...] = field(repr=False)
    width: int = field(repr=False)
    height: int = field(repr=False)
    description: Description = field(repr=False)
    presence: Presence | None = None
    count: int | None = None
    """This and all else follow the user's edits."""
    turned: int = field(default=0, repr=False)
    corrected: bool = field(default=False, repr=False)
    checked: bool = field(default=False, repr=False)
    offline: bool = field(default=False, repr=False)
    stack: int | None = field(default=None, repr=False)
    unreadable: str | None = field(default=None, repr=False)
    """The cause, if a scan could not read its file."""
    relative_files: tuple[str, ...] = field(default=(), repr=False)
    """`files`, from the folder that was scanned."""
    hash: bytes = field(default=b"", repr=False)
    sources: tuple[File, ...] = field(default=(), repr=False)
    """The files that fit the query as well as `path` does. No other is opened in its place."""
    thumbnail: Path | None = field(default=None, repr=False)
    versions: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Of the steps that have analysed it."""
    found: str | bytes = field(default="{}", repr=False)
    edits: str | None = field(default=None, repr=False)
    """These two are JSON, and are taken apart only when asked for."""
    why: tuple[Reason, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def findings(self) -> Findings:
        return from_json(self.found)

    @property
    def matched_people(self) -> tuple[int, ...]:
        """The numbers of those who fit the query's body terms, the best first."""
        named = dict.fromkeys(number for reason in self.why for number in reason.people)
        return tuple(named)

    @property
    def rough(self) -> bool:
        """Whether it has had only a first look."""
        return _is_rough(*self.versions.items())

    @property
    def covers(self) -> tuple[tuple[Box, ...], tuple[Box, ...]]:
        """The boxes that the user has added to the covers of its anonymised copy, and those lifted."""
        if self.edits is None:
            return (), ()
        edits = msgspec.json.decode(self.edits, type=Edits).fitted_to(self.findings)
        return edits.covers_added, edits.covers_lifted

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
        try:
            return msgspec.json.decode(text := self.record_text(), type=Json)
        except msgspec.DecodeError:  # It refuses the escapes of a name that is not UTF-8.
            return dict(json.loads(text))

    def record_text(self) -> str:
        """The record as one line of JSON."""
        own = {
            **{name: getattr(self, name) for name in ("id", "path", "files", "offline", "unreadable")},
            **{name: value for name, value in vars(self.description).items() if name != "turn"},
            "why": [reason.text for reason in self.why],
            **{name: getattr(self, name) for name in ("corrected", "checked", "stack")},
        }
        return json_line(own | _NOT_FOUND | _FIELDS.decode(self.found))

    def reachable_file(self) -> str:
        """The first of the files that matched that can be read."""
        for file in self.sources:
            if os.path.isfile(file.path) and os.access(file.path, os.R_OK):
                return file.path
        raise OutOfReach("its file is out of reach")

    def open(self) -> tuple[str, bytes]:
        """The path and bytes of a file that matched and still shows this picture: cameras use names again."""
        from detector.decoding import identify

        failure: UnreadablePicture = OutOfReach("its file is out of reach")
        for file in (each for each in self.sources if os.path.isfile(each.path)):
            try:
                data = Path(file.path).read_bytes()
                if file.is_untouched() or identify(data).hash == file.hash:
                    return file.path, data
                failure = UnreadablePicture("its file has changed since the scan")
            except OSError as error:
                failure = OutOfReach(f"its file cannot be read: {error.strerror}")
            except UnreadablePicture as error:
                failure = error
        raise failure

    def check(self) -> None:
        """Raises what `open` would, without reading a file that is untouched."""
        if not (os.path.isfile(self.path) and self.sources[0].is_untouched()):
            self.open()

    def read(self) -> bytes:
        return self.open()[1]

    def decoded(self, side: int | None = None) -> Decoded:
        """As it is shown: upright, `turned` and in sRGB. With no `side`, at full size."""
        from detector.decoding import decode

        return decode(self.read(), side or 2 * max(self.width, self.height)).turned(self.turned)

    def image(self, side: int | None = None, *, or_thumbnail: bool = False) -> Image:
        """With `or_thumbnail`, that stands in for a file that is out of reach or has changed."""
        from detector.decoding import decode

        try:
            return self.decoded(side).image
        except UnreadablePicture:
            if or_thumbnail and self.thumbnail and self.thumbnail.exists():
                return decode(self.thumbnail).image
            raise

    def draw(self, side: int = 1024) -> Image:
        """The picture, or else its thumbnail, with its findings drawn on it, at most `side` pixels long."""
        from detector.drawing import draw

        image = self.image(side, or_thumbnail=True)
        image.thumbnail((side, side))
        return draw(image, self.findings)


@cache  # Few sets of versions exist, and judging one for each tile would take a quarter of a page's time.
def _is_rough(*versions: tuple[str, str]) -> bool:
    return is_rough(dict(versions))


def json_line(record: Json) -> str:
    """Bytes of a name that are not UTF-8 become escapes that `os.fsencode` turns back."""
    try:
        line = msgspec.json.encode(record).decode()
    except UnicodeEncodeError:
        return json.dumps(record, separators=(",", ":"), default=lambda raw: json.loads(bytes(raw)))
    return line if line.isascii() else _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", line)
