"""The user's own data: corrections, sets and saved searches."""

from typing import Any

from flask import Blueprint, abort

from db import userdata
from detector.record import Json
from search.facets import term_for
from web.arguments import body, chosen_pictures, text
from web.state import state

routes = Blueprint("userdata", __name__)


@routes.post("/corrections")
def correct() -> Json:
    given = body().get("corrections")
    if not isinstance(given, list) or not all(map(_is_correction, given)):
        abort(400, "“corrections” is a list of objects, each with an “id” and a whole “count” or null.")
    with state().index.store.write() as connection:
        previous = userdata.correct(connection, {each["id"]: each["count"] for each in given})
    return {"previous": [{"id": picture_id, "count": count} for picture_id, count in previous.items()]}


@routes.get("/sets")
def list_sets() -> Json:
    with state().index.store.read() as connection:
        sizes = userdata.list_sets(connection)
    return {"sets": [{**_set(name), "count": size} for name, size in sizes.items()]}


@routes.post("/sets")
def add_to_set() -> Json:
    name, ids = text("name"), chosen_pictures().ids.tolist()
    if not ids:
        abort(400, "None of those pictures is in this index.")
    with state().index.store.write() as connection:
        return _set(userdata.add_to_set(connection, name, ids))


@routes.delete("/sets")
def remove_from_set() -> Json:
    # Any further key asks for a selection, so that a misspelt one cannot delete the whole set.
    name, ids = text("name"), chosen_pictures().ids.tolist() if len(body()) > 1 else None
    with state().index.store.write() as connection:
        userdata.remove_from_set(connection, name, ids)
    return {}


@routes.get("/searches")
def list_searches() -> Json:
    with state().index.store.read() as connection:
        saved = userdata.list_searches(connection)
    return {"searches": [{"name": name, "query": query} for name, query in saved.items()]}


@routes.post("/searches")
def save_search() -> Json:
    name, query = text("name"), text("query").encode(errors="replace").decode()
    state().index.explain(query)  # Refuses a query that cannot be read.
    with state().index.store.write() as connection:
        return {"name": userdata.save_search(connection, name, query), "query": query}


@routes.delete("/searches")
def delete_search() -> Json:
    name = text("name")
    with state().index.store.write() as connection:
        userdata.delete_search(connection, name)
    return {}


def _set(name: str) -> Json:
    return {"name": name, "query": term_for("set", name)}


def _is_correction(given: Any) -> bool:
    return (
        isinstance(given, dict)
        and type(given.get("id")) is int
        and type(given.get("count", "")) in (int, type(None))
    )
