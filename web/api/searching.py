"""Searching: results, facets, completions and selections."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, wraps
from typing import TypeVar

import msgspec
import numpy as np
from flask import Blueprint, request
from werkzeug import Response

from db.progress import hurry
from detector.record import Json
from detector.steps import is_rough
from search import Picture, Results
from search.caches.columns import MONTH
from search.facets import FacetValue
from web.api.records import cache_key
from web.arguments import RESULTS, Chosen, body, flag, requested_snapshot, takes, whole_number
from web.state import Snapshot, state

MAX_PAGE = 1000
_MAX_POSITION = 10**12
_HURRIED = 300
_TILES = (*RESULTS, "stacks")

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
@takes(*_TILES, "offset", "limit")
@_in_turn
def search() -> Response:
    offset, limit = whole_number("offset", 0, _MAX_POSITION), whole_number("limit", 100, MAX_PAGE)
    snapshot, tiles = _requested_tiles()
    results, pictures = snapshot.results, list(tiles[offset : offset + limit])
    hurry(results.store, tiles[offset : offset + max(limit, _HURRIED)].ids.tolist())
    page = {
        **_heading(snapshot, tiles),
        "unfolded": len(results),
        "query": results.query,
        "explanation": results.explanation,
        "parts": results.parts,
        "notes": results.notes,
        "pictures": [msgspec.Raw(picture.record_text()) for picture in pictures],
        "keys": [cache_key(picture) for picture in pictures],
        "matched": [sorted(picture.matched_people) for picture in pictures],
        "rough": [_is_rough(*picture.versions.items()) for picture in pictures],
        "stacks": [_stack(tiles, picture) for picture in pictures],
    }
    return Response(msgspec.json.encode(page), mimetype="application/json")


@routes.get("/ids")
@takes(*_TILES, "offset", "limit", "frames")
@_in_turn
def ids() -> Json:
    offset = whole_number("offset", 0, _MAX_POSITION)
    limit = whole_number("limit", _MAX_POSITION, _MAX_POSITION)
    snapshot, tiles = _requested_tiles()
    chosen, whole = tiles[offset : offset + limit], snapshot.results
    found = chosen.ids
    if flag("frames") and len(tiles) < len(whole):
        stacks = chosen.column("stack")
        found = whole.ids[np.isin(whole.ids, found) | np.isin(whole.column("stack"), stacks[stacks > 0])]
    return {**_heading(snapshot, tiles), "ids": found.tolist()}


@routes.get("/position")
@takes(*_TILES, "picture")
@_in_turn
def position() -> Json:
    snapshot, tiles = _requested_tiles()
    places = np.flatnonzero(tiles.ids == whole_number("picture", 0, _MAX_POSITION))
    return {**_heading(snapshot, tiles), "position": int(places[0]) if len(places) else None}


@routes.get("/months")
@takes(*_TILES)
@_in_turn
def months() -> Json:
    """Where each month begins, if the results are in order of date."""
    snapshot, tiles = _requested_tiles()

    def starts(some: Results) -> list[Json]:
        taken = some.column("taken_from") // MONTH
        places = np.flatnonzero(np.diff(taken, prepend=-1))
        steps = np.diff(taken[places][taken[places] > 0])
        if ((steps >= 0).any() and (steps <= 0).any()) or not taken[places[:-1]].all():
            return []
        named = (f"{each // 100:04}-{each % 100:02}" if each else None for each in taken[places].tolist())
        return [{"month": name, "position": at} for name, at in zip(named, places.tolist(), strict=True)]

    # The first page shows most orders that are not by date, without sorting the rest.
    return {**_heading(snapshot, tiles), "months": starts(tiles[:100]) and starts(tiles)}


@routes.get("/facets")
@takes(*RESULTS)
@_in_turn
def facets() -> Json:
    snapshot = requested_snapshot()
    results = snapshot.results
    return {
        **_heading(snapshot, results),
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
    snapshot = state().keep(body(Chosen).pictures())
    return _heading(snapshot, snapshot.results)


def _requested_tiles() -> tuple[Snapshot, Results]:
    snapshot = requested_snapshot()
    return snapshot, snapshot.folded if flag("stacks") else snapshot.results


def _heading(snapshot: Snapshot, results: Results) -> Json:
    return {"snapshot": snapshot.name, "revision": results.revision, "total": len(results)}


@cache  # Few sets of versions exist, and judging one for each tile would take a quarter of a page's time.
def _is_rough(*versions: tuple[str, str]) -> bool:
    return is_rough(dict(versions))


def _stack(tiles: Results, picture: Picture) -> Json | None:
    count = tiles.frames(picture)
    return {"count": count, "query": tiles.narrowed(f"stack:{picture.stack}")} if count > 1 else None


def _facet_value(results: Results, value: FacetValue) -> Json:
    active, query = results.toggled(value)
    return {**vars(value), "active": active, "query": query}
