"""The steps of an analysis and their versions, which decide what a scan must redo.

A version reads `method/number`. Raise the number when a change alters the step's findings.
"""

from collections.abc import Mapping
from typing import Literal

Engine = Literal["neural", "classic"]

EMBEDDING_VERSION = "siglip2/1"
_COLOUR_VERSION = "colour/1"

VERSIONS: Mapping[Engine, Mapping[str, str]] = {
    "neural": {"colour": _COLOUR_VERSION, "people": "neural/1", "embedding": EMBEDDING_VERSION},
    "classic": {"colour": _COLOUR_VERSION, "people": "classic/1"},
}

_STRENGTH = {"classic": 0, "neural": 1}


def stale_steps(engine: Engine, stored: Mapping[str, str | None]) -> frozenset[str]:
    """The steps that `engine` must run on a picture whose findings carry the `stored` versions."""
    return frozenset(step for step, new in VERSIONS[engine].items() if _replaces(new, stored.get(step)))


def _replaces(new: str, old: str | None) -> bool:
    """A weaker analysis never replaces a stronger one."""
    return old is None or (new != old and _strength(new) >= _strength(old))


def _strength(version: str) -> int:
    return _STRENGTH.get(version.partition("/")[0], 0)
