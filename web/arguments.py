"""Reading a request. Whatever is wrong with it ends in a 4xx status that names the argument."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar

import msgspec
from flask import abort, current_app, request

from search import Results
from search.ordering import SORTS
from web.state import Snapshot, state

RESULTS = ("q", "sort", "loose", "unsure", "snapshot")
"""The arguments of `requested_snapshot`."""

_FOR_ACCESS = ("key", "token")

_View = TypeVar("_View", bound=Callable[..., Any])
_Form = TypeVar("_Form", bound="Body")

Id = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Body(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What a write may say."""


class Chosen(Body, kw_only=True):
    """Pictures: `ids`, or a `snapshot`, less any in `except`."""

    ids: list[Id] | None = None
    snapshot: str | None = None
    left_out: set[Id] = msgspec.field(default_factory=set, name="except")

    def pictures(self) -> Results:
        if self.snapshot is not None and self.ids is None:
            chosen = _kept(self.snapshot).results
        elif self.ids is not None and self.snapshot is None:
            chosen = state().index.pictures(self.ids)
        else:
            abort(400, "Name the pictures with either “ids” or “snapshot”.")
        if self.left_out:
            return state().index.pictures(each for each in chosen.ids.tolist() if each not in self.left_out)
        return chosen


def body(form: type[_Form]) -> _Form:
    if not request.is_json:
        abort(415, "The body is JSON, with Content-Type: application/json.")
    try:
        return msgspec.json.decode(request.get_data(), type=form)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"The body is refused. {error}.")


def takes(*names: str) -> Callable[[_View], _View]:
    """Declares the arguments that a route reads from its address."""

    def declare(view: _View) -> _View:
        vars(view)["takes"] = names
        return view

    return declare


def refuse_unknown_arguments() -> None:
    """A misspelt `q` would otherwise mean all pictures. Pages are lenient: links to them gather extras."""
    if request.endpoint and request.path.startswith(("/api/", "/pictures/")):
        known = getattr(current_app.view_functions[request.endpoint], "takes", request.args)
        for name in request.args.keys() - {*known, *_FOR_ACCESS}:
            abort(400, f"“{name}” is not an argument here. It takes: {', '.join(known) or 'none'}.")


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


def _kept(name: str) -> Snapshot:
    return state().recall(name) or abort(410, "Those results are no longer kept. Search again.")
