"""The pictures themselves, whole or one person at a time."""

import math
import os
import shutil
from contextlib import suppress
from pathlib import Path

from PIL.Image import Image, Resampling

from detector.findings import Box
from detector.scaling import scaled
from search.export.job import Job, require_analysis
from search.export.names import Names
from search.export.originals import as_jpeg, full_size
from search.picture import Picture


def export_files(job: Job) -> None:
    names = Names()
    for _, source in job.each(Picture.reachable_file):
        path = job.staging.file(names.take(os.path.basename(source)))
        if job.link:
            path.symlink_to(source)
        else:
            shutil.copyfile(source, path)
            with suppress(PermissionError):  # Memory cards and shares may not keep dates and modes.
                shutil.copystat(source, path)


def export_crops(job: Job) -> None:
    names = Names()
    for picture, crops in job.each(_crops, in_threads=True):
        stem = names.take_stem(Path(picture.path).stem) if crops else ""
        for number, crop in enumerate(crops, 1):
            job.staging.file(f"{stem}_person{number}.jpg").write_bytes(crop)


def _crops(picture: Picture) -> list[bytes]:
    require_analysis(picture)
    if not picture.people:
        return []
    image = full_size(picture.read(), picture)
    return [as_jpeg(_crop(image, person.box)) for person in scaled(picture.findings, *image.size).people]


def _crop(image: Image, box: Box) -> Image:
    left, right = _pixels(box.x, box.width, image.width)
    top, bottom = _pixels(box.y, box.height, image.height)
    # The same as `crop`, which Pillow refuses for a person who fills a 200-megapixel picture.
    return image.resize((right - left, bottom - top), Resampling.NEAREST, (left, top, right, bottom))


def _pixels(start: float, length: float, size: int) -> tuple[int, int]:
    """The pixels that a span touches: at least one, and none outside the picture."""
    first = min(max(math.floor(start), 0), size - 1)
    return first, min(max(math.ceil(start + length), first + 1), size)
