"""The numbers of every picture that filters and sorts read, as one array a column."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Integer, case, cast, func, select

from db.schema import corrections, pictures
from detector.findings import Third
from detector.steps import EMBEDDING_VERSION
from search.arrays import resized
from search.caches.cache import Arrays, Change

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


_COUNT = case(
    (corrections.c["count"].is_not(None), corrections.c["count"]),
    (pictures.c.presence == "unsure", UNSURE),
    else_=func.coalesce(pictures.c["count"], UNANALYSED),
)

# A float column holds NaN where the value is unknown, and so fails every comparison.
_COLUMNS: dict[str, tuple[type, ColumnElement[Any]]] = {
    "visible": (bool, pictures.c.file_count > 0),
    "offline": (bool, pictures.c.offline),
    "corrected": (bool, corrections.c.picture_id.is_not(None)),
    "count": (np.int32, _COUNT),
    "width": (np.float32, pictures.c.width),
    "height": (np.float32, pictures.c.height),
    "taken_from": (np.int64, _date(pictures.c.taken_from)),
    "taken_to": (np.int64, _date(pictures.c.taken_to)),
    "latitude": (np.float64, pictures.c.latitude),
    "longitude": (np.float64, pictures.c.longitude),
    "rating": (np.float32, pictures.c.rating),
    "skin": (np.float32, func.round(pictures.c.skin_share * SKIN_STEPS)),
    "mono": (bool, pictures.c.monochrome.is_(True)),
    "colour": (bool, pictures.c.monochrome.is_(False)),
    **{
        f"space_{third}": (bool, func.coalesce(func.instr(pictures.c.space, third), 0))
        for third in get_args(Third)
    },
    "colour_known": (bool, pictures.c.colour_version.is_not(None)),
    "objects_known": (bool, func.coalesce(pictures.c.people_version, "").startswith("neural/")),
    "embedded": (bool, pictures.c.embedding_version.is_not_distinct_from(EMBEDDING_VERSION)),
}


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
        return cls({name: arrays[name] for name in _COLUMNS})

    @classmethod
    def update(cls, old: "Columns | None", change: Change) -> "Columns":
        arrays = {
            name: resized(old[name], change.size).copy() if old else np.zeros(change.size, kind)
            for name, (kind, _) in _COLUMNS.items()
        }
        query = select(pictures.c.id, *(value for _, value in _COLUMNS.values()))
        query = query.select_from(pictures.outerjoin(corrections)).where(change.rows)
        for rows in change.connection.execute(query).partitions(20_000):
            ids, *values = np.array([tuple(row) for row in rows], np.float64).T
            places = ids.astype(np.int64)
            for array, value in zip(arrays.values(), values, strict=True):
                array[places] = value
        return cls(arrays)
