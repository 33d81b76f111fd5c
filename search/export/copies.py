"""The pictures themselves, whole or one person at a time."""

import math
import shutil
from contextlib import suppress
from pathlib import Path

from PIL.Image import Resampling

from search.export import originals
from search.export.job import Job, require_analysis
from search.export.names import Names
from search.picture import Picture


def export_files(job: Job) -> None:
    names = Names()

    def write(picture: Picture) -> None:
        source = originals.reachable(picture)
        path = job.staging.file(names.take(source.name))
        if job.link:
            path.symlink_to(source)
            return
        shutil.copyfile(source, path)
        with suppress(PermissionError):  # Memory cards and shares may not keep dates and modes.
            shutil.copystat(source, path)

    job.each(write)


def export_crops(job: Job) -> None:
    names = Names()

    def write(picture: Picture) -> None:
        require_analysis(picture)
        if not picture.people:
            return
        image = originals.full_size(originals.read(picture)[0], picture)
        across, down = image.width / picture.width, image.height / picture.height
        stem = names.take_stem(Path(picture.path).stem)
        for number, person in enumerate(picture.people, 1):
            left, right = _pixels(person.box.x * across, person.box.width * across, image.width)
            top, bottom = _pixels(person.box.y * down, person.box.height * down, image.height)
            path = job.staging.file(f"{stem}_person{number}.jpg")
            # The same as `crop`, which Pillow refuses for a person who fills a 200-megapixel picture.
            crop = image.resize((right - left, bottom - top), Resampling.NEAREST, (left, top, right, bottom))
            crop.save(path, "JPEG", quality=originals.JPEG_QUALITY)

    job.each(write)


def _pixels(start: float, length: float, size: int) -> tuple[int, int]:
    """The pixels that a span touches: at least one, and none outside the picture."""
    first = min(max(math.floor(start), 0), size - 1)
    return first, min(max(math.ceil(start + length), first + 1), size)
