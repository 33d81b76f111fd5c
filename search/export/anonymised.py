"""Copies in which no head shows: each original is searched and painted over, and its copy searched again."""

import csv
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from db.description import Description
from detector.boxes import Floats, areas, intersections, overlaps, suppress
from detector.decoding import decode
from detector.faces import LEVELS, SURE, FaceFinder, Heads
from detector.findings import Record
from detector.scaling import scaled
from search.export import sheet
from search.export.covers import inside, over_bodies, over_heads, rows, whole_pixels
from search.export.job import Job
from search.export.labels import require_boxes
from search.export.names import Names
from search.export.outcome import ExportError, LeftOut
from search.export.pixels import encoded, full_size
from search.export.staging import Staging
from search.export.tables import csv_file, safe_cell
from search.picture import Picture

GREY = (119, 119, 119)
"""One colour whatever lay there, since a blur, a mosaic or a mean colour tells something of it."""

_LOSSLESS = (".png", ".gif", ".bmp")
_SEARCHES = 3
_LIKELY = 0.5
_OVERVIEW, _LEAST_IN_OVERVIEW = 1280, 12
"""The long side of a large picture's second look, and the height of a face that it can be trusted to see."""
_FITS_HEAD, _FITS_BODY = 0.15, 0.5
"""The overlap from which a box lifts a cover. One around a face alone lifts a head's, and never a body's."""
_COLUMNS = ("picture", "original", "copy", "covers", "found_in_copy", "added", "lifted", "held_back")

_finder = cache(FaceFinder)


class Copy(NamedTuple):
    suffix: str
    data: bytes
    small: Image.Image
    covers: Floats
    """In the picture's own coordinates, and without those that the user has added or lifted."""
    late: int
    """How many of them the searches of the copy have found."""
    held_back: str | None


def export_anonymised(job: Job, staging: Staging) -> None:
    names, report = Names(), list[tuple[object, ...]]([_COLUMNS])

    def prepare(picture: Picture) -> Copy:
        if (copy := anonymised(picture, job.options.cover)).held_back:
            raise LeftOut(copy.held_back)
        return copy

    def cells() -> Iterator[Image.Image]:
        for picture, copy in job.each(prepare, in_threads=True):
            original, (added, lifted) = Path(picture.path), picture.covers
            name = names.take(original.stem + copy.suffix)
            staging.file(name).write_bytes(copy.data)
            count = len(copy.covers) + len(added)
            report.append((picture.id, original.name, name, count, copy.late, len(added), len(lifted), ""))
            yield sheet.cell(copy.small, name, f"#{picture.id}  covers: {count}")

    sheet.write_pages(cells(), staging.file("contact-sheet.pdf"))
    for path, cause in job.outcome.left_out:
        _refuse_earlier_copy(Path(path).stem, staging)
        report.append(("", os.path.basename(path), "", "", "", "", "", cause))
    with csv_file(staging.file("report.csv")) as file:
        csv.writer(file).writerows(map(safe_cell, row) for row in report)
    job.note(
        "Look through contact-sheet.pdf before you publish: clothes and context can still identify someone."
    )


def anonymised(picture: Picture, cover: str | None = None) -> Copy:
    require_boxes(picture)
    image, own = full_size(picture), picture.description
    rights = Description(copyright=own.copyright, credit=own.credit, usage_terms=own.usage_terms)
    suffix = ".png" if picture.path.lower().endswith(_LOSSLESS) else ".jpg"
    zoom = np.tile(np.divide(image.size, (picture.width, picture.height)), 2)
    added, lifted = (rows(boxes) * zoom for boxes in picture.covers)

    over, least_fit = (over_bodies, _FITS_BODY) if cover == "bodies" else (over_heads, _FITS_HEAD)
    heads = _search(image)
    # Not the number of covers, some of which are false.
    marked = max(len(picture.people), int((heads.head_scores >= SURE).sum())) + len(added)
    found = whole_pixels(over(heads, scaled(picture.findings, *image.size)), image.size)
    is_lifted = _lifted(found, lifted, least_fit)
    covers, bare = found[~is_lifted], np.vstack([lifted, found[is_lifted]])
    first = len(covers)

    for _ in range(_SEARCHES):
        painted = whole_pixels(np.vstack([covers, added]), image.size)
        for x, y, width, height in painted.astype(int).tolist():
            image.paste(GREY, (x, y, x + width, y + height))
        data = encoded(image, suffix, rights)
        heads = _search(decode(data, 2 * max(image.size)).image)
        # A body makes the finder expect a face even where there is only paint.
        left = heads.take((heads.scores >= SURE) & ~inside(heads.boxes, np.vstack([painted, bare]), 0.95))
        if not len(left.boxes):
            break
        more = over(left, Record(*image.size))
        covers = np.vstack([covers, whole_pixels(more, image.size)])

    held_back = None
    if len(left.boxes):
        held_back = f"its copy still showed a face after {_SEARCHES} searches"
    elif (picture.count or 0) > marked:
        held_back = f"you counted {picture.count} in it, and it has boxes or your covers for {marked}"
    image.thumbnail((sheet.SIDE, sheet.SIDE))
    return Copy(suffix, data, image, covers / zoom, len(covers) - first, held_back)


def _search(image: Image.Image) -> Heads:
    """At full size a sensor's grain passes for faces, so a doubtful one must also show in a smaller copy."""
    heads = _finder().search(rgb := np.asarray(image))
    if max(image.size) <= _OVERVIEW:
        return heads
    overview = _finder().search(rgb, _OVERVIEW)
    is_tiny = heads.boxes[:, 3] < _LEAST_IN_OVERVIEW * max(image.size) / _OVERVIEW
    is_seen = overlaps(heads.boxes, overview.boxes).max(axis=1, initial=0) > 0.25
    heads = heads.take(is_seen | (heads.scores >= np.where(is_tiny, _LIKELY, LEVELS.sure)))
    both = Heads(*map(np.concatenate, zip(heads, overview, strict=True)))
    return both.take(suppress(both.boxes, both.scores + both.head_scores, 0.25))


def _lifted(covers: Floats, lifted: Floats, least_fit: float) -> np.ndarray:
    """Each of the user's boxes lifts the one cover that it fits best, and never another that lies in it."""
    nested = intersections(covers, lifted) >= 0.8 * np.minimum(areas(covers)[:, None], areas(lifted))
    fits = overlaps(covers, lifted) * nested
    return np.asarray(((fits >= least_fit) & (fits == fits.max(axis=0, initial=0))).any(axis=1))


def _refuse_earlier_copy(stem: str, staging: Staging) -> None:
    for name in (f"{stem}.jpg", f"{stem}.png"):
        if (staging.folder / name).exists() and not (staging.draft / name).exists():
            raise ExportError(
                f"{staging.folder / name} is now held back. Remove it, or export to a new folder."
            )
