"""What a scan hands to the index. Workers make these, so this module leaves SQLAlchemy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from db.description import Description

State = Literal["present", "offline", "missing"]

RETRY = ""
"""A stamp that no file has, so that the next scan reads the file again."""


@dataclass(frozen=True)
class Reading:
    """What a file holds, known without looking at the picture."""

    path: str
    stamp: str
    hash: bytes
    format: str
    width: int
    height: int
    description: Description = field(default_factory=Description)


@dataclass(frozen=True)
class Failure:
    """A file that could not be read. With the stamp `RETRY` the cause may pass, so it keeps its picture."""

    path: str
    stamp: str
    cause: str
    state: State = "present"


@dataclass(frozen=True)
class Analysis:
    """The outcome of the steps named in `versions`. What is None stays as it is stored."""

    picture_id: int
    versions: Mapping[str, str]
    record: str | None = None
    """The whole record as JSON, with what earlier steps found."""
    fingerprint: int | None = None
    embedding: bytes | None = None
    appearances: bytes | None = None
