"""Results in a notebook: a grid of thumbnails, a data frame, arrays."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from db.tokens import printable
from detector.skeleton import JOINTS
from search import table
from search.loading import catalogue_headings, each_picture, each_record
from search.picture import Picture

if TYPE_CHECKING:
    import pandas

    from search.results import Results

_SHOWN = 24
_UNKNOWN = (np.nan,) * 3
_TYPES = {
    **dict.fromkeys(("id", "width", "height"), "int64"),
    **dict.fromkeys(("count", "candidates", "rating"), "Int64"),
    **dict.fromkeys(("latitude", "longitude", "skin_share"), "float64"),
    **dict.fromkeys(("offline", "corrected"), "bool"),
    "monochrome": "boolean",
}


def thumbnail_grid(results: Results) -> str:
    """HTML that needs no server: the thumbnails are in it."""
    total = f"{len(results):,} picture{'s' * (len(results) != 1)}"
    lines = [total + f", the first {_SHOWN} shown" * (len(results) > _SHOWN), *map(str, results.notes)]
    return (
        "".join(f"<p>{_escaped(line)}</p>" for line in lines)
        + '<div style="display:flex;flex-wrap:wrap;gap:8px">'
        + "".join(map(_figure, results[:_SHOWN]))
        + "</div>"
    )


def data_frame(results: Results) -> pandas.DataFrame:
    import pandas

    store, ids = results.store, results.ids
    headings = catalogue_headings(store, ids)
    rows = [table.row(picture, headings) for picture in each_picture(store, ids)]
    # Objects first: pandas' own strings cannot hold a file name that is not valid text.
    return pandas.DataFrame(rows, columns=table.header(headings), dtype=object).astype(_TYPES).set_index("id")


class _Person(msgspec.Struct):
    box: tuple[float, float, float, float]
    score: float
    joints: dict[str, tuple[float, float, float]]


class _People(msgspec.Struct):
    people: tuple[_Person, ...] = ()


def _people(results: Results) -> Iterator[tuple[int, _Person]]:
    decode = msgspec.json.Decoder(_People).decode
    found = each_record(results.store, results.ids)
    return ((picture_id, person) for picture_id, record in found for person in decode(record).people)


def boxes(results: Results) -> NDArray[np.float64]:
    return np.fromiter(((n, *each.box, each.score) for n, each in _people(results)), (np.float64, 6))


def joints(results: Results) -> NDArray[np.float64]:
    values = chain.from_iterable(p.joints.get(name, _UNKNOWN) for _, p in _people(results) for name in JOINTS)
    return np.fromiter(values, np.float64).reshape(-1, len(JOINTS), 3)


def _figure(picture: Picture) -> str:
    name = _escaped(os.path.basename(picture.path))
    image = ""
    if picture.thumbnail:
        with suppress(FileNotFoundError):
            data = base64.b64encode(picture.thumbnail.read_bytes()).decode()
            image = f'<img alt="{name}" style="height:140px" src="data:image/jpeg;base64,{data}">'
    why = _escaped("\n".join(reason.text for reason in picture.why))
    return f'<figure style="margin:0" title="{why}">{image}<figcaption>{name}</figcaption></figure>'


def _escaped(text: str) -> str:
    return html.escape(printable(text))
