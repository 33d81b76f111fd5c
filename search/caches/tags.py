"""Values that many pictures share, such as keywords and folders, as pairs of picture and value."""

import json
import os
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select

from db.description import Description
from db.schema import files, folders, pictures, roots
from db.tokens import fold, printable, stem, words
from search.arrays import Mask, mask_of, resized
from search.caches.cache import Arrays, Change
from search.caches.records import Brief, briefs, copy_descriptions, descriptions
from search.picture import File


class Source(NamedTuple):
    read: Callable[[Change], Iterable[tuple[int, str]]]
    """Gives the changed pictures' values, each with its picture's id."""
    of_file: Callable[[File], Iterable[str]] = lambda file: ()
    """Given where a picture's files may differ in them."""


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
        return np.bincount(self.tags, minlength=len(self.keys))

    @cached_property
    def stems(self) -> set[str]:
        return {stem(word) for key in self.keys for word in words(key)}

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
        for picture_id, label in source.read(change):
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


_CHUNK = 1 << 19  # Pairs at a time: numpy widens indices, and the copies should stay in the CPU's cache.


def described(values: Callable[[Description], Iterable[str | None]]) -> Source:
    def read(change: Change) -> Iterator[tuple[int, str]]:
        rows = chain(descriptions(change), copy_descriptions(change))
        return ((picture_id, each) for picture_id, said in rows for each in values(said) if each)

    return Source(read, lambda file: filter(None, values(file.description)))


def found(values: Callable[[Brief], Iterable[str]]) -> Source:
    return Source(lambda change: ((n, each) for n, picture in briefs(change) for each in values(picture)))


def _of_files(column: ColumnElement[Any], change: Change) -> Iterable[Any]:
    query = select(pictures.c.id, column).join_from(pictures, files, files.c.picture_id == pictures.c.id)
    return change.connection.execute(query.where(change.rows, files.c.state != "missing"))


def _folders(change: Change) -> Iterator[tuple[int, str]]:
    paths: dict[int, str] = {}
    query = select(roots.c.path, folders.c.path).join_from(folders, roots)
    for picture_id, folder_id in _of_files(files.c.folder_id, change):
        if folder_id not in paths:
            parts = change.connection.execute(query.where(folders.c.id == folder_id)).one()
            paths[folder_id] = os.path.normpath(os.path.join(*parts))
        yield picture_id, paths[folder_id]


FOLDERS = Source(_folders, lambda file: [os.path.dirname(file.path)])
FORMATS = Source(
    partial(_of_files, func.lower(func.coalesce(files.c.format, ""))), lambda file: [file.format]
)
