"""How an export ends."""

from dataclasses import dataclass, field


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
