"""The user's own data. Each write answers with a `change` that /api/undo takes."""

import msgspec
from flask import Blueprint, abort, request

from db.history import Change
from detector.findings import Box
from detector.record import Json
from search.facets import term_for
from web.arguments import Chosen, Whole
from web.state import state

routes = Blueprint("userdata", __name__)


class _Correction(msgspec.Struct, forbid_unknown_fields=True):
    id: Whole
    count: int | None


@routes.post("/corrections")
def correct(*, corrections: list[_Correction], overwrite: bool = True) -> Json:
    counts = {each.id: each.count for each in corrections}
    before = state().index.corrections(counts)
    previous = [{"id": picture_id, "count": before.get(picture_id)} for picture_id in counts]
    return _done(state().index.correct(counts, overwrite=overwrite)) | {"previous": previous}


@routes.post("/checks")
def check(*, chosen: Chosen, done: bool = True) -> Json:
    return _done(state().index.check(chosen.pictures(), done))


@routes.post("/tags")
def tag(
    *, chosen: Chosen, add: tuple[str, ...] = (), remove: tuple[str, ...] = (), rating: int | None = None
) -> Json:
    return _done(state().index.tag(chosen.pictures(), add=add, remove=remove, rating=rating))


@routes.post("/pictures/<int:picture_id>/people")
def add_person(picture_id: int, *, box: Box | None = None, candidate: int | None = None) -> Json:
    if (box is None) == (candidate is None):
        abort(400, "Give either a “box” or the number of a “candidate”.")
    index = state().index
    return _done(index.add_person(picture_id, box) if box else index.accept(picture_id, candidate or 0))


@routes.patch("/pictures/<int:picture_id>/people/<int:number>")
def move_person(
    picture_id: int,
    number: int,
    *,
    box: Box | None = None,
    joints: dict[str, list[float] | None] | None = None,
) -> Json:
    return _done(state().index.move_person(picture_id, number, box=box, joints=joints))


@routes.delete("/pictures/<int:picture_id>/people/<int:number>")
def remove_person(picture_id: int, number: int) -> Json:
    return _done(state().index.remove_person(picture_id, number))


@routes.post("/pictures/<int:picture_id>/turn")
def turn(picture_id: int, *, degrees: int) -> Json:
    return _done(state().index.turn(picture_id, degrees))


@routes.post("/pictures/<int:picture_id>/covers")
def mark_covers(picture_id: int, *, added: tuple[Box, ...] = (), lifted: tuple[Box, ...] = ()) -> Json:
    return _done(state().index.mark_covers(picture_id, added, lifted))


@routes.get("/sets")
def list_sets() -> Json:
    return {"sets": [_link("set", name) | {"count": size} for name, size in state().index.sets().items()]}


@routes.post("/sets")
def add_to_set(*, name: str, chosen: Chosen) -> Json:
    pictures = chosen.pictures() or abort(400, "None of those pictures is in this index.")
    change = state().index.add_to_set(name, pictures)
    return _done(change) | _link("set", change.name or name)


@routes.delete("/sets")
def remove_from_set(*, name: str, chosen: Chosen) -> Json:
    pictures = chosen.pictures() if len(request.get_json()) > 1 else None  # The name alone deletes the set.
    return _done(state().index.remove_from_set(name, pictures))


@routes.get("/searches")
def list_searches() -> Json:
    return {"searches": [each._asdict() for each in state().index.searches()]}


@routes.post("/searches")
def save_search(
    *, name: str, query: str, sort: str = "best", loose: bool = False, overwrite: bool = True
) -> Json:
    state().index.explain(query)  # Refuses a query that cannot be read.
    change = state().index.save_search(name, query, sort=sort, loose=loose, overwrite=overwrite)
    return _done(change) | {"query": query}


@routes.delete("/searches")
def delete_search(*, name: str) -> Json:
    return _done(state().index.delete_search(name))


@routes.get("/categories")
def list_categories() -> Json:
    taught = state().index.categories()
    return {"categories": [_link("taught", name) | {"answers": count} for name, count in taught.items()]}


@routes.post("/categories")
def teach(*, name: str, yes: Chosen | None = None, no: Chosen | None = None) -> Json:
    change = state().index.teach(name, yes=yes.pictures() if yes else (), no=no.pictures() if no else ())
    return _done(change) | _link("taught", change.name or name)


@routes.delete("/categories")
def delete_category(*, name: str) -> Json:
    return _done(state().index.delete_category(name))


@routes.post("/undo")
def undo(*, change: Whole | None = None) -> Json:
    if change is not None and not state().index.can_undo(change):
        abort(410, "That cannot be undone any more.")
    return _done(state().index.undo(change))


def _done(change: Change) -> Json:
    told = {"change": change.id, "label": change.label, "count": change.count, "name": change.name}
    return told | {"revision": state().index.revision()}


def _link(field: str, name: str) -> Json:
    return {"name": name, "query": term_for(field, name)}
