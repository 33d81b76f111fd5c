"""What an export is asked for, and how it ends."""

from dataclasses import dataclass, field
from typing import Literal

Cover = Literal["heads", "bodies"]


@dataclass(frozen=True)
class Options:
    """Each format names those that it takes."""

    link: bool = False
    split: float | None = None
    """The share of the pictures that go to `val`."""
    keep_metadata: bool = False
    strip_metadata: bool = False
    cover: Cover | None = None


class ExportError(Exception):
    """The export was not made. The message is written for the user."""


class LeftOut(Exception):
    """One picture cannot be exported, and the others go on. The message gives the cause."""


@dataclass
class Outcome:
    exported: int = 0
    """The number of pictures."""
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """The path of each picture that was not exported, and the cause."""
    notes: list[str] = field(default_factory=list)
    """What else the export lacks, in sentences."""
