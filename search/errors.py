"""What can go wrong in a search. Each message is written for the user."""

import unicodedata
from dataclasses import dataclass

from db.errors import IndexUnavailable as IndexUnavailable
from db.errors import InvalidUserData as InvalidUserData

_SHOWN = 60  # Characters either side of the fault.


@dataclass(eq=False)
class QueryError(ValueError):
    """A query cannot be read. `position` and `length` mark the fault; `suggestion` is a whole query."""

    message: str
    query: str
    position: int = 0
    length: int = 1
    suggestion: str | None = None

    def __str__(self) -> str:
        start = max(0, self.position - _SHOWN)
        line = "".join(c if c.isprintable() else " " for c in self.query[start : self.position + _SHOWN])
        before, rest = line[: self.position - start], line[self.position - start :]
        carets = " " * _cells(before) + "^" * max(1, _cells(rest[: self.length]))
        advice = [f"Did you mean: {self.suggestion}"] if self.suggestion else []
        return "\n".join([self.message, f"  {line}", f"  {carets}", *advice])


class PictureNotFound(LookupError):
    """No picture that a search could show has this id."""


def _cells(text: str) -> int:
    """How wide a terminal shows the text."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
