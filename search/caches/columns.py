"""The numbers of every picture that filters and sorts read, as one array a column."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Text, select, type_coerce

from db.description import Description, from_json, taken_span
from db.pictures import batches
from db.schema import descriptions, files, pictures
from detector.findings import Presence
from search.arrays import mask_of, resized
from search.caches.cache import Arrays, Change
from search.caches.records import Brief, briefs

UNSURE = -1
UNANALYSED = -2
UNREADABLE = -3
UNCOUNTED = -4
"""In place of a count. A first look finds that there are people, and not how many."""

SKIN_STEPS = 10_000
YEAR = 10**10
MONTH = 10**8
"""Dates are numbers such as 20190714160211, and 0 stands for none."""

_DIGITS = str.maketrans("", "", "-T:")
_COPY = "copy_"


class Metadata(msgspec.Struct):
    """The part of a description that columns hold."""

    taken: str | None = None
    gps: tuple[float, float] | None = None
    rating: int | None = None


# In a float column None becomes NaN, which fails every comparison.
class Stored(NamedTuple):
    dtype: type
    value: ColumnElement[Any]


class Found(NamedTuple):
    dtype: type
    value: Callable[[Brief], Any]


class Described(NamedTuple):
    dtype: type
    value: Callable[[Metadata | Description], Any]


Declared = Mapping[str, Stored | Found | Described]

SHARED: Declared = {
    "visible": Stored(bool, pictures.c.file_count > 0),
    "versions": Stored(np.int16, pictures.c.versions_id),
    "unreadable": Stored(bool, pictures.c.file_id.in_(select(files.c.id).where(files.c.error.is_not(None)))),
    "subject": Found(np.float32, Brief.subject),
}
"""The columns of no field."""


def counted(presence: Presence | None, count: int | None) -> int:
    if presence == "person":
        return count or UNCOUNTED
    return UNANALYSED if presence is None else UNSURE if presence == "unsure" else 0


def date_number(taken: str | None, end: int) -> int:
    """Of the first second, or with an `end` of 1 the last."""
    return int(taken_span(taken)[end].translate(_DIGITS)) if taken else 0


def hours(dates: NDArray[np.int64]) -> NDArray[np.float64]:
    """Since 1970. No date is far from any."""
    months = (dates // YEAR - 1970) * 12 + dates // MONTH % 100 - 1
    days = months.astype("M8[M]").astype("M8[D]").astype(np.float64) + dates // 10**6 % 100 - 1
    return np.asarray(24 * days + dates // 10**4 % 100 + dates // 100 % 100 / 60)


def described(declared: Declared, rows: Sequence[Metadata | Description]) -> Arrays:
    return {
        name: np.array(list(map(column.value, rows)), column.dtype)
        for name, column in declared.items()
        if isinstance(column, Described)
    }


@dataclass(frozen=True)
class Columns:
    arrays: Arrays
    copies: Arrays
    """The described columns again, with a row and its picture's `id` for each file that says otherwise."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    @property
    def size(self) -> int:
        return len(self["visible"])

    def pack(self) -> Arrays:
        return {**self.arrays, **{_COPY + name: array for name, array in self.copies.items()}}

    @classmethod
    def unpack(cls, arrays: Arrays) -> "Columns":
        copies = {name.removeprefix(_COPY): each for name, each in arrays.items() if name.startswith(_COPY)}
        return cls({name: each for name, each in arrays.items() if not name.startswith(_COPY)}, copies)

    @classmethod
    def update(cls, declared: Declared, old: "Columns | None", change: Change) -> "Columns":
        arrays = {
            name: resized(old[name], change.size).copy() if old else np.zeros(change.size, column.dtype)
            for name, column in declared.items()
        }

        def fill(ids: Sequence[int], columns: Iterable[tuple[str, Any]]) -> None:
            places = np.array(ids)
            for name, values in columns:
                arrays[name][places] = values

        stored = {name: each.value for name, each in declared.items() if isinstance(each, Stored)}
        texts = (type_coerce(column, Text) for column in descriptions.c["description", "copies"])
        query = select(pictures.c.id, *texts, *stored.values()).join_from(pictures, descriptions)
        decode, others = msgspec.json.Decoder(Metadata).decode, []
        for rows in change.connection.execute(query.where(change.rows)).partitions(20_000):
            ids, merged, differing, *values = zip(*rows, strict=True)
            fill(ids, zip(stored, values, strict=True))
            fill(ids, described(declared, list(map(decode, merged))).items())
            others += [(n, each) for n, text in zip(ids, differing, strict=True) for each in copies_in(text)]

        found = {name: each.value for name, each in declared.items() if isinstance(each, Found)}
        for batch in batches(briefs(change)):
            ids, records = zip(*batch, strict=True)
            fill(ids, ((name, list(map(value, records))) for name, value in found.items()))
        arrays["count"][arrays["unreadable"] & (arrays["count"] == UNANALYSED)] = UNREADABLE

        copies = {"id": np.array([n for n, _ in others], np.int64)}
        copies |= described(declared, [each for _, each in others])
        if old:
            kept = ~mask_of(change.ids, change.size)[old.copies["id"]]
            copies = {name: np.append(old.copies[name][kept], new) for name, new in copies.items()}
        return cls(arrays, copies)


def copies_in(stored: str | None) -> list[Description]:
    """From the column `copies` of the descriptions."""
    return [from_json(each) for _, each in json.loads(stored)] if stored else []
