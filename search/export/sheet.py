"""A contact sheet: the pages of a PDF, or one picture."""

import math
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from detector.decoding import decode
from detector.errors import UnreadablePicture
from search.export.job import Job
from search.export.outcome import ExportError
from search.export.staging import Staging
from search.picture import Picture

MOST_PICTURES = 1000

_FORMATS = {"": "PDF", ".pdf": "PDF", ".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
SIDE, _GAP, _LABEL, _TYPE_SIZE, _MARGIN = 220, 12, 40, 14, 40
_CELL = (SIDE + _GAP, SIDE + _LABEL + _GAP)
_A4, _DOTS_PER_INCH, _PAGE_COLUMNS, _PAGE_ROWS = (1240, 1754), 150, 5, 6


def export_sheet(job: Job, staging: Staging) -> None:
    format = _FORMATS.get(staging.target.suffix.lower())
    if format is None:
        raise ExportError("A contact sheet's name must end in .pdf, .jpg or .png.")
    if len(job.results) > MOST_PICTURES:
        raise ExportError(
            f"A contact sheet holds {MOST_PICTURES:,} pictures at most, and there are {len(job.results):,}. "
            "Narrow the query, or limit the results."
        )
    path = staging.file()
    cells = (cell(image, *_labels(picture)) for picture, image in job.each(_small, in_threads=True))
    if format == "PDF":
        write_pages(cells, path)
    else:
        columns = math.ceil(math.sqrt(len(job.results) or 1))
        rows = math.ceil(len(job.results) / columns)
        size = (columns * _CELL[0] + 2 * _MARGIN, rows * _CELL[1] + 2 * _MARGIN)
        _page(cells, columns, size).save(path, format, quality=90)


def write_pages(cells: Iterator[Image.Image], path: Path) -> None:
    pages = iter(lambda: list(islice(cells, _PAGE_COLUMNS * _PAGE_ROWS)), [])
    for number, some in enumerate(chain([next(pages, [])], pages)):  # A PDF needs a page, if a blank one.
        _page(some, _PAGE_COLUMNS, _A4).save(
            path, "PDF", append=number > 0, resolution=_DOTS_PER_INCH, quality=90, title="Contact sheet"
        )


def _page(cells: Iterable[Image.Image], columns: int, size: tuple[int, int]) -> Image.Image:
    page = Image.new("RGB", size, "white")
    for number, each in enumerate(cells):
        row, column = divmod(number, columns)
        page.paste(each, (_MARGIN + column * _CELL[0], _MARGIN + row * _CELL[1]))
    return page


def cell(image: Image.Image, *labels: str) -> Image.Image:
    image.thumbnail((SIDE, SIDE))
    ground = Image.new("RGB", _CELL, "white")
    ground.paste(image, ((_CELL[0] - image.width) // 2, SIDE - image.height))
    for line, text in enumerate(labels):
        place = (_CELL[0] // 2, SIDE + 4 + line * (_TYPE_SIZE + 3))
        ImageDraw.Draw(ground).text(place, _fitted(text), fill="#333", font=_font(), anchor="ma")
    return ground


def _labels(picture: Picture) -> tuple[str, str]:
    return os.path.basename(picture.path), f"#{picture.id}  {(picture.taken or '').partition('T')[0]}".strip()


def _small(picture: Picture) -> Image.Image:
    if picture.thumbnail:
        with suppress(UnreadablePicture):
            return decode(picture.thumbnail, SIDE).image
    return picture.image(SIDE)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(_TYPE_SIZE)


def _fitted(text: str) -> str:
    """Pillow's own font has ASCII only. A name's end, with its number, tells more than its start."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = kept = "".join(c if c.isascii() and c.isprintable() else "?" for c in letters)
    while _font().getlength(text) > SIDE:
        kept = kept[1:][-60:]
        text = "..." + kept
    return text
