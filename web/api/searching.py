"""Searching: results, facets, completions and selections."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import wraps
from typing import TypeVar

import msgspec
from flask import Blueprint, request
from werkzeug import Response

from db.progress import hurry
from detector.record import Json
from search import Picture, Results
from search.facets import FacetValue
from web.api.records import cache_key
from web.arguments import RESULTS, Chosen, body, requested_snapshot, takes, whole_number
from web.state import Snapshot, state

MAX_PAGE = 1000
_MAX_POSITION = 10**12
_HURRIED = 300

_Answer = TypeVar("_Answer")

routes = Blueprint("searching", __name__)

# A search of a large index needs tens of megabytes, which the allocator then keeps for that thread.
_searchers = ThreadPoolExecutor(2, "search")


def _in_turn(view: Callable[[], _Answer]) -> Callable[[], _Answer]:
    @wraps(view)
    def queued() -> _Answer:
        return _searchers.submit(copy_context().run, view).result()

    return queued


@routes.get("/search")
@takes(*RESULTS, "offset", "limit")
@_in_turn
def search() -> Response:
    offset, limit = whole_number("offset", 0, _MAX_POSITION), whole_number("limit", 100, MAX_PAGE)
    snapshot = requested_snapshot()
    results = snapshot.results
    pictures = list(results[offset : offset + limit])
    hurry(results.store, results[offset : offset + max(limit, _HURRIED)].ids.tolist())
    page = {
        **_heading(snapshot),
        "query": results.query,
        "explanation": results.explanation,
        "parts": results.parts,
        "notes": results.notes,
        "pictures": [msgspec.Raw(picture.record_text()) for picture in pictures],
        "keys": [cache_key(picture) for picture in pictures],
        "matched": [_matched(picture) for picture in pictures],
    }
    return Response(msgspec.json.encode(page), mimetype="application/json")


@routes.get("/ids")
@takes(*RESULTS, "offset", "limit")
@_in_turn
def ids() -> Json:
    offset = whole_number("offset", 0, _MAX_POSITION)
    limit = whole_number("limit", _MAX_POSITION, _MAX_POSITION)
    snapshot = requested_snapshot()
    return {**_heading(snapshot), "ids": snapshot.results[offset : offset + limit].ids.tolist()}


@routes.get("/facets")
@takes(*RESULTS)
@_in_turn
def facets() -> Json:
    snapshot = requested_snapshot()
    results = snapshot.results
    return {
        **_heading(snapshot),
        "facets": [
            {**vars(facet), "values": [_facet_value(results, value) for value in facet.values]}
            for facet in results.facets()
        ],
    }


@routes.get("/complete")
@takes("q")
@_in_turn
def complete() -> Json:
    return {"completions": state().index.complete(request.args.get("q", ""))}


@routes.get("/pose")
@takes(*RESULTS)
@_in_turn
def pose() -> Json:
    """A query taken apart for the pose editor, which puts its own term after the rest."""
    results = requested_snapshot().results
    part = next((part for part in results.parts if part.term.startswith("pose-like:")), None)
    if part is None or results.pose is None:
        return {"joints": None, "mirror": True, "rest": results.narrowed("").strip()}
    joints, mirror = results.pose
    return {"joints": {name: at[:2] for name, at in joints.items()}, "mirror": mirror, "rest": part.without}


@routes.post("/selections")
def add_selection() -> Json:
    return _heading(state().keep(body(Chosen).pictures()))


def _heading(snapshot: Snapshot) -> Json:
    return {"snapshot": snapshot.name, "revision": snapshot.results.revision, "total": len(snapshot.results)}


def _matched(picture: Picture) -> list[int]:
    return sorted({number for reason in picture.why for number in reason.people})


def _facet_value(results: Results, value: FacetValue) -> Json:
    """With the query that a click leads to: the term is added, or if it is there, taken away."""
    parts = {part.term: part for part in results.parts}
    if value.count == len(results):  # Plain English gives a wider term, with the facet's as its label.
        parts |= {part.label: part for part in results.parts}
    part = parts.get(value.term)
    query = part.without if part else results.narrowed(value.term)
    return {**vars(value), "active": part is not None, "query": query}
