"""Reading a request. Whatever is wrong with it ends in a 4xx status that names the argument."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import reduce, wraps
from inspect import Parameter, signature
from operator import add
from typing import Annotated, Any

import msgspec
import numpy as np
from flask import abort, request

from search import Picture, Results
from search.ordering import Sort
from web.state import Snapshot, state

Whole = Annotated[int, msgspec.Meta(ge=0, le=2**62)]

_FOR_ACCESS = ("key", "token")
_RESERVED_WORDS = {"left_out": "except"}


@dataclass
class Asked:
    """The results that an address names: a snapshot if it is still kept, or else a new run of `q`."""

    q: str | None = None
    sort: Sort = "best"
    loose: bool = False
    unsure: bool = False
    unchecked: bool = False
    least_sure: str | None = None
    snapshot: str | None = None

    def kept(self) -> Snapshot:
        return state().recall(self.snapshot) or state().keep(self.results())

    def results(self) -> Results:
        index, typed = state().index, self.q or ""
        if kept := state().recall(self.snapshot):
            return kept.results
        if self.least_sure:
            return index.least_sure(self.least_sure)
        if self.snapshot is not None and self.q is None:
            abort(410, "Those results are no longer kept. Search again.")
        found = index.search(
            index.unsure_query(typed) if self.unsure else typed, sort=self.sort, loose=self.loose
        )
        if self.unchecked:  # A further term could move a cut-off, and bring in more as others are done.
            return found.of(found.ids[~np.isin(found.ids, index.search("is:checked").ids)].tolist())
        return found

    def picture(self, picture_id: int) -> Picture:
        """With the file and the people that matched, if any results are named."""
        among = () if self == Asked() else self.results().of([picture_id])
        return next(iter(among), None) or state().index.picture(picture_id)


class Chosen(msgspec.Struct, forbid_unknown_fields=True, rename=_RESERVED_WORDS):
    """The pictures that a body names: `ids`, results, those `ids` as the results have them, or `picks`."""

    ids: list[Whole] | None = None
    snapshot: str | None = None
    q: str | None = None
    loose: bool = False
    picks: "list[Chosen] | None" = None
    left_out: frozenset[Whole] = frozenset()

    def pictures(self) -> Results:
        index, is_search = state().index, self.snapshot is not None or self.q is not None
        if (self.picks is not None) == (is_search or self.ids is not None):
            abort(400, "Name the pictures with “ids”, “snapshot” or “q”, or else with “picks”.")
        if self.picks is not None:
            chosen = reduce(add, [each.pictures() for each in self.picks] or [index.pictures(())])
        elif not is_search:
            chosen = index.pictures(self.ids or ())
        else:
            chosen = Asked(self.q, loose=self.loose, snapshot=self.snapshot).results()
            chosen = chosen if self.ids is None else chosen.of(self.ids)
        if self.left_out:
            return chosen.of([each for each in chosen.ids.tolist() if each not in self.left_out])
        return chosen


def with_arguments(view: Callable[..., Any]) -> Callable[..., Any]:
    """Fills a route's keyword-only parameters from the address or, in a write, from the JSON body.

    One whose type is a record, such as `Asked` or `Chosen`, stands for that record's fields.
    """
    keys: dict[str, Parameter] = {}
    records: dict[str, Any] = {}
    for name, each in signature(view).parameters.items():
        if each.annotation is Chosen or is_dataclass(each.annotation):
            records[name] = each.annotation
            keys |= signature(records[name]).parameters
        elif each.kind is each.KEYWORD_ONLY:
            keys[name] = each
    fields = [
        (name, each.annotation, msgspec.NODEFAULT if each.default is each.empty else each.default)
        for name, each in keys.items()
    ]
    form = msgspec.defstruct("Form", fields, kw_only=True, forbid_unknown_fields=True, rename=_RESERVED_WORDS)

    @wraps(view)
    def filled(**path: object) -> Any:
        given = msgspec.structs.asdict(_read(form))
        for name, record in records.items():
            given[name] = record(*map(given.pop, record.__match_args__))
        return view(**path, **given)

    return filled


def _read(form: type[msgspec.Struct]) -> msgspec.Struct:
    is_read = request.method in ("GET", "HEAD")
    known = form.__struct_fields__ if is_read else ()
    for name in request.args.keys() - {*known, *_FOR_ACCESS}:  # A misspelt `q` would mean all pictures.
        abort(400, f"“{name}” is not an argument here. It takes: {', '.join(known) or 'none'}.")
    try:
        if is_read:  # A page sends its unset arguments too, but an empty query is a query.
            given = {
                name: each for name, each in request.args.items() if name in known and (each or name == "q")
            }
            return msgspec.convert(given, form, strict=False)
        if not form.__struct_fields__ and (request.method == "POST" or not request.get_data()):
            return form()  # An upload is no JSON, and a deletion needs no body.
        if not request.is_json:
            abort(415, "The body is JSON, with Content-Type: application/json.")
        return msgspec.json.decode(request.get_data(), type=form)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"The {'address' if is_read else 'body'} is refused. {error}.")
