"""Searching: results, facets, completions and selections."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial, wraps
from typing import Annotated, Any

import msgspec
import numpy as np
from flask import Blueprint
from werkzeug import Response

from db.progress import hurry
from detector.record import Json
from search import Picture, Results
from search.caches.columns import MONTH
from search.facets import FacetValue
from web.api.records import cache_key
from web.arguments import Asked, Chosen, Whole
from web.state import Snapshot, state

_PageSize = Annotated[int, msgspec.Meta(ge=0, le=1000)]
_HURRIED = 300

routes = Blueprint("searching", __name__)

# A search of a large index needs tens of megabytes, which the allocator then keeps for that thread.
_searchers = ThreadPoolExecutor(2, "search")


def _in_turn(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def queued(**arguments: object) -> Any:
        return _searchers.submit(copy_context().run, partial(view, **arguments)).result()

    return queued


@dataclass
class _Tiles(Asked):
    stacks: bool = False

    def shown(self) -> tuple[Snapshot, Results]:
        snapshot = self.kept()
        return snapshot, snapshot.folded if self.stacks else snapshot.results


@routes.get("/search")
@_in_turn
def search(*, asked: _Tiles, offset: Whole = 0, limit: _PageSize = 100) -> Response:
    snapshot, tiles = asked.shown()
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
        "rough": [picture.rough for picture in pictures],
        "stacks": [_stack(tiles, picture) for picture in pictures],
    }
    return Response(msgspec.json.encode(page), mimetype="application/json")


@routes.get("/ids")
@_in_turn
def ids(*, asked: _Tiles, offset: Whole = 0, limit: Whole = 2**62, frames: bool = False) -> Json:
    snapshot, tiles = asked.shown()
    chosen, whole = tiles[offset : offset + limit], snapshot.results
    found = chosen.ids
    if frames and len(tiles) < len(whole):
        stacks = chosen.column("stack")
        found = whole.ids[np.isin(whole.ids, found) | np.isin(whole.column("stack"), stacks[stacks > 0])]
    return {**_heading(snapshot, tiles), "ids": found.tolist()}


@routes.get("/position")
@_in_turn
def position(*, asked: _Tiles, picture: Whole = 0) -> Json:
    snapshot, tiles = asked.shown()
    places = np.flatnonzero(tiles.ids == picture)
    return {**_heading(snapshot, tiles), "position": int(places[0]) if len(places) else None}


@routes.get("/months")
@_in_turn
def months(*, asked: _Tiles) -> Json:
    """Where each month begins, if the results are in order of date."""
    snapshot, tiles = asked.shown()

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
@_in_turn
def facets(*, asked: Asked) -> Json:
    snapshot = asked.kept()
    results = snapshot.results
    return {
        **_heading(snapshot, results),
        "facets": [
            {**vars(facet), "values": [_facet_value(results, value) for value in facet.values]}
            for facet in results.facets()
        ],
    }


@routes.get("/complete")
@_in_turn
def complete(*, q: str = "") -> Json:
    return {"completions": state().index.complete(q)}


@routes.get("/pose")
@_in_turn
def pose(*, asked: Asked) -> Json:
    """A query taken apart for the pose editor, which puts its own term after the rest."""
    results = asked.results()
    part = next((part for part in results.parts if part.term.startswith("pose-like:")), None)
    if part is None or results.pose is None:
        return {"joints": None, "mirror": True, "rest": results.narrowed("").strip()}
    joints, mirror = results.pose
    return {"joints": {name: at[:2] for name, at in joints.items()}, "mirror": mirror, "rest": part.without}


@routes.post("/selections")
def add_selection(*, chosen: Chosen) -> Json:
    snapshot = state().keep(chosen.pictures())
    return _heading(snapshot, snapshot.results)


def _heading(snapshot: Snapshot, results: Results) -> Json:
    return {"snapshot": snapshot.name, "revision": results.revision, "total": len(results)}


def _stack(tiles: Results, picture: Picture) -> Json | None:
    count = tiles.frames(picture)
    return {"count": count, "query": tiles.narrowed(f"stack:{picture.stack}")} if count > 1 else None


def _facet_value(results: Results, value: FacetValue) -> Json:
    active, query = results.toggled(value)
    return {**vars(value), "active": active, "query": query}
