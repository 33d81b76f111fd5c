"""The options of a scan, which the index remembers for each folder that it is given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from db import roots
from db.folders import Place
from db.store import Store
from detector.steps import Engine
from indexer.scanning.crawl import reaches


@dataclass(frozen=True)
class Target:
    """A folder to scan, with the options that hold there."""

    place: Place
    engine: Engine
    thorough: bool = False
    thorough_inside: tuple[str, ...] = ()
    """The paths of the folders in it that were themselves given a thorough scan."""

    def parts(self) -> list["Target"]:
        """What to analyse, the strongest analysis first, so that no picture is analysed twice."""
        inside = (replace(self.place, path=path) for path in self.thorough_inside)
        return [*(Target(place, "neural", thorough=True) for place in inside), self]


def enter(store: Store, folders: Sequence[str], given: dict[str, Any], *, reset: bool) -> list[Target]:
    """What to scan for these absolute, resolved folders, or with none for all the index's roots."""
    if not folders:
        with store.read() as connection:
            folders = [each.root for each in roots.all_roots(connection)]
    places: list[Place] = []
    for folder in sorted(set(folders)):  # A folder comes before those inside it.
        place = roots.enter(store, folder)
        remember(store, place, given, reset=reset)
        if not any(reaches(each, place) for each in places):
            places.append(place)
    return [_recall(store, place) for place in places]


def analysis_options(engine: Engine | None, thorough: bool | None) -> dict[str, Any]:
    """What to remember of the two. Only the neural engine can be thorough, so each may settle the other."""
    told = {
        "engine": "neural" if thorough else engine,
        "thorough": False if engine == "classic" else thorough,
    }
    return {name: value for name, value in told.items() if value is not None}


def remember(store: Store, place: Place, given: dict[str, Any], *, reset: bool = False) -> None:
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


def _recall(store: Store, place: Place) -> Target:
    """The analysis is the one last given for this folder or the nearest around it."""
    with store.read() as connection:
        options = roots.read_options(connection, place.root_id)
    engine: Engine = "neural"
    thorough, inside = False, []
    for path in sorted(options):
        if roots.relative(place.absolute(), place.absolute(path)) is not None:
            engine = options[path].get("engine", engine)
            thorough = options[path].get("thorough", thorough)
        elif options[path].get("thorough") and roots.relative(place.absolute(path), place.absolute()):
            inside.append(path)
    return Target(place, engine, thorough, () if thorough else tuple(inside))


def _tidy(pattern: str, place: Place) -> str:
    """A path to something in the folder, as a shell completes it, means that very thing."""
    pattern = os.path.normpath(os.path.expanduser(pattern))
    if os.sep in pattern and os.path.lexists(pattern):
        folder, name = os.path.split(pattern)
        path = os.path.join(roots.true_path(folder), name)
        if roots.relative(path, place.absolute()):
            return path
    return pattern
