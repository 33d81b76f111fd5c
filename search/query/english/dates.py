"""The English for when a picture was taken."""

import datetime
import re
from collections.abc import Iterable

from db.dates import CENTURIES, DECADES, MONTHS, PARTS, WEEKDAY, joined, readings
from db.description import taken_span
from search.query.english.words import PHOTOS, Meaning, Rule

_MONTH = f"(?:{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_YEAR = r"(?:18[3-9]\d|19\d\d|20\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_PART = f"(?:(?:{'|'.join(PARTS)})[ -])?"
_CIRCA = 5

_ERA = (
    rf"(?:the )?{_PART}(?:(?:18|19|20)\d0s|[5-9]0s)|the {_PART}(?:[2-4]0s|{'|'.join(DECADES)})"
    # A "19th century church" may have been photographed last week.
    rf"|(?:the )?{_PART}(?:{'|'.join(CENTURIES)})[ -]century(?! (?!{PHOTOS} |portraits? )[a-z])"
)
# Not "USA Today front page", nor "the last year of the war".
_RECENT = (
    "(?<!the )(?:today|yesterday|(?:this|last) (?:year|month|week))"
    "(?= (?:$|(?:,|to|until|or|in|at|on|with) ))"
)
# Before a day of a month it says nothing more, but "Easter Sunday 1916" needs it.
_WEEKDAY = rf"(?:{WEEKDAY}(?: ,)? (?=(?:[a-z]+ )?\d\d?\D))?"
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


def _readings(text: str) -> list[str]:
    """Also of the dates that count from today."""
    if not re.fullmatch(r"today|yesterday|now|(?:this|last) \w+", text):
        return readings(text)
    today, day = datetime.date.today(), datetime.timedelta(1)
    back = text.startswith(("last", "yesterday"))
    if text.endswith("week"):
        monday = today - (today.weekday() + 7 * back) * day
        return [f"{monday}..{monday + 6 * day}"]
    if text.endswith("year"):
        return [str(today.year - back)]
    return [
        f"{today.replace(day=1) - back * day:%Y-%m}" if text.endswith("month") else str(today - back * day)
    ]


def _taken(periods: Iterable[str], bound: str = "") -> Meaning:
    def written(period: str) -> str:
        if bound:
            return bound + period.split("..")[0 if bound in ("<", ">=") else -1]
        return re.sub(r"^(\d{3})0\.\.(?:\1)9$", r"\g<1>0s", period)

    values = dict.fromkeys(map(written, periods))
    return ("taken", "|".join(values)) if values else None


def _dated(found: re.Match[str]) -> Meaning:
    before = found.string[max(0, found.start() - 12) : found.start()]
    if found["date"].endswith("0s") and re.search(rf"\b(?:their|his|her) {_PART}$", before):
        return None  # "In their 60s" is an age.
    return _taken(_readings(found["date"]), _BOUNDS.get(found["bound"] or found["onwards"], ""))


def _period(found: re.Match[str]) -> Meaning:
    first, last = found["first"] or found["short"], found["last"]
    ends = [*_readings(first), *_readings(last)] if found["first"] else readings(f"{first} to {last}")
    if not (ends and _readings(last)):
        return None
    if found["link"] == " and " and not found["between"]:
        return _taken(ends if found["first"] else ends[0].split(".."))
    return _taken([joined(min(ends), max(ends, key=lambda end: taken_span(end)[1]))])


def _listed(found: re.Match[str]) -> Meaning:
    return _taken(re.findall(r"\d{4}(?:(?<=0)s)?", found[0]))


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
        lambda found: _taken([f"{int(found[1]) - _CIRCA}..{int(found[1]) + _CIRCA}"]),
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
