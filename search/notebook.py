"""Results in a notebook: a grid of thumbnails, a data frame, arrays."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from db import schema
from db.pictures import among, batches
from db.store import Store
from db.tokens import printable
from detector.skeleton import JOINTS
from search.arrays import Ids
from search.loading import records
from search.picture import Picture

if TYPE_CHECKING:
    import pandas

_SHOWN = 24
_UNKNOWN = (np.nan,) * 3
_TYPES = {
    **dict.fromkeys(("id", "width", "height", "turned"), "int64"),
    **dict.fromkeys(("count", "candidates", "rating", "faces", "main_people", "stack"), "Int64"),
    **dict.fromkeys(("latitude", "longitude", "skin_share", "sharpness"), "float64"),
    **dict.fromkeys(("offline", "corrected", "checked"), "bool"),
    "monochrome": "boolean",
}


def thumbnail_grid(pictures: Sequence[Picture], notes: Sequence[str]) -> str:
    """HTML that needs no server: the thumbnails are in it."""
    total = f"{len(pictures):,} picture{'s' * (len(pictures) != 1)}"
    lines = [total + f", the first {_SHOWN} shown" * (len(pictures) > _SHOWN), *notes]
    return (
        "".join(f"<p>{_escaped(line)}</p>" for line in lines)
        + '<div style="display:flex;flex-wrap:wrap;gap:8px">'
        + "".join(map(_figure, pictures[:_SHOWN]))
        + "</div>"
    )


def data_frame(header: Sequence[str], rows: Sequence[Sequence[object]]) -> pandas.DataFrame:
    import pandas

    # Objects first: pandas' own strings cannot hold a file name that is not valid text.
    return pandas.DataFrame(rows, columns=header, dtype=object).astype(_TYPES).set_index("id")


class _Person(msgspec.Struct):
    box: tuple[float, float, float, float]
    score: float
    joints: dict[str, tuple[float, float, float]]


class _People(msgspec.Struct):
    people: tuple[_Person, ...] = ()


def _people(store: Store, ids: Ids) -> Iterator[tuple[int, _Person]]:
    decode = msgspec.json.Decoder(_People).decode
    for batch in batches(ids.tolist()):
        with store.read() as connection:
            found = dict(records(connection, among(schema.pictures.c.id, batch)))
        yield from ((n, person) for n in batch if n in found for person in decode(found[n]).people)


def boxes(store: Store, ids: Ids) -> NDArray[np.float64]:
    return np.fromiter(((n, *each.box, each.score) for n, each in _people(store, ids)), (np.float64, 6))


def joints(store: Store, ids: Ids) -> NDArray[np.float64]:
    values = chain.from_iterable(
        p.joints.get(name, _UNKNOWN) for _, p in _people(store, ids) for name in JOINTS
    )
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
