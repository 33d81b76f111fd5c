"""Dates as cataloguers type them, to `Description.taken`. What could mean two dates is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from db.description import taken_span
from indexer.metadata.values import timestamp

_UNDATED = re.compile(r"n\.? ?d\.?|s\.? ?d\.?|n/?a|no date|undated|unknown|none|null|[-?]*|[-0:/. ]+")
_HEDGES = re.compile(
    r"[\[\]()?~]|^'|\b(?:circa|ca?|about|approx|around|probably|between|from|the|early|mid|late|spring|summer|"
    r"autumn|fall|winter)(?![a-z])[-.]?"
)
_DECADE = re.compile(r"(\d{3})(?:0['’]?s|[-x])")
_YEARS = re.compile(r"(\d{4}) ?[-/] ?(\d{4}|1[3-9]|[2-9]\d)")
_BETWEEN = re.compile(r" ?\.\. ?| ?[–—] ?| (?:-|to|and) |(?<=0s)-|(?<=-\d\d)/(?=\d{4})")
_YEAR_FIRST = re.compile(r"\d{4}(?:[-/.:]\d\d?){0,2}|\d{8}")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})\b")
_EXIF_DAY = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
_ADVICE = "Write it as 1932-07-14, 1932-07, 1932, 1930s or 1930-1935."


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's other dates prove about 01/02/1932; None if nothing, or both."""
    pairs = [(int(m[1]), int(m[3])) for text in column for m in _YEAR_LAST.finditer(text)]
    orders = {one > 12 for one, other in pairs if (one > 12) != (other > 12)}
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=2**16)  # Most rows repeat another's date.
def read_date(typed: str, day_first: bool | None = None) -> str | None:
    """Raises ValueError with the rest of a sentence that begins with the date."""
    text = " ".join(_HEDGES.sub(" ", typed.casefold()).split())
    if _UNDATED.fullmatch(text):
        return None
    years = _YEARS.fullmatch(text)
    parts = [years[1], years[2]] if years else _BETWEEN.split(text, maxsplit=1)
    if re.fullmatch(r"\d{4}", parts[0]) and re.fullmatch(r"\d\d", parts[-1]):
        parts[-1] = parts[0][:2] + parts[-1]
    ends = [end for part in parts for end in _ends(part, day_first)]
    if ends[0] == ends[-1]:
        return ends[0]
    taken = f"{ends[0]}..{ends[-1]}"
    start, end = taken_span(taken)
    if start > end:
        raise ValueError(f"ends before it begins. {_ADVICE}")
    return taken


def _ends(text: str, day_first: bool | None) -> list[str]:
    if decade := _DECADE.fullmatch(text):
        return [f"{decade[1]}0", f"{decade[1]}9"]
    if not re.search(r"(?<!\d)[12]\d{3}(?!\d)|^[12]\d{7}$", text):
        raise ValueError(f"has no year of four digits. {_ADVICE}")
    if _YEAR_FIRST.fullmatch(text):
        # Zeros stand for an unknown month or day; any other loss is a mistake in the date.
        known = re.sub(r"([-/.:]00)+$", "", text)
        date = timestamp(known)
        if date and date.count("-") == (
            2 if len(known) == 8 and known.isdigit() else len(re.findall(r"\D", known))
        ):
            return [date]
    else:
        day_first = _order(text, day_first)
        with suppress(ValueError, OverflowError):
            return [_spelt_date(_EXIF_DAY.sub(r"\1-\2-\3", text), day_first)]
    raise ValueError(f"is not a date. {_ADVICE}")


def _order(text: str, day_first: bool | None) -> bool:
    numbers = _YEAR_LAST.search(text)
    if numbers is None:
        return False
    one, other = int(numbers[1]), int(numbers[3])
    if one > 12 or other > 12 or one == other:
        return one > 12
    if day_first is None:
        year = numbers[4]
        raise ValueError(
            f"could be {year}-{other:02}-{one:02} or {year}-{one:02}-{other:02}. Write it in that form."
        )
    return day_first


def _spelt_date(text: str, day_first: bool) -> str:
    from dateutil import parser

    # The parts that come out the same under two different defaults are the ones that were written.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, ignoretz=True)
        for default in (datetime(4, 1, 1, 0), datetime(8, 3, 2, 1))
    )
    if one.year != other.year or (one.month != other.month and one.day == other.day):
        raise ValueError(text)
    length = (
        4 if one.month != other.month else 7 if one.day != other.day else 10 if one.hour != other.hour else 19
    )
    return one.isoformat()[:length]
