"""Dates as people type them, in a catalogue or a query, to the form of `Description.taken`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from db.description import taken_span

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
DECADES = ("twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties")
CENTURIES = {"19th": 1800, "nineteenth": 1800, "20th": 1900, "twentieth": 1900, "21st": 2000}
PARTS = {"early": (0, 4), "mid": (3, 7), "late": (6, 10)}
"""In tenths of a decade or a century."""
WEEKDAY = "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)"

_FILLER = re.compile(rf"\b(?:the|of|{WEEKDAY})\b[.,]?|['’]")
_ERA = re.compile(
    rf"(?:(?P<part>{'|'.join(PARTS)})[ -])?(?:(?P<century>{'|'.join(CENTURIES)})[ -]century"
    rf"|(?P<decade>\d{{3}}|[2-9])0s|(?P<spelt>{'|'.join(DECADES)})|(?P<open>\d{{3}})[-x])"
)
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<=-\d\d)(?=\d\d:)|,? (?:at )?(?=\d\d?(?:[:h]\d\d|(?:\.\d\d)? ?[ap]\.?m)))"
    r"(?P<clock>\d\d?(?:[:.h]\d\d){0,2})(?:[.,]\d+)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?:z|utc|[a-z]{2,3}t))?(?: ?[-+]\d\d:?(?:\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.: ](\d\d?)(?:[-/.: ](\d\d?))?)?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(?:(\d\d?)[-/. ] ?)?(\d\d?)[-/. ] ?(\d{4})")
_BETWEEN = re.compile(r"\.\.|[-–—/,&]| (?:to|until|and) ")

_UNDATED = re.compile(r"n\.? ?d\.?|s\.? ?d\.?|n/?a|no date|undated|unknown|none|null|[-?]*|[-0:/. ]+")
_HEDGES = re.compile(
    r"[\[\]()?~]|\b(?:circa|ca?|about|approx|around|probably|between|from|early|mid|late|spring|summer|"
    r"autumn|fall|winter)(?![a-z])[-.]?"
)
_ADVICE = "Write it as 1932-07-14, 1932-07, 1932, 1930s or 1930-1935."

_Fields = tuple[int, int, int]
"""Year, month and day, with 0 for what is not written."""


def readings(typed: str) -> list[str]:
    """All that a date or a range may mean, day first before month first. Nothing, if it is no date.

    >>> readings("14-16 July 1932"), readings("late 1960s"), readings("04/07/2019")
    (['1932-07-14..1932-07-16'], ['1966..1969'], ['2019-07-04', '2019-04-07'])
    """
    text = " ".join(_FILLER.sub("", typed.casefold()).split())
    return list(dict.fromkeys(_dates(text) or _ranges(text)))


def joined(first: str, last: str) -> str:
    """From the start of one date or range to the end of another."""
    return "..".join(dict.fromkeys((first.partition("..")[0], last.rpartition("..")[2])))


def month_number(word: str) -> int | None:
    """From a month's name, or its first three or more letters."""
    return next((n for n, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word)), None)


def day_comes_first(column: Iterable[str]) -> bool | None:
    """What a column's other dates prove about 01/02/1932; None if nothing, or both."""
    pairs = [(int(m[1]), int(m[2])) for text in column for m in _YEAR_LAST.finditer(text) if m[1]]
    orders = {one > 12 for one, other in pairs if (one > 12) != (other > 12)}
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=2**16)  # Most rows repeat another's date.
def read_date(typed: str, day_first: bool | None = None) -> str | None:
    """A catalogue's date. Raises ValueError with the rest of a sentence that begins with the date."""
    text = " ".join(_HEDGES.sub(" ", typed.casefold()).split())
    if _UNDATED.fullmatch(text):
        return None
    if not re.search(r"(?<!\d)[12]\d\d(?:\d(?!\d)|[-x]$|\d{5}$)|century", text):
        raise ValueError(f"has no year of four digits. {_ADVICE}")
    if not (found := readings(text)):
        raise ValueError(f"is not a date. {_ADVICE}")
    if len(found) > 1 and day_first is None:
        raise ValueError(f"could be {found[0]} or {found[-1]}. Write it in that form.")
    taken = found[0 if day_first else -1]
    start, end = taken_span(taken)
    if start > end:
        raise ValueError(f"ends before it begins. {_ADVICE}")
    return start if "T" in taken and ".." not in taken else taken


def _dates(text: str) -> list[str]:
    """Of a date that needs no other to complete it."""
    if era := _ERA.fullmatch(text):
        return [_era(era)]
    if not (time := _TIME.search(text)):
        return _written(_fields(text))
    hour, *rest = map(int, re.split("[:.h]", time["clock"]))
    hour = hour % 12 + 12 * (time["half"] == "p") if time["half"] else hour
    return _written((*day, hour, *rest) for day in _fields(text[: time.start()]) if all(day))


def _era(found: re.Match[str]) -> str:
    if found["century"]:
        start, years = CENTURIES[found["century"]], 100
    else:
        decade = found["decade"] or found["open"] or str(2 + DECADES.index(found["spelt"]))
        start = 10 * int(decade if len(decade) == 3 else f"19{decade}")
        years = 100 if start == 1800 or (start == 1900 and found["part"]) else 10
    first, end = PARTS.get(found["part"], (0, 10))
    return f"{start + first * years // 10:04}..{start + end * years // 10 - 1:04}"


def _fields(text: str) -> list[_Fields]:
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(each or 0) for each in found.groups()[0 if found[1] else 3 :][:3])
        return [(year, month, day)]
    if found := _YEAR_LAST.fullmatch(text):
        one, other, year = (int(each or 0) for each in found.groups())
        return [(year, other, one), (year, one, other)] if one else [(year, other, 0)]
    fields = [0, 0, 0]
    for number, word in re.findall(r"(\d+)(?:st|nd|rd|th)?|([^\d\s,./-]+)", text):
        place = 1 if word else 0 if len(number) == 4 else 2
        value = month_number(word) if word else len(number) in (1, 2, 4) and int(number)
        if fields[place] or not value:
            return []
        fields[place] = value
    return [(fields[0], fields[1], fields[2])] if any(fields) else []


def _written(dates: Iterable[tuple[int, ...]]) -> list[str]:
    """Those that exist, each as exact as it is known."""
    found = []
    for year, month, day, *time in dates:
        if month or not day:
            with suppress(ValueError):
                hour, minute, second = [*time, 0, 0, 0][:3]
                whole = datetime(year, month or 1, day or 1, hour, minute, second).isoformat()
                found.append(whole[: 4 + 3 * (bool(month) + bool(day) + len(time))])
    return found


def _ranges(text: str) -> Iterator[str]:
    """Each end takes what it lacks from the other, as in "July 14-16, 1932" and "1914-18"."""
    for mark in _BETWEEN.finditer(text):
        first, last = text[: mark.start()].strip(), text[mark.end() :].strip()
        if re.fullmatch(r"\d{4}", first) and re.fullmatch(r"\d\d", last) and last > first[2:]:
            last = first[:2] + last
        firsts, lasts = _dates(first), _dates(last)
        if not firsts and (ends := _completed(first, last)):
            firsts, lasts = _written(ends[:1]), _written(ends[1:])
        if firsts and lasts:
            yield from (joined(firsts[order], lasts[order]) for order in (0, -1))
            return


def _completed(first: str, last: str) -> list[_Fields]:
    for year, month, day in _fields(first)[:1]:
        for last_year, last_month, last_day in _fields(last)[:1]:
            month, last_month = month or last_month, last_month or month
            # "31-02-1932" is a mistake, and no range of days.
            is_backwards = month == last_month and day > last_day
            if not (year or is_backwards) and (day or month != last_month):
                return [(last_year - (month > last_month), month, day), (last_year, last_month, last_day)]
    return []
