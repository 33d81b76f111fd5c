"""A term in words, for a chip or for why a picture matched: `people:>=3` is "at least 3 people"."""

import os
import re
from collections.abc import Callable, Mapping

from search.content.external import UPLOAD
from search.query.values import unquote

Wording = Callable[[str], str]
"""It takes what follows the field's colon."""

_NUMBERS = {">=": "at least", ">": "over", "<=": "at most", "<": "under"}
DATES = {">=": "from", ">": "after", "<=": "until", "<": "before"}


def says(pattern: str = "{}", **special: str) -> Wording:
    """`special` has the whole wording of some values, with `_` for `-`."""

    def wording(written: str) -> str:
        quoted = re.fullmatch(r'=?(".*")(\*?)', written, re.DOTALL)
        plain = unquote(quoted[1]) + quoted[2] if quoted else written.removeprefix("=")
        return special.get(plain.replace("-", "_")) or pattern.format(re.sub(r"\*$", "…", plain))

    return wording


def spaced(pattern: str) -> Wording:
    """For values that have hyphens in place of spaces."""
    return lambda written: pattern.format(written.replace("-", " "))


def example(pattern: str) -> Wording:
    """For a picture's id or path or an upload, and perhaps a person's number."""

    def wording(written: str) -> str:
        name, number = re.fullmatch(r"(.*?)(?:#(\d+))?", says()(written), re.DOTALL).groups()  # type: ignore[union-attr]
        name = "the upload" if name.startswith(UPLOAD) else os.path.basename(name)
        name = f"picture {name}" if name.isdigit() else name
        return pattern.format(f"person {number} of {name}" if number else name)

    return wording


def compares(pattern: str, one: str = "", signs: Mapping[str, str] = _NUMBERS, **special: str) -> Wording:
    """For numbers and dates. `one` is the pattern where the last number is 1."""

    def wording(written: str) -> str:
        bound = re.sub(r"^\.\.", "<=", re.sub(r"^(.*)\.\.$", r">=\1", written.removeprefix("=")))
        plain = re.sub("^[<>]=?", lambda sign: f"{signs[sign[0]]} ", bound).replace("..", " to ")
        return special.get(plain) or (one if one and plain.split()[-1] == "1" else pattern).format(plain)

    return wording
