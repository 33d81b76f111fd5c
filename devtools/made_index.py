"""Real indexes of made-up pictures, built through the scan's own writes with no files and no networks.

    store = build_index(tmp_path / "index", [
        Made("beach/a.jpg", Description(keywords=("sea",)), found(people=2, objects=["dog"])),
        Made("b.jpg"),                         # Not yet analysed.
        Made("copy of b.jpg", same_as="b.jpg"),
    ])

Pictures are numbered from 1 in the order given.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sqlalchemy import select

from db import analyses, files, pictures, roots, schema
from db.description import Description
from db.outcomes import Reading
from db.store import Store
from detector.decoding import identify
from detector.errors import UnreadablePicture
from detector.findings import Box, Candidate, Findings, Joint, Person, Thing
from detector.steps import Plan
from search.storing import as_analysis

_FORMATS = {"JPG": "JPEG", "TIF": "TIFF"}

# fmt: off
STANDING = {
    "head_top": (60, 0), "neck": (60, 50), "left_shoulder": (95, 60), "right_shoulder": (25, 60),
    "left_elbow": (105, 120), "right_elbow": (15, 120), "left_wrist": (108, 175), "right_wrist": (12, 175),
    "left_hip": (80, 180), "right_hip": (40, 180), "left_knee": (82, 270), "right_knee": (38, 270),
    "left_ankle": (82, 355), "right_ankle": (38, 355),
}
SITTING = STANDING | {
    "left_knee": (170, 185), "right_knee": (135, 190), "left_ankle": (170, 270), "right_ankle": (135, 275),
}
WAVING = STANDING | {"left_elbow": (135, 20), "left_wrist": (150, -35)}
# fmt: on


class Made(NamedTuple):
    path: str
    description: Description = Description()
    findings: Findings | None = None
    same_as: str | None = None
    """The path of the file that this one is a copy of."""
    state: str = "present"


def found(people=0, *, presence=None, objects=(), width=640, height=480, **others):
    """Findings with so many people side by side, or with a list of them, and objects of these names."""
    presence = presence or ("person" if people else "clear")
    if isinstance(people, int):
        step = width / max(people, 1)
        people = [Person(Box(n * step, height / 8, step * 0.8, height * 0.75), 0.95) for n in range(people)]
    return Findings(
        width,
        height,
        presence=presence,
        people=tuple(people),
        candidates=(Candidate(Box(5, 5, 20, 50), 0.4),) if presence == "unsure" else (),
        objects=tuple(Thing(name, Box(10 * n, 10, 100, 80), 0.9) for n, name in enumerate(objects)),
        **{"monochrome": False, **others},
    )


def body(joints=STANDING, *, at=(100, 40), scale=1.0, **others):
    """A person with these joints, each (x, y) or (x, y, confidence). Their outline is the joints' hull."""
    import cv2
    import numpy as np

    placed = {
        name: Joint(at[0] + scale * x, at[1] + scale * y, *(sure or [0.9]))
        for name, (x, y, *sure) in joints.items()
    }
    points = np.array([joint[:2] for joint in placed.values()], np.float32)
    box = Box(*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())
    outline = (tuple(cv2.convexHull(points).ravel().tolist()),)
    return Person(box, 0.95, **{"joints": placed, "outline": outline, **others})


def build_index(folder, entries, *, root="/photos", thumbnails=False):
    """Add `entries`, an iterable of `Made` or plain tuples, to the index in `folder`; returns its Store."""
    store = Store(folder, create=True)
    place = roots.enter(store, str(root))
    for batch in pictures.batches(Made(*entry) for entry in entries):
        readings = [_reading(place, made) for made in batch]
        with store.write() as connection:
            files.record_files(connection, place.root_id, readings)
            ids = pictures.find(connection, [reading.hash for reading in readings])
            done = {
                ids[r.hash]: made.findings for made, r in zip(batch, readings, strict=True) if made.findings
            }
            analyses.record_analyses(
                connection, [as_analysis(n, _versioned(each)) for n, each in done.items()]
            )
            for state in ("offline", "missing"):
                paths = [r.path for made, r in zip(batch, readings, strict=True) if made.state == state]
                chosen = (schema.files.c.root_id == place.root_id) & schema.files.c.path.in_(paths)
                files.set_state(
                    connection, connection.scalars(select(schema.files.c.id).where(chosen)).all(), state
                )
            if thumbnails:
                analyses.set_versions(connection, {n: {"thumbnail": "made-up"} for n in ids.values()})
        if thumbnails:
            for reading in readings:
                _draw_thumbnail(store.thumbnail_path(reading.hash), reading)
    pictures.settle(store)
    return store


def _reading(place, made):
    suffix = PurePosixPath(made.path).suffix[1:].upper()
    size = (made.findings.width, made.findings.height) if made.findings else (640, 480)
    path = str(PurePosixPath(place.path, made.path))
    return Reading(path, "made-up", _hash(place, made), _FORMATS.get(suffix, suffix), *size, made.description)


def _hash(place, made):
    """The true one if there is such a file, since exports check it."""
    name = made.same_as or made.path
    with suppress(OSError, UnreadablePicture):
        return identify(Path(place.absolute(), name).read_bytes()).hash
    return hashlib.blake2b(ascii((place.absolute(), name)).encode(), digest_size=16).digest()


def _versioned(findings):
    if findings.versions:
        return findings
    versions = Plan().versions
    if findings.embedding is None:
        del versions["embedding"]
    return replace(findings, versions=versions)


def _draw_thumbnail(path: Path, reading):
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    scale = 400 / max(reading.width, reading.height)
    size = (max(1, round(reading.width * scale)), max(1, round(reading.height * scale)))
    Image.new("RGB", size, tuple(reading.hash[:3])).save(path)
