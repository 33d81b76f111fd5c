"""What the caches read of each picture. Leaving the bodies out of its record makes that ten times quicker."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import String, select, type_coerce

from db import schema
from db.description import Description
from detector.findings import Box, Colours, Presence, Prominence, Skin, Text, Thing, Third
from search.caches.cache import Change
from search.loading import records

MAIN = np.float32(0.25)
"""What a main person adds to a score: more than look-alikes differ by."""
_QUALITY = 0.004
"""What size and sharpness add at most, which only settles near ties."""


class BriefPerson(msgspec.Struct):
    id: int
    box: Box
    poses: tuple[str, ...] = ()
    shot: str | None = None
    view: str | None = None
    skin_share: float | None = None
    prominence: Prominence | None = None
    colours: Colours = Colours()


class BriefFace(msgspec.Struct):
    person: int | None = None
    points: dict[str, msgspec.Raw] = {}


class Brief(msgspec.Struct):
    width: int
    height: int
    presence: Presence | None = None
    count: int | None = None
    people: tuple[BriefPerson, ...] = ()
    objects: tuple[Thing, ...] = ()
    space: tuple[Third, ...] = ()
    faces: list[BriefFace] | None = None
    face_presence: Presence | None = None
    texts: tuple[Text, ...] | None = None
    sharpness: float | None = None
    monochrome: bool | None = None
    skin: Skin | None = None

    def is_main(self, person: BriefPerson) -> bool:
        """For ranking. Where no scan has judged it, size does."""
        if person.prominence:
            return person.prominence == "main"
        return self._size(person) >= self._size(self.people[0]) / 2

    def quality(self, person: BriefPerson) -> float:
        return _QUALITY * (self._size(person) + (self.sharpness or 0) + self.is_main(person)) / 3

    def subject(self) -> float:
        """What its people add to a picture's score."""
        if not self.people:
            return 0
        quality = sum(map(self.quality, self.people)) / len(self.people)
        return float(MAIN) * any(map(self.is_main, self.people)) + quality

    def _size(self, person: BriefPerson) -> float:
        share = person.box.width * person.box.height / max(self.width * self.height, 1)
        return min(1, 1.5 * math.sqrt(share))


def briefs(change: Change) -> Iterator[tuple[int, Brief]]:
    decode = msgspec.json.Decoder(Brief).decode
    return ((picture_id, decode(record)) for picture_id, record in records(change.connection, change.rows))


def descriptions(change: Change) -> Iterator[tuple[int, Description]]:
    decode = msgspec.json.Decoder(Description).decode
    return ((picture_id, decode(text)) for picture_id, text in _texts("description", change))


def copy_descriptions(change: Change) -> Iterator[tuple[int, Description]]:
    """Of the files that say otherwise than their picture does."""
    decode = msgspec.json.Decoder(list[tuple[Any, Description]]).decode
    return ((picture_id, each) for picture_id, text in _texts("copies", change) for _, each in decode(text))


def _texts(name: str, change: Change) -> Iterable[Any]:
    pictures, column = schema.pictures, schema.descriptions.c[name]
    query = select(pictures.c.id, type_coerce(column, String)).join_from(pictures, schema.descriptions)
    query = query.where(change.rows, pictures.c.file_count > 0, column.is_not(None))
    return change.connection.execute(query).yield_per(4096)
