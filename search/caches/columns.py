"""The numbers of every picture that filters and sorts read, as one array a column."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select

from db.description import Description, taken_span
from db.pictures import batches
from db.schema import files, pictures
from detector.findings import Presence
from search.arrays import mask_of, resized
from search.caches.cache import Arrays, Change
from search.caches.records import Brief, briefs, copy_descriptions, descriptions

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


# In a float column None becomes NaN, which fails every comparison.
class Stored(NamedTuple):
    dtype: type
    value: ColumnElement[Any]


class Found(NamedTuple):
    dtype: type
    value: Callable[[Brief], Any]


class Described(NamedTuple):
    dtype: type
    value: Callable[[Description], Any]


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


def described(declared: Declared, rows: Iterable[tuple[int, Description]]) -> NDArray[Any]:
    """A table of the described columns, with each row's `id`."""
    own = {name: each for name, each in declared.items() if isinstance(each, Described)}
    row = [("id", np.int64), *((name, each.dtype) for name, each in own.items())]
    return np.array([(n, *(each.value(said) for each in own.values())) for n, said in rows], row)


def update(declared: Declared, old: Arrays | None, change: Change) -> Arrays:
    """Under `copies` are the described columns again, for each file that says otherwise than its picture."""
    arrays = {
        name: resized(old[name], change.size).copy() if old else np.zeros(change.size, column.dtype)
        for name, column in declared.items()
    }

    def fill(ids: Sequence[int], names: Iterable[str], columns: Iterable[Any]) -> None:
        places = np.array(ids)
        for name, values in zip(names, columns, strict=True):
            arrays[name][places] = values

    stored = {name: each.value for name, each in declared.items() if isinstance(each, Stored)}
    query = select(pictures.c.id, *stored.values()).where(change.rows)
    for batch in change.connection.execute(query).partitions(20_000):
        ids, *columns = zip(*batch, strict=True)
        fill(ids, stored, columns)
    for kind, read in ((Described, descriptions), (Found, briefs)):
        own: dict[str, Any] = {name: each.value for name, each in declared.items() if isinstance(each, kind)}
        for pairs in batches(read(change)):
            ids, records = zip(*pairs, strict=True)
            fill(ids, own, (list(map(value, records)) for value in own.values()))
    arrays["count"][arrays["unreadable"] & (arrays["count"] == UNANALYSED)] = UNREADABLE

    copies = described(declared, copy_descriptions(change))
    if old:
        copies = np.append(old["copies"][~mask_of(change.ids, change.size)[old["copies"]["id"]]], copies)
    return arrays | {"copies": copies}
