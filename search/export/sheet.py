"""A contact sheet: the pages of a PDF, or one picture."""

import math
import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import chain, islice, starmap

from PIL import Image, ImageDraw, ImageFont

from detector.decoding import decode
from detector.errors import UnreadablePicture
from search.export.job import Job
from search.export.outcome import ExportError, LeftOut
from search.picture import Picture

MOST_PICTURES = 1000

_FORMATS = {"": "PDF", ".pdf": "PDF", ".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_SIDE, _GAP, _LABEL, _TYPE_SIZE, _MARGIN = 220, 12, 40, 14, 40
_CELL = (_SIDE + _GAP, _SIDE + _LABEL + _GAP)
_A4, _DOTS_PER_INCH, _PAGE_COLUMNS, _PAGE_ROWS = (1240, 1754), 150, 5, 6


def export_sheet(job: Job) -> None:
    format = _FORMATS.get(job.staging.target.suffix.lower())
    if format is None:
        raise ExportError("A contact sheet's name must end in .pdf, .jpg or .png.")
    if len(job.results) > MOST_PICTURES:
        raise ExportError(
            f"A contact sheet holds {MOST_PICTURES:,} pictures at most, and there are {len(job.results):,}. "
            "Narrow the query, or limit the results."
        )
    path = job.staging.file()
    cells = starmap(_cell, job.each(_small, in_threads=True))
    if format == "PDF":
        pages = iter(lambda: list(islice(cells, _PAGE_COLUMNS * _PAGE_ROWS)), [])
        for number, some in enumerate(chain([next(pages, [])], pages)):  # A PDF needs a page, if a blank one.
            _page(some, _PAGE_COLUMNS, _A4).save(
                path, format, append=number > 0, resolution=_DOTS_PER_INCH, quality=90, title="Contact sheet"
            )
    else:
        columns = math.ceil(math.sqrt(len(job.results) or 1))
        rows = math.ceil(len(job.results) / columns)
        size = (columns * _CELL[0] + 2 * _MARGIN, rows * _CELL[1] + 2 * _MARGIN)
        _page(cells, columns, size).save(path, format, quality=90)


def _page(cells: Iterable[Image.Image], columns: int, size: tuple[int, int]) -> Image.Image:
    page = Image.new("RGB", size, "white")
    for number, cell in enumerate(cells):
        row, column = divmod(number, columns)
        page.paste(cell, (_MARGIN + column * _CELL[0], _MARGIN + row * _CELL[1]))
    return page


def _cell(picture: Picture, image: Image.Image) -> Image.Image:
    cell = Image.new("RGB", _CELL, "white")
    cell.paste(image, ((_CELL[0] - image.width) // 2, _SIDE - image.height))
    details = [f"#{picture.id}", (picture.taken or "").partition("T")[0]]
    for line, text in enumerate([os.path.basename(picture.path), "  ".join(details).strip()]):
        place = (_CELL[0] // 2, _SIDE + 4 + line * (_TYPE_SIZE + 3))
        ImageDraw.Draw(cell).text(place, _fitted(text), fill="#333", font=_font(), anchor="ma")
    return cell


def _small(picture: Picture) -> Image.Image:
    for path in filter(None, (picture.thumbnail, *picture.files)):
        with suppress(UnreadablePicture):
            image = decode(path, _SIDE).image
            image.thumbnail((_SIDE, _SIDE))
            return image
    raise LeftOut("it has no thumbnail, and its file cannot be read")


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(_TYPE_SIZE)


def _fitted(text: str) -> str:
    """Pillow's own font has ASCII only. A name's end, with its number, tells more than its start."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = kept = "".join(c if c.isascii() and c.isprintable() else "?" for c in letters)
    while _font().getlength(text) > _SIDE:
        kept = kept[1:][-60:]
        text = "..." + kept
    return text
