"""Results in a notebook: a grid of thumbnails, a data frame, arrays."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from db.description import Description
from db.tokens import printable
from detector.findings import Findings, Person
from detector.record import findings_record
from detector.skeleton import JOINTS
from search.picture import Picture

if TYPE_CHECKING:
    import pandas

    from search.results import Results

_SHOWN = 24
_BLANK = Picture(
    0, "", (), (), False, b"", None, Description(), lambda: findings_record(Findings(0, 0)), None, None, False
)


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

    # Objects first: pandas' own strings cannot hold a file name that is not valid text.
    frame = pandas.DataFrame([each.record() for each in results], columns=list(_BLANK.record()), dtype=object)
    numbers = dict.fromkeys(("id", "width", "height"), "int64") | dict.fromkeys(("count", "rating"), "Int64")
    flags = {"offline": "bool", "corrected": "bool", "monochrome": "boolean"}
    return frame.astype(numbers | flags).set_index("id")


def joints(people: Sequence[Person]) -> NDArray[np.float64]:
    rows = [[person.joints.get(name, (np.nan,) * 3) for name in JOINTS] for person in people]
    return np.array(rows, np.float64).reshape(-1, len(JOINTS), 3)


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
