"""What a picture's file names and position suggest where nothing was written about it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, time

from db.description import Description

_DAY = r"(?P<year>1[89]\d\d|20\d\d)(?P<mark>[-_. ]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"
_CLOCK = r"(?P<hour>\d\d?)(?P<colon>[-_.:h]?)(?P<minute>\d\d)(?P=colon)(?P<second>\d\d)(?:\d{3})?"
_TIME = rf"(?:[-_ T]{{0,3}}| [^\W\d]{{1,4}} ){_CLOCK}"
_STAMP = re.compile(rf"(?<![^\W_]){_DAY}(?:{_TIME}(?:\s?(?P<half>[AP])M)?)?(?![^\W_])")
_MAKERS = re.compile(r"(IMG|VID|PXL|DSC|PANO|BURST|Screenshot)(?=\d{8})", re.IGNORECASE)
_DIGITAL = 1990


def completed(description: Description, paths: Iterable[str]) -> Description:
    """With the date in a name if it has none, and with what it lacks of the place at its position."""
    if description.taken is None and (taken := next(filter(None, map(date_in_name, paths)), None)):
        description = replace(description, taken=taken)
    if description.gps and not (description.city and description.state and description.country):
        from db.gazetteer import place_at

        city, state, country = place_at(*description.gps)
        description = replace(
            description,
            city=description.city or city,
            state=description.state or state,
            country=description.country or country,
        )
    return description


def date_in_name(path: str) -> str | None:
    """As phones, messengers and screenshots write it: the year first, and perhaps a time.

    Eight digits with no time may be a mere number, so they count only beside a word, and from 1990 on.
    """
    name = _MAKERS.sub(r"\1_", path.rpartition("/")[2].rpartition(".")[0])
    for found in _STAMP.finditer(name):
        try:
            day = date(int(found["year"]), int(found["month"]), int(found["day"]))
        except ValueError:
            continue
        clock = _clock(found)
        is_named = re.search(r"[^\W\d_]{2}", name) and not name[found.end("day") :][:1].isdigit()
        if day <= date.today() and (found["mark"] or (day.year >= _DIGITAL and (clock or is_named))):
            return f"{day}T{clock}" if clock else str(day)
    return None


def _clock(found: re.Match[str]) -> time | None:
    """Five digits, or six that are no time, are a counter."""
    if not found["hour"] or not (found["colon"] or len(found["hour"]) == 2):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "P") if found["half"] else int(found["hour"])
    try:
        return time(hour, int(found["minute"]), int(found["second"]))
    except ValueError:
        return None
