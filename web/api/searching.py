"""Searching: results, facets, completions, single pictures and uploaded examples."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict
from functools import wraps

from flask import Blueprint, request

from detector.record import Json
from search import Picture, Results
from search.facets import FacetValue, term_for
from web.arguments import chosen_pictures, requested_snapshot, whole_number
from web.state import Snapshot, state

MAX_PAGE = 1000
_MAX_POSITION = 10**12

routes = Blueprint("searching", __name__)

# A search of a large index needs tens of megabytes, which the allocator then keeps for that thread.
_searchers = ThreadPoolExecutor(2, "search")


def _in_turn(view: Callable[[], Json]) -> Callable[[], Json]:
    @wraps(view)
    def queued() -> Json:
        return _searchers.submit(copy_context().run, view).result()

    return queued


@routes.get("/search")
@_in_turn
def search() -> Json:
    offset, limit = whole_number("offset", 0, _MAX_POSITION), whole_number("limit", 100, MAX_PAGE)
    snapshot = requested_snapshot()
    results = snapshot.results
    pictures = list(results[offset : offset + limit])
    return {
        **_heading(snapshot),
        "query": results.query,
        "explanation": results.explanation,
        "parts": [asdict(part) for part in results.parts],
        "notes": [asdict(note) for note in results.notes],
        "pictures": [picture.record() for picture in pictures],
        "keys": [_key(picture) for picture in pictures],
    }


@routes.get("/ids")
@_in_turn
def ids() -> Json:
    offset = whole_number("offset", 0, _MAX_POSITION)
    limit = whole_number("limit", _MAX_POSITION, _MAX_POSITION)
    snapshot = requested_snapshot()
    return {**_heading(snapshot), "ids": snapshot.results[offset : offset + limit].ids.tolist()}


@routes.get("/facets")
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
@_in_turn
def complete() -> Json:
    return {"completions": [asdict(each) for each in state().index.complete(request.args.get("q", ""))]}


@routes.get("/pictures/<int:picture_id>")
def picture(picture_id: int) -> Json:
    found = state().index.picture(picture_id)
    tags = {
        "keyword": found.keywords,
        "name": found.description.names,
        "has": dict.fromkeys(thing.name for thing in found.objects),
    }
    return {
        "picture": found.record(),
        "key": _key(found),
        "like": term_for("like", str(found.id)),
        "tags": {
            field: [{"label": label, "query": term_for(field, label)} for label in labels]
            for field, labels in tags.items()
        },
    }


@routes.post("/examples")
def add_example() -> Json:
    return {"query": term_for("like", state().index.add_example(request.get_data()))}


@routes.post("/selections")
def add_selection() -> Json:
    return _heading(state().keep(chosen_pictures))


def _heading(snapshot: Snapshot) -> Json:
    return {"snapshot": snapshot.name, "revision": snapshot.revision, "total": len(snapshot.results)}


def _key(picture: Picture) -> str:
    """Tells a browser's cache one picture from another that had its id in another index."""
    return picture.hash[:6].hex()


def _facet_value(results: Results, value: FacetValue) -> Json:
    """With the query that a click leads to: the term is added, or if it is there, taken away."""
    part = next((part for part in results.parts if part.term == value.term), None)
    query = part.without if part else results.narrowed(value.term)
    return {**vars(value), "active": part is not None, "query": query}
