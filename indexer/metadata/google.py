"""The sidecars of Google's programs: Takeout's JSON files, and Picasa's one file in each folder."""

import configparser
import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from db.description import Description
from indexer.metadata import values
from indexer.metadata.sidecars import fold
from indexer.metadata.values import Source, clean, clean_all

_TAKEOUT_KEYS = {"photoTakenTime", "creationTime", "geoData", "favorited"}
_FAVOURITE = 5
_EPOCH = datetime(1970, 1, 1)
_ZONES = timedelta(hours=15)
"""No wall clock is further from universal time."""


def read(content: bytes, name: str, own: Description) -> Source | None:
    """What `content` adds to the file `name`'s `own` values. None if it is neither kind of sidecar."""
    start = content[:64].lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    if start not in (b"{", b"["):
        return None
    # Any program's JSON may lie beside a picture.
    with suppress(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        return Source(_takeout(json.loads(content), own) if start == b"{" else _picasa(content, name, own))
    return Source()


def _takeout(told: dict[str, Any], own: Description) -> Description:
    if not told.keys() & _TAKEOUT_KEYS:
        return Description()
    seconds = values.number((told.get("photoTakenTime") or {}).get("timestamp")) or 0
    taken = _EPOCH + timedelta(seconds=seconds)
    # Google's time is universal. The camera's own stands, unless the date was changed in Google Photos.
    agrees = own.taken and len(own.taken) >= 10 and abs(datetime.fromisoformat(own.taken) - taken) < _ZONES
    places = (told.get(key) or {} for key in ("geoData", "geoDataExif"))
    return Description(
        caption=clean(told.get("description")),
        names=clean_all(each.get("name") for each in told.get("people") or ()),
        taken=None if agrees or not seconds else taken.isoformat(),
        gps=values.first(_position(each.get("latitude"), each.get("longitude")) for each in places),
        rating=_starred(told.get("favorited") is True, own),
    )


def _picasa(content: bytes, name: str, own: Description) -> Description:
    sections = _sections(content)
    told, contacts = sections.get(fold(name), {}), sections.get("contacts2", {})
    faces = re.findall(r",(\w+)", told.get("faces", ""))
    quarters = re.fullmatch(r"rotate\(([123])\)", told.get("rotate", ""))
    return Description(
        caption=clean(told.get("caption")),
        keywords=clean_all(told.get("keywords", "").split(",")),
        names=clean_all(contacts.get(face.lower(), "").partition(";")[0] for face in faces),
        gps=_position(*told.get("geotag", "").partition(",")[::2]),
        rating=_starred(told.get("star") == "yes", own),
        turn=90 * int(quarters[1]) if quarters else None,
    )


@lru_cache(maxsize=2)  # Every picture in the folder asks for it.
def _sections(content: bytes) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False, delimiters="=")
    with suppress(configparser.Error):  # It keeps the lines that it could read.
        parser.read_string(values.legacy_text(content) or "")
    return {fold(name): dict(parser[name]) for name in parser.sections()}


def _position(latitude: object, longitude: object) -> tuple[float, float] | None:
    return values.place(values.number(latitude), values.number(longitude))


def _starred(starred: bool, own: Description) -> int | None:
    """Stars that the file has are more exact than a single one."""
    return _FAVOURITE if starred and not own.rating else None
