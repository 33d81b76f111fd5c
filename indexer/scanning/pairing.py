"""Finding the RAW file and the JPEG of one shot."""

from collections import defaultdict
from collections.abc import Iterable

from db.outcomes import Reading
from detector.decoding import RAW_FORMATS
from indexer.metadata.pairing import same_shot, shot_name

_CAMERA_MADE = ("JPEG", "HEIC")  # A TIFF or PNG of that name is somebody's edit, and a picture of its own.


def shot(path: str) -> str:
    """What the paths of one shot's files have in common."""
    folder, _, name = path.rpartition("/")
    return f"{folder}/{shot_name(name)}"


def partners(readings: Iterable[Reading]) -> dict[bytes, Reading]:
    """For each RAW file's hash, the JPEG beside it with the same name, unless their metadata disagree."""
    by_shot = defaultdict(list)
    for reading in readings:
        by_shot[shot(reading.path)].append(reading)
    return {
        raw.hash: other
        for group in by_shot.values()
        for raw in group
        if raw.format in RAW_FORMATS
        for other in sorted(group, key=lambda each: each.path)
        if other.format in _CAMERA_MADE and same_shot(raw.description, other.description)
    }
