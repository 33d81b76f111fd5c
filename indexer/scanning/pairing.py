"""Finding the RAW file and the JPEG of one shot."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from db.description import Description, taken_span
from db.outcomes import Reading
from detector.decoding import RAW_FORMATS
from indexer.metadata.sidecars import fold

_CAMERA_MADE = ("JPEG", "HEIC")  # A TIFF or PNG of that name is somebody's edit, and a picture of its own.
_PIXEL_HALF = re.compile(r"\.raw-\d\d(?:\.\w+)*$")  # As in `.RAW-01.COVER` and `.RAW-02.ORIGINAL`.
_CLOCK_SLACK = timedelta(seconds=2)  # Phones stamp the two files of a shot separately.


def shot(path: str) -> str:
    """What the paths of one shot's files have in common."""
    folder, _, name = path.rpartition("/")
    stem = fold(name.rpartition(".")[0] or name)
    return f"{folder}/{_PIXEL_HALF.sub('', stem) if '.raw-' in stem else stem}"


def partners(readings: Sequence[Reading]) -> dict[bytes, Reading]:
    """For each RAW file's hash, the JPEG beside it with the same name, unless their metadata disagree."""
    if not any(each.format in RAW_FORMATS for each in readings):
        return {}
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


def same_shot(raw: Description, other: Description) -> bool:
    """False if the cameras or the times differ, as they do when a counter has wrapped around."""
    one, another = fold(raw.camera or ""), fold(other.camera or "")
    if one not in another and another not in one:  # One file may lack the make.
        return False
    if raw.taken and other.taken:
        starts, ends = zip(taken_span(raw.taken), taken_span(other.taken), strict=True)
        return datetime.fromisoformat(max(starts)) - datetime.fromisoformat(min(ends)) <= _CLOCK_SLACK
    return True
