"""What a scan hands to the index. Workers make these, so this module leaves SQLAlchemy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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
    link: bool = False
    turn: int | None = None
    """If it is the file's `Former` picture saved anew: by how many degrees it was turned, clockwise."""


class Former(NamedTuple):
    """The picture that a file held when it was last read, and that carries the user's own data."""

    hash: bytes
    thumbnail: str
    turned: int
    """From what the file said to the thumbnail."""


@dataclass(frozen=True)
class Failure:
    """A file that could not be read. With the stamp `RETRY` the cause may pass, so it keeps its picture."""

    path: str
    stamp: str
    cause: str
    state: State = "present"


class Waiting(NamedTuple):
    """A picture to analyse, and what the first pass found of the file to read it from."""

    file: str
    root_id: int
    path: str
    picture_id: int
    picture_hash: bytes
    versions_id: int
    stamp: str
    file_hash: bytes
    record: str | None = None
    """What earlier steps found."""
    turned: int | None = None
    """By the user."""
    suggested_turn: int | None = None
    """By a sidecar."""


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
