"""The English for when a picture was taken."""

import datetime
import re
from collections.abc import Iterable

from search.query.english.counts import NUMBERS
from search.query.english.words import PHOTOS, Meaning, Rule
from search.query.values import MONTHS, date, month_number

Period = tuple[str, str]
"""Its first and last date, as `taken:` has them."""

_MONTH = f"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_YEAR = r"(?:18[3-9]\d|19\d\d|20\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DECADES = {word[:-1] + "ies": f"{n}s" for word, n in NUMBERS.items() if n >= 20}
_CENTURIES = {"19th": 1800, "nineteenth": 1800, "20th": 1900, "twentieth": 1900, "21st": 2000}
_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (6, 10)}
"""In tenths of a decade or a century."""
_PART = f"(?:(?:{'|'.join(_PARTS)})[ -])?"
_CIRCA = 5

_ERA = (
    rf"(?:the )?{_PART}(?:(?:18|19|20)\d0s|[5-9]0s)|the {_PART}(?:[2-4]0s|{'|'.join(_DECADES)})"
    # A "19th century church" may have been photographed last week.
    rf"|(?:the )?{_PART}(?:{'|'.join(_CENTURIES)})[ -]century(?! (?!{PHOTOS} |portraits? )[a-z])"
)
# Not "USA Today front page", nor "the last year of the war".
_RECENT = (
    "(?<!the )(?:today|yesterday|(?:this|last) (?:year|month|week))"
    "(?= (?:$|(?:,|to|until|or|in|at|on|with) ))"
)
# Before a day of a month it says nothing more, but "Easter Sunday 1916" needs it.
_WEEKDAY = (
    "(?:(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat)(?: ,)? "
    r"(?=(?:[a-z]+ )?\d\d?\D))?"
)
_DATE = (
    rf"(?:{_ERA}|{_YEAR}[-/:.]\d\d?(?:[-/:.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|(?:(?:the )?{_DAY} (?:of )?{_MONTH} |{_MONTH} (?:{_DAY} )?(?:, |of )?)?"
    rf"(?<!\d x )(?<!iso ){_YEAR}(?! (?:x \d+|px|pixels|k?m|ft|feet) )|{_RECENT})"
)
_TAKEN = "(?:(?:taken|shot|made|dated) )?"
_BOUNDS = {
    "before": "<", "pre": "<", "prior to": "<", "older than": "<", "earlier than": "<",
    "until": "<=", "up to": "<=", "earlier": "<=",
    "after": ">", "post": ">", "newer than": ">", "later than": ">",
    "since": ">=", "later": ">=", "onward": ">=", "onwards": ">=",
}  # fmt: skip
_BEFORE = "|".join(word for word in _BOUNDS if word not in ("earlier", "later", "onward", "onwards"))
_TO = r" ?- ?|\.\.| to | until "

CUE = re.compile(rf"\d{{4}}|0s|ies|century|day|year|month|week|\b{_MONTH}\b")
"""Every match of a rule holds this. Most queries do not, and need not wait for the rules to compile."""


def _readings(text: str) -> list[Period]:
    """None for a date that does not exist, and two for one such as 04/07/2019."""
    if re.fullmatch(_ERA, text):
        return [_era(text)]
    if not re.search(r"\d", text):
        return [_recent(text)]
    parts = [part for part in re.split("[-/:., ]+", text) if part not in ("the", "of")]
    [year] = (part for part in parts if re.fullmatch(r"\d{4}", part))
    month = [f"{month:02}" for part in parts if (month := month_number(part))]
    numbers = [part.rstrip("stndrh").zfill(2) for part in parts if part != year and part[0].isdigit()]
    if parts[0] == year and len(numbers) == 1 and int(numbers[0]) > max(12, int(year[2:])):
        return [(year, year[:2] + numbers[0])]  # 1914-18
    orders = [month + numbers] if month or parts[0] == year else [numbers[::-1], numbers]
    written = dict.fromkeys("-".join([year, *order]) for order in orders)
    return [(each, each) for each in written if date(each)]


def _era(text: str) -> Period:
    *before, name = re.split("[ -]", text)
    part = next((_PARTS[word] for word in before if word in _PARTS), None)
    if name == "century":
        start, years = _CENTURIES[before[-1]], 100
    else:
        decade = _DECADES.get(name, name).removesuffix("s")
        start = int(decade if len(decade) == 4 else f"19{decade}")
        years = 100 if start == 1800 or (start == 1900 and part) else 10
    if years == 10 and not part:
        return f"{start}s", f"{start}s"
    first, end = part or (0, 10)
    return str(start + first * years // 10), str(start + end * years // 10 - 1)


def _recent(text: str) -> Period:
    today, day = datetime.date.today(), datetime.timedelta(1)
    back = text.startswith(("last", "yesterday"))
    if text.endswith("week"):
        monday = today - (today.weekday() + 7 * back) * day
        return str(monday), str(monday + 6 * day)
    if text.endswith("year"):
        when = str(today.year - back)
    elif text.endswith("month"):
        when = f"{today.replace(day=1) - back * day:%Y-%m}"
    else:
        when = str(today - back * day)
    return when, when


def _taken(periods: Iterable[Period], bound: str = "") -> Meaning:
    def written(first: str, last: str) -> str:
        if bound:
            return bound + (first if bound in ("<", ">=") else last)
        return first if first == last else f"{first}..{last}"

    values = dict.fromkeys(written(*period) for period in periods)
    return ("taken", "|".join(values)) if values else None


def _dated(found: re.Match[str]) -> Meaning:
    before = found.string[max(0, found.start() - 12) : found.start()]
    if found["date"].endswith("0s") and re.search(rf"\b(?:their|his|her) {_PART}$", before):
        return None  # "In their 60s" is an age.
    return _taken(_readings(found["date"]), _BOUNDS.get(found["bound"] or found["onwards"], ""))


def _period(found: re.Match[str]) -> Meaning:
    lasts = _readings(found["last"])
    firsts = _readings(found["first"]) if found["first"] else _completed(found["short"], lasts)
    if not (firsts and lasts):
        return None
    if found["link"] == " and " and not found["between"]:
        return _taken(firsts + lasts)
    periods = firsts + lasts
    spans = {end: span for period in periods for end in period if (span := date(end))}
    return _taken([(min(spans, key=lambda end: spans[end].low), max(spans, key=lambda end: spans[end].high))])


def _completed(short: str, lasts: list[Period]) -> list[Period]:
    """In "June to August 2019" and "14-16 July 2019", the first date takes what it lacks from the last."""
    parts = lasts[0][0].split("-") if lasts else []
    month = next(filter(None, map(month_number, short.split())), None)
    if len(parts) < (2 if month else 3):
        return []
    if not month:
        return _readings(f"{short} {MONTHS[int(parts[1]) - 1]} {parts[0]}")
    return _readings(f"{short} {int(parts[0]) - (month > int(parts[1]))}")


def _listed(found: re.Match[str]) -> Meaning:
    return _taken((each, each) for each in re.findall(r"\d{4}(?:(?<=0)s)?", found[0]))


def _months(found: re.Match[str]) -> Meaning:
    first, last = MONTHS.index(found["first"]), MONTHS.index(found["last"] or found["first"])
    both = found["link"] in (" and ", " or ") and not found["between"]
    months = [first, last] if both else [(first + n) % 12 for n in range((last - first) % 12 + 1)]
    return "month", "|".join(MONTHS[each] for each in months)


_NAMED = "|".join(MONTHS)
RULES: list[Rule] = [
    (
        rf"{_TAKEN}(?:(?P<bound>{_BEFORE})[ -]|in |on |from |during )?{_WEEKDAY}"
        rf"(?P<date>{_DATE})(?: (?:(?:or|and) )?(?P<onwards>earlier|later|onwards?))?",
        _dated,
    ),
    (
        rf"{_TAKEN}(?:(?P<between>between )|from |in )?"
        rf"(?:(?P<first>{_DATE})|(?P<short>(?:{_DAY} )?{_MONTH}|{_DAY}))"
        rf"(?P<link>{_TO}| and |(?<=\d{{4}})/)(?P<last>{_DATE}|now)",
        _period,
    ),
    (
        rf"{_TAKEN}(?:from )?(?:circa|ca?\.?|around) ?({_YEAR})",
        lambda found: _taken([(str(int(found[1]) - _CIRCA), str(int(found[1]) + _CIRCA))]),
    ),
    # A picture has one date, so those of a list are alternatives.
    (rf"{_TAKEN}(?:in |from )?{_YEAR}s?(?:(?: ,)? {_YEAR}s?)+(?:(?: ,)? (?:and|or) {_YEAR}s?)?", _listed),
    # Some months are names and verbs too, and count only after "in" or beside another. No filter knows a day
    # without its year, so "4th of July" is free text.
    (
        rf"{_TAKEN}(?:(?P<between>between )|in |during |from |(?<!\d )(?<!th )(?<!th of )"
        rf"(?!(?:march|april|may|june|august) (?!(?:to|until|and|-) (?:{_NAMED}) )))"
        rf"(?P<first>{_NAMED})(?:(?P<link>{_TO}| and | or )(?P<last>{_NAMED}))?(?! \d\d?(?:st|nd|rd|th) )",
        _months,
    ),
]
