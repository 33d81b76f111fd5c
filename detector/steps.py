"""The steps of an analysis and their versions, which decide what a scan must redo.

A version reads `method/number`. Raise the number when a change alters the step's findings.
"""

from collections.abc import Mapping
from typing import Literal, get_args

Engine = Literal["neural", "classic"]
Device = Literal["auto", "cpu", "cuda"]
DEVICES: tuple[Device, ...] = get_args(Device)

EMBEDDING_VERSION = "siglip2/1"
_COLOUR_VERSION = "colour/1"

VERSIONS: Mapping[Engine, Mapping[str, str]] = {
    "neural": {"colour": _COLOUR_VERSION, "people": "neural/2", "embedding": EMBEDDING_VERSION},
    "classic": {"colour": _COLOUR_VERSION, "people": "classic/1"},
}

# A thorough analysis is made of the same networks and rules, so the two share a number.
_THOROUGH = {**VERSIONS["neural"], "people": VERSIONS["neural"]["people"].replace("neural", "thorough")}

CURRENT_VERSIONS: Mapping[str, Mapping[str, str]] = dict([*VERSIONS.items(), ("thorough", _THOROUGH)])
"""Of every kind of analysis. Findings that carry any other version are stale."""

_STRENGTH = {"classic": 0, "neural": 1, "thorough": 2}


def step_versions(engine: Engine, thorough: bool = False) -> Mapping[str, str]:
    """Only the neural engine has a thorough analysis."""
    return _THOROUGH if thorough and engine == "neural" else VERSIONS[engine]


def stale_steps(engine: Engine, stored: Mapping[str, str | None], thorough: bool = False) -> frozenset[str]:
    """The steps that `engine` must run on a picture whose findings carry the `stored` versions."""
    versions = step_versions(engine, thorough)
    return frozenset(step for step, new in versions.items() if _replaces(new, stored.get(step)))


def _replaces(new: str, old: str | None) -> bool:
    """A weaker analysis never replaces a stronger one."""
    return old is None or (new != old and _strength(new) >= _strength(old))


def _strength(version: str) -> int:
    return _STRENGTH.get(version.partition("/")[0], 0)
