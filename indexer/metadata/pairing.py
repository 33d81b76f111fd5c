"""Tells whether a RAW file and its neighbour are one shot."""

import os
import unicodedata
from datetime import datetime, timedelta

from db.description import Description, taken_span

_CLOCK_SLACK = timedelta(seconds=2)
"""Phones stamp the two files of a shot separately."""


def fold(name: str) -> str:
    """A name as file systems that ignore case and Unicode's composition compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def shot_name(file_name: str) -> str:
    """What the files of one shot in one folder have in common."""
    return fold(os.path.splitext(file_name)[0])


def same_shot(raw: Description, other: Description) -> bool:
    """False if the cameras or the times differ, as they do when a counter has wrapped around."""
    if raw.camera and other.camera:
        one, another = fold(raw.camera), fold(other.camera)
        if one not in another and another not in one:  # One file may lack the make.
            return False
    if raw.taken and other.taken:
        starts, ends = zip(taken_span(raw.taken), taken_span(other.taken), strict=True)
        return datetime.fromisoformat(max(starts)) - datetime.fromisoformat(min(ends)) <= _CLOCK_SLACK
    return True
