"""One person at a time: their box, or their shape alone."""

import math
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from detector.findings import Box, Person
from detector.scaling import scaled
from search.export.job import Job
from search.export.labels import polygons, require_boxes, splitter
from search.export.names import Names
from search.export.outcome import LeftOut
from search.export.pixels import encoded, full_size
from search.export.staging import Staging
from search.picture import Picture

_SOFTNESS = 1 / 250
"""The width of a cut-out's edge, as a share of the person's size. Outlines are about that exact."""


def export_crops(job: Job, staging: Staging) -> None:
    _export(job, staging, ".jpg", lambda image, person: _crop(image, _pixels(person.box, image)))


def export_cutouts(job: Job, staging: Staging) -> None:
    _export(job, staging, ".png", _cutout)


def _export(
    job: Job, staging: Staging, suffix: str, cut: Callable[[Image.Image, Person], Image.Image]
) -> None:
    def prepare(picture: Picture) -> dict[int, bytes]:
        require_boxes(picture)
        if not picture.people:
            return {}
        wanted = {*picture.matched_people} or {person.id for person in picture.people}
        if cut is _cutout and (small := {each.id for each in picture.people if not polygons(each)} & wanted):
            if not (wanted := wanted - small):
                raise LeftOut("its people are too small for an outline")
            job.note("People who are too small for an outline have no cut-out.")
        image, description = full_size(picture), picture.description if job.options.keep_metadata else None
        people = (each for each in scaled(picture.findings, *image.size).people if each.id in wanted)
        return {person.id: encoded(cut(image, person), suffix, description) for person in people}

    names, part_of = Names(), splitter(job)
    for picture, people in job.each(prepare, in_threads=True):
        stem = names.take_stem(Path(picture.path).stem) if people else ""
        for number, data in people.items():
            staging.file_of_part("", part_of(picture), f"{stem}_person{number}{suffix}").write_bytes(data)


def _cutout(image: Image.Image, person: Person) -> Image.Image:
    rings = [np.reshape(each, (-1, 2)) for each in polygons(person)]
    corner, size = np.concatenate(rings).min(axis=0), np.ptp(np.concatenate(rings), axis=0)
    blur = max(_SOFTNESS * math.sqrt(size.prod()), 0.7)
    edges = _pixels(Box(*corner - 3 * blur, *size + 6 * blur), image)
    rgb = np.asarray(_crop(image, edges))
    alpha = np.zeros(rgb.shape[:2], np.uint8)
    cv2.fillPoly(
        alpha, [np.round((ring - edges[:2] - 0.5) * 16).astype(np.int32) for ring in rings], 255, shift=4
    )
    soft = cv2.GaussianBlur(alpha, (0, 0), blur)
    # What is transparent is still in the file, and may be someone else.
    return Image.fromarray(np.dstack([rgb * (soft > 0)[..., None], soft]))


def _crop(image: Image.Image, edges: tuple[int, int, int, int]) -> Image.Image:
    left, top, right, bottom = edges
    # The same as `crop`, which Pillow refuses for a person who fills a 200-megapixel picture.
    return image.resize((right - left, bottom - top), Image.Resampling.NEAREST, edges)


def _pixels(box: Box, image: Image.Image) -> tuple[int, int, int, int]:
    """The edges of the pixels that a box touches: at least one, and none outside the picture."""
    left = min(max(math.floor(box.x), 0), image.width - 1)
    top = min(max(math.floor(box.y), 0), image.height - 1)
    right = min(max(math.ceil(box.x + box.width), left + 1), image.width)
    return left, top, right, min(max(math.ceil(box.y + box.height), top + 1), image.height)
