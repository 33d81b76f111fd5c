"""The numbers of every picture that filters and sorts read, as one array a column."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Integer, cast, func, select

from db.analyses import version_sets
from db.pictures import batches
from db.schema import pictures
from detector.findings import Presence, Skin, Third
from detector.steps import given
from search.arrays import resized
from search.caches.cache import Arrays, Change
from search.loading import CORRECTED, records

UNSURE = -1
UNANALYSED = -2
"""The `count` of a picture that has none."""

SKIN_STEPS = 10_000
YEAR = 10**10
MONTH = 10**8
"""Dates are numbers such as 20190714160211, and 0 stands for none."""


def _date(column: ColumnElement[str]) -> ColumnElement[int]:
    digits = func.replace(func.replace(func.replace(column, "-", ""), "T", ""), ":", "")
    return func.coalesce(cast(digits, Integer), 0)


class _Found(msgspec.Struct):
    """Just so much of a record."""

    width: int
    height: int
    presence: Presence | None = None
    count: int | None = None
    space: tuple[Third, ...] = ()
    monochrome: bool | None = None
    skin: Skin | None = None


def _count(found: _Found) -> int:
    return UNSURE if found.presence == "unsure" else UNANALYSED if found.count is None else found.count


_FOUND: dict[str, tuple[type, Callable[[_Found], Any]]] = {
    "count": (np.int32, _count),
    "width": (np.float32, lambda found: found.width),
    "height": (np.float32, lambda found: found.height),
    "skin": (np.float32, lambda found: round(found.skin.share * SKIN_STEPS) if found.skin else np.nan),
    "mono": (bool, lambda found: found.monochrome is True),
    "colour": (bool, lambda found: found.monochrome is False),
    **{
        f"space_{third}": (bool, lambda found, third=third: third in found.space) for third in get_args(Third)
    },
}
_GIVEN = {"colour_known": "monochrome", "objects_known": "objects", "embedded": "embedding"}
"""Whether a step has examined that field."""

# A float column holds NaN where the value is unknown, and so fails every comparison.
_COLUMNS: dict[str, tuple[type, ColumnElement[Any]]] = {
    "visible": (bool, pictures.c.file_count > 0),
    "offline": (bool, pictures.c.offline),
    "corrected": (bool, CORRECTED),
    "taken_from": (np.int64, _date(pictures.c.taken_from)),
    "taken_to": (np.int64, _date(pictures.c.taken_to)),
    "latitude": (np.float64, pictures.c.latitude),
    "longitude": (np.float64, pictures.c.longitude),
    "rating": (np.float32, pictures.c.rating),
}
_KINDS = {name: kind for name, (kind, _) in (_COLUMNS | _FOUND).items()} | dict.fromkeys(_GIVEN, bool)


@dataclass(frozen=True)
class Columns:
    arrays: Arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    @property
    def size(self) -> int:
        return len(self["visible"])

    def pack(self) -> Arrays:
        return self.arrays

    @classmethod
    def unpack(cls, arrays: Arrays) -> "Columns":
        return cls({name: arrays[name] for name in _KINDS})

    @classmethod
    def update(cls, old: "Columns | None", change: Change) -> "Columns":
        arrays = {
            name: resized(old[name], change.size).copy() if old else np.zeros(change.size, kind)
            for name, kind in _KINDS.items()
        }
        sets = version_sets(change.connection)
        query = select(pictures.c.id, pictures.c.versions_id, *(value for _, value in _COLUMNS.values()))
        for rows in change.connection.execute(query.where(change.rows)).partitions(20_000):
            ids, versions, *values = np.array([tuple(row) for row in rows], np.float64).T
            places = ids.astype(np.int64)
            for name, value in zip(_COLUMNS, values, strict=True):
                arrays[name][places] = value
            for name, field in _GIVEN.items():
                arrays[name][places] = np.isin(versions, [n for n in sets if field in given(sets[n])])
        decode = msgspec.json.Decoder(_Found).decode
        for batch in batches(records(change.connection, change.rows)):
            places, found = np.array([each for each, _ in batch]), [decode(record) for _, record in batch]
            for name, (_, read) in _FOUND.items():
                arrays[name][places] = list(map(read, found))
        return cls(arrays)
