"""Reading a field's value: quotes, comparisons, ranges, dates and places."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from db.dates import MONTHS, readings
from db.description import taken_span
from db.tokens import fold, printable
from search.arrays import Mask

SYNONYMS = {
    "center": "centre", "gray": "grey", "color": "colour", "unanalyzed": "unanalysed", "yes": "any",
    "no": "none", "monochrome": "mono", "bw": "mono", "vertical": "portrait", "horizontal": "landscape",
    "blurry": "blurred", "duplicates": "duplicate", "jpg": "jpeg", "tif": "tiff", "heif": "heic",
    "j2k": "jp2",
    **{typed: name for n, name in enumerate(MONTHS, 1) for typed in (str(n), f"0{n}", name[:3])},
}  # fmt: skip

_ENDLESS = 1 << 62  # With an infinity, numpy would turn each whole number into a float.
DECIMAL = r"[-+]?(?:\d{1,9}(?:\.\d*)?|\.\d+)"


@dataclass(frozen=True)
class Span:
    """Whole numbers from `low` to `high`, both included."""

    low: int = -_ENDLESS
    high: int = _ENDLESS

    def holds(self, values: NDArray[Any]) -> Mask:
        low, high = self.low, self.high
        return np.asarray(values == low if low == high else (values >= low) & (values <= high))


class Misread(Exception):
    """A value that its field cannot take. `fix` is a term to put in its place."""

    def __init__(self, message: str, fix: str | None = None) -> None:
        super().__init__(message)
        self.fix = fix


def quote(text: str) -> str:
    """Any text as one value of a field."""
    if re.fullmatch(r"[\w/~#][\w/~#.@&+%'-]*", text) and text.lower() not in ("and", "or", "not"):
        return text
    return quote_always(text)


def quote_always(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def unquote(quoted: str) -> str:
    return re.sub(r'\\(["\\“”])', r"\1", quoted[1:-1])


def closest(typed: str, known: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(typed[:50], known, n=1, cutoff=0.65)), None)


@dataclass(frozen=True)
class Value:
    field: str
    raw: str
    """Without its operator, quotes and star. A path may hold bytes that are no text."""
    operator: str = ""
    prefix: bool = False
    place: tuple[int, int] = (0, 1)
    choices: Collection[str] = ()
    """As its field declares them."""

    @property
    def text(self) -> str:
        return printable(self.raw)

    @property
    def compact(self) -> str:
        """For numbers, dates and choices, where case and spaces mean nothing."""
        return fold(self.raw).replace("−", "-").replace("–", "-").replace(" ", "")

    def term(self, written: str | None = None) -> str:
        """In field syntax, with the value as `written` or else as typed."""
        return f"{self.field}:{self.operator}{written or quote(self.raw)}{'*' * self.prefix}"

    def plain(self, *, operators: Collection[str] = (), prefix: bool = False) -> None:
        """Refuses what the field has no use for."""
        if self.operator and self.operator not in operators:
            raise Misread(f"{self.field}: takes no “{self.operator}”.", f"{self.field}:{quote(self.text)}")
        if self.prefix and not prefix:
            raise Misread(f"{self.field}: takes no “*”.", f"{self.field}:{self.operator}{quote(self.text)}")

    def choice(self) -> str:
        self.plain(operators=("=",))
        meant = re.sub("[-_]", "", SYNONYMS.get(self.compact, self.compact))
        for each in self.choices:
            if each.replace("-", "") == meant:
                return each
        near = closest(self.compact, self.choices)
        raise Misread(f"{self.field}: is one of {', '.join(self.choices)}.", near and f"{self.field}:{near}")

    def span(self, read: Callable[[str], Span | None], expected: str) -> Span:
        """A comparison or a range. `read` gives all that one end stands for, such as a whole year."""
        self.plain(operators=("=", "<", "<=", ">", ">="))
        first, dots, last = self.compact.replace("…", "..").partition("..")
        ends = [read(end) if end else Span() for end in (first, last if dots else first)]
        if ends[0] is None or ends[1] is None or not (first or last) or (dots and self.operator):
            mended = re.sub(r"(?<=[\d%])(?:-|to)(?=\d)", "..", self.compact)
            fix = f"{self.field}:>={first[:-1]}" if first.endswith("+") and read(first[:-1]) else None
            if mended.count("..") == 1 and all(map(read, mended.split(".."))):
                fix = f"{self.field}:{mended}"
            raise Misread(f"{self.field}: takes {expected}.", fix)
        low, high = ends[0].low, ends[1].high
        if low > high:
            raise Misread("This range runs backwards.", f"{self.field}:{last}..{first}")
        compared = {
            "<": Span(high=low - 1),
            "<=": Span(high=high),
            ">": Span(low=high + 1),
            ">=": Span(low=low),
        }
        return compared.get(self.operator, Span(low, high))


def whole_number(text: str) -> Span | None:
    digits = re.fullmatch(r"(-?\d{1,15})(?:px)?", text)
    return digits and Span(int(digits[1]), int(digits[1]))


def hundredths_of_percent(text: str) -> Span | None:
    """`30%`, `30` and `0.3` are the same share."""
    if not re.fullmatch(f"{DECIMAL}%?", text):
        return None
    number = float(text.rstrip("%"))
    steps = round(number * (10_000 if 0 < number < 1 and not text.endswith("%") else 100))
    return Span(steps, steps) if 0 <= steps <= 10_000 else None


def date(text: str) -> Span | None:
    """A decade, year, month, day, or time of day, from its first second to its last. The year comes first."""
    found = readings(text) if re.match(r"\d{4}", text) else []
    if not found or (".." in found[0] and not re.fullmatch(r"\d{4}s", text)):
        return None
    return Span(*(int(re.sub(r"\D", "", end)) for end in taken_span(found[0])))


def named(typed: str, names: Iterable[str]) -> list[str]:
    """Those of the user's names that are meant. Two may differ only in an accent."""
    wanted = unicodedata.normalize("NFC", " ".join(typed.split())).casefold()
    alike = [name for name in names if fold(name) == fold(wanted)]
    return [name for name in alike if name.casefold() == wanted] or alike
