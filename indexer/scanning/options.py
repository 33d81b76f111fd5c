"""The options of a scan, which the index remembers for each folder that it is given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

from db import roots
from db.folders import Place, is_under
from db.store import Store
from detector.steps import OPTIONAL, Engine, Plan, Strength
from indexer.scanning.crawl import reaches

_SWITCHES = ("quick", "thorough", *OPTIONAL)

Told = dict[str, Any]
"""Options by name: `engine`, `thorough`, `quick`, the optional steps, `exclude` and `catalogues`."""


@dataclass(frozen=True)
class Target:
    """A folder to scan, and how its pictures are analysed."""

    place: Place
    plan: Plan
    inside: tuple["Target", ...] = ()
    """The folders in it for which more was asked, the innermost first, so that none is analysed twice."""


def enter(store: Store, folders: Sequence[str], told: Told, *, reset: bool) -> list[Place]:
    """What to walk for these absolute, resolved folders, or with none for all the index's roots."""
    if not folders:
        with store.read() as connection:
            folders = [each.root for each in roots.all_roots(connection)]
    places: list[Place] = []
    for folder in sorted(set(folders)):  # A folder comes before those inside it.
        place = roots.enter(store, folder)
        remember(store, place, told, reset=reset)
        if not any(reaches(each, place) for each in places):
            places.append(place)
    return places


def analysis_options(engine: Engine | None, thorough: bool | None, **optional: bool | None) -> Told:
    """Those that were given. Only the neural engine can be thorough, so each may settle the other."""
    told = {
        "engine": "neural" if thorough else engine,
        "thorough": False if engine == "classic" else thorough,
    }
    return {name: value for name, value in (told | optional).items() if value is not None}


def remember(store: Store, place: Place, given: Told, *, reset: bool = False) -> None:
    """Keep the options given for a folder. Patterns and catalogues add to the earlier ones."""
    with store.write() as connection:
        options = roots.read_options(connection, place.root_id)
        earlier = {} if reset else options.get(place.path, {})
        options[place.path] = earlier | given
        if "exclude" in given:
            patterns = [*earlier.get("exclude", []), *(_tidy(each, place) for each in given["exclude"])]
            options[place.path]["exclude"] = list(dict.fromkeys(patterns))
        if "catalogues" in given:
            options[place.path]["catalogues"] = earlier.get("catalogues", {}) | given["catalogues"]
        roots.write_options(connection, place.root_id, options)


def recall(store: Store, place: Place, once: Told) -> Target:
    """Each option is the one for this scan alone, or else the last given for the nearest folder around."""
    with store.read() as connection:
        options = roots.read_options(connection, place.root_id)

    def plan(path: str) -> Plan:
        around = (options[each] for each in sorted(options) if is_under(path, {each}))
        told = once if once.get("quick") else reduce(or_, [*around, once])
        return Plan.of(told.get("engine", "neural"), **{name: told.get(name, False) for name in _SWITCHES})

    own, inside = plan(place.path), []
    for path in sorted(options, reverse=True):
        if is_under(path, {place.path}):
            strength = Strength.THOROUGH if plan(path).strength is Strength.THOROUGH else own.strength
            if (more := Plan(strength, own.optional | plan(path).optional)) != own:
                inside.append(Target(replace(place, path=path), more))
    return Target(place, own, tuple(inside))


def _tidy(pattern: str, place: Place) -> str:
    """A path to something in the folder, as a shell completes it, means that very thing."""
    pattern = os.path.normpath(os.path.expanduser(pattern))
    if os.sep in pattern and os.path.lexists(pattern):
        folder, name = os.path.split(pattern)
        path = os.path.join(roots.true_path(folder), name)
        if roots.relative(path, place.absolute()):
            return path
    return pattern
