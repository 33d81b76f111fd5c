"""Values that many pictures share, such as keywords and folders, as pairs of picture and value."""

import json
import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, LargeBinary, cast, func, select, true

from db.schema import descriptions, files, folders, pictures, roots
from db.tokens import field_name, fold, printable
from detector.findings import Thing
from search.arrays import Mask, mask_of, resized
from search.caches.cache import Arrays, Change
from search.loading import records

Source = Callable[[Change], Iterable[tuple[int, str]]]
"""Gives the changed pictures' values, each with its picture's id."""


@dataclass(frozen=True)
class Tags:
    labels: list[str]
    """Each value as it was first spelt."""
    keys: list[str]
    """The same, folded."""
    pictures: NDArray[np.int32]
    tags: NDArray[np.int32]
    """Places in `labels`, one for each of `pictures`."""

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def totals(self) -> NDArray[np.int64]:
        return self.counts(np.ones(self.pictures.max(initial=0) + 1, bool))

    def having(self, keys: Iterable[str], size: int) -> Mask:
        """The pictures with any of these folded values."""
        numbers = list({self.numbers[key] for key in keys if key in self.numbers})
        if not numbers:
            return np.zeros(size, bool)
        if len(numbers) == 1:
            return mask_of(self.pictures[np.flatnonzero(self.tags == numbers[0])], size)
        return mask_of(self.pictures[mask_of(np.array(numbers), len(self.keys))[self.tags]], size)

    def counts(self, chosen: Mask) -> NDArray[np.int64]:
        """How many of the chosen pictures have each value."""
        chosen = resized(chosen, self.pictures.max(initial=0) + 1)
        counts = np.zeros(len(self.keys), np.int64)
        for start in range(0, len(self.tags), _CHUNK):
            piece = slice(start, start + _CHUNK)
            found = self.tags[piece].compress(chosen.take(self.pictures[piece]))
            counts += np.bincount(found, minlength=len(counts))
        return counts

    def pack(self) -> Arrays:
        texts = np.frombuffer(json.dumps([self.labels, self.keys]).encode(), np.uint8)
        return {"texts": texts, "pictures": self.pictures, "tags": self.tags}

    @classmethod
    def unpack(cls, arrays: Arrays) -> "Tags":
        labels, keys = json.loads(arrays["texts"].tobytes())
        return cls(labels, keys, arrays["pictures"], arrays["tags"])

    @classmethod
    def update(cls, source: Source, old: "Tags | None", change: Change) -> "Tags":
        old = old or cls([], [], np.zeros(0, np.int32), np.zeros(0, np.int32))
        labels, numbers = list(old.labels), dict(old.numbers)
        by_spelling: dict[str, int] = {}
        pairs = array("q")
        for picture_id, label in source(change):
            if (number := by_spelling.get(label)) is None:
                number = by_spelling[label] = numbers.setdefault(fold(label), len(labels))
                if number == len(labels):
                    labels.append(printable(label))
            pairs.append(picture_id << 32 | number)
        new = np.asarray(pairs)
        new.sort()
        new = new[np.diff(new, prepend=-1) != 0]
        kept = ~mask_of(change.ids, change.size)[old.pictures]
        return cls(
            labels,
            list(numbers),
            np.concatenate([old.pictures[kept], (new >> 32).astype(np.int32)]),
            np.concatenate([old.tags[kept], new.astype(np.int32)]),
        )


_SHOWN = pictures.c.file_count > 0
_CHUNK = 1 << 19  # Pairs at a time: numpy widens indices, and the copies should stay in the CPU's cache.


def _described(*names: str, change: Change, part: str = "value") -> Iterator[tuple[int, str]]:
    """The values under these names in the descriptions; SQLite takes the JSON apart faster than Python."""
    for name in names:
        each = func.json_each(descriptions.c.description, f"$.{name}").table_valued(part)
        query = select(pictures.c.id, cast(each.c[part], LargeBinary)).select_from(pictures)
        query = query.join(descriptions).join(each, true()).where(change.rows, _SHOWN, each.c[part] != "")
        for picture_id, text in change.connection.execute(query):
            yield picture_id, text.decode(errors="replace")


def _values(*names: str) -> Source:
    return lambda change: _described(*names, change=change)


def _keywords(change: Change) -> Iterator[tuple[int, str]]:
    yield from _described("keywords", change=change)
    for picture_id, path in _described("keyword_paths", change=change):
        yield from ((picture_id, level) for level in path.split("|") if level)


def _catalogue_columns(change: Change) -> Iterator[tuple[int, str]]:
    return ((id_, field_name(heading)) for id_, heading in _described("custom", change=change, part="key"))


def _of_files(*columns: ColumnElement[Any], change: Change) -> Iterable[Any]:
    query = (
        select(pictures.c.id, *columns).select_from(pictures).join(files, files.c.picture_id == pictures.c.id)
    )
    return change.connection.execute(query.where(change.rows, files.c.state != "missing"))


def _folders(change: Change) -> Iterator[tuple[int, str]]:
    paths: dict[int, str] = {}
    query = select(roots.c.path, folders.c.path).join_from(folders, roots)
    for picture_id, folder_id in _of_files(files.c.folder_id, change=change):
        if folder_id not in paths:
            parts = change.connection.execute(query.where(folders.c.id == folder_id)).one()
            paths[folder_id] = os.path.normpath(os.path.join(*parts))
        yield picture_id, paths[folder_id]


def _formats(change: Change) -> Iterable[tuple[int, str]]:
    return _of_files(func.lower(func.coalesce(files.c.format, "")), change=change)


class _Objects(msgspec.Struct):
    objects: tuple[Thing, ...] = ()


def _objects(change: Change) -> Iterable[tuple[int, str]]:
    decode = msgspec.json.Decoder(_Objects).decode
    found = records(change.connection, change.rows)
    return ((picture_id, thing.name) for picture_id, record in found for thing in decode(record).objects)


SOURCES: dict[str, Source] = {
    "keyword": _keywords,
    "name": _values("names"),
    "creator": _values("creator"),
    "place": _values("city", "state", "country"),
    "camera": _values("camera"),
    "column": _catalogue_columns,
    "folder": _folders,
    "type": _formats,
    "has": _objects,
}
"""By the field that they serve, but for `column`, which holds the field names of catalogues."""

UPDATES = {name: partial(Tags.update, source) for name, source in SOURCES.items()}
