"""Reading a request. Whatever is wrong with it ends in a 4xx status that names the argument."""

from collections.abc import Callable, Collection
from functools import reduce
from operator import add
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from flask import abort, current_app, request

from search import Picture, Results
from search.ordering import SORTS
from web.state import Snapshot, state

RESULTS = ("q", "sort", "loose", "unsure", "unchecked", "least_sure", "snapshot")
"""The arguments of `requested_snapshot`."""

_FOR_ACCESS = ("key", "token")

_View = TypeVar("_View", bound=Callable[..., Any])
_Form = TypeVar("_Form", bound="Body")

Id = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Body(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What a write may say."""


class Chosen(Body, kw_only=True):
    """Pictures: `ids`, results, those `ids` as the results have them, or several such `picks`."""

    ids: list[Id] | None = None
    snapshot: str | None = None
    q: str | None = None
    loose: bool = False
    picks: "list[Chosen] | None" = None
    left_out: set[Id] = msgspec.field(default_factory=set, name="except")

    def pictures(self) -> Results:
        index, is_search = state().index, self.snapshot is not None or self.q is not None
        if (self.picks is not None) == (is_search or self.ids is not None):
            abort(400, "Name the pictures with “ids”, “snapshot” or “q”, or else with “picks”.")
        if self.picks is not None:
            chosen = reduce(add, [each.pictures() for each in self.picks] or [index.pictures(())])
        elif not is_search:
            chosen = index.pictures(self.ids or ())
        else:
            kept = _recalled(self.snapshot, can_search=self.q is not None)
            chosen = kept.results if kept else index.search(self.q or "", loose=self.loose)
            chosen = chosen if self.ids is None else chosen.of(self.ids)
        if self.left_out:
            return chosen.of([each for each in chosen.ids.tolist() if each not in self.left_out])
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
        known = getattr(current_app.view_functions[request.endpoint], "takes", ())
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
    given, index = request.args, state().index
    if kept := _recalled(given.get("snapshot") or None, can_search="q" in given or "least_sure" in given):
        return kept
    if category := given.get("least_sure"):
        return state().keep(index.least_sure(category))
    query = index.unsure_query(given.get("q", "")) if flag("unsure") else given.get("q", "")
    results = index.search(query, sort=choice("sort", SORTS, "best"), loose=flag("loose"))
    if flag("unchecked"):  # A further term could move a cut-off, and bring in more as others are done.
        results = results.of(results.ids[~np.isin(results.ids, index.search("is:checked").ids)].tolist())
    return state().keep(results)


def requested_picture(picture_id: int) -> Picture:
    """With the file and the people that matched, if the address names results."""
    if request.args.keys() & set(RESULTS):
        for picture in requested_snapshot().results.of([picture_id]):
            return picture
    return state().index.picture(picture_id)


def _recalled(name: str | None, *, can_search: bool) -> Snapshot | None:
    kept = state().recall(name) if name else None
    if not (kept or can_search or name is None):
        abort(410, "Those results are no longer kept. Search again.")
    return kept
