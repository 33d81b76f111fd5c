"""Reading a request. Whatever is wrong with it ends in a 4xx status that names the argument."""

from collections.abc import Collection, Mapping
from typing import Any

from flask import abort, request

from search import Results
from search.ordering import SORTS
from web.state import Snapshot, state


def whole_number(name: str, default: int, most: int) -> int:
    value = request.args.get(name, type=int) if name in request.args else default
    if value is None or not 0 <= value <= most:
        abort(400, f"“{name}” is a whole number from 0 to {most:,}.")
    return value


def choice(name: str, choices: Collection[str], default: str = "") -> str:
    value = request.args.get(name) or default
    if value not in choices:
        abort(400, f"“{name}” is one of: {', '.join(choices)}.")
    return value


def flag(name: str) -> bool:
    return choice(name, ("0", "1", "false", "true"), "0") in ("1", "true")


def body() -> Mapping[str, Any]:
    given = request.get_json()
    if not isinstance(given, dict):
        abort(400, "The body is a JSON object.")
    return given


def text(name: str) -> str:
    value = body().get(name)
    if not isinstance(value, str):
        abort(400, f"“{name}” is a string.")
    return value


def picture_ids(name: str) -> list[int]:
    value = body().get(name, [])
    if not isinstance(value, list) or any(type(each) is not int for each in value):
        abort(400, f"“{name}” is a list of picture ids.")
    return value


def requested_snapshot() -> Snapshot:
    """The results that the address names: a snapshot if it is still kept, or else a new run of `q`."""
    if name := request.args.get("snapshot"):
        if kept := state().recall(name):
            return kept
        if "q" not in request.args:
            return _kept(name)
    index = state().index
    query = request.args.get("q", "")
    if flag("unsure"):
        query = index.unsure_query(query)
    return state().keep(index.search(query, sort=choice("sort", SORTS, "best"), loose=flag("loose")))


def chosen_pictures() -> Results:
    """The pictures that the body names: `ids`, or a `snapshot`, less any in `except`."""
    if ("ids" in body()) == ("snapshot" in body()):
        abort(400, "Name the pictures with either “ids” or “snapshot”.")
    index = state().index
    chosen = index.pictures(picture_ids("ids")) if "ids" in body() else _kept(text("snapshot")).results
    if left_out := set(picture_ids("except")):
        return index.pictures(each for each in chosen.ids.tolist() if each not in left_out)
    return chosen


def _kept(name: str) -> Snapshot:
    return state().recall(name) or abort(410, "Those results are no longer kept. Search again.")
