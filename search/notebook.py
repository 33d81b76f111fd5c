"""Results in a notebook: a grid of thumbnails, a data frame, arrays."""

from __future__ import annotations

import base64
import html
import os
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from db.tokens import printable
from detector.skeleton import JOINTS
from search import table
from search.loading import catalogue_headings, each_box, each_joints, each_picture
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


def boxes(results: Results) -> NDArray[np.float64]:
    return np.fromiter(each_box(results.store, results.ids), (np.float64, 6))


def joints(results: Results) -> NDArray[np.float64]:
    people = each_joints(results.store, results.ids)
    values = chain.from_iterable(known.get(name, _UNKNOWN) for known in people for name in JOINTS)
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
