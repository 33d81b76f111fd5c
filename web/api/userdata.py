"""The user's own data: corrections, sets and saved searches."""

from flask import Blueprint, abort, request

from db import userdata
from detector.record import Json
from search.facets import term_for
from web.arguments import Body, Chosen, Id, body
from web.state import state

routes = Blueprint("userdata", __name__)


class _Correction(Body):
    id: Id
    count: int | None


class _Corrections(Body):
    corrections: list[_Correction]


class _Named(Body):
    name: str


class _Search(_Named):
    query: str


class _Members(Chosen):
    name: str


@routes.post("/corrections")
def correct() -> Json:
    given = body(_Corrections).corrections
    counts = {each.id: each.count for each in given}
    previous = state().index.corrections(counts)
    state().index.correct(counts)
    return {"previous": [{"id": picture_id, "count": previous.get(picture_id)} for picture_id in counts]}


@routes.get("/sets")
def list_sets() -> Json:
    with state().index.store.read() as connection:
        sizes = userdata.list_sets(connection)
    return {"sets": [{**_set(name), "count": size} for name, size in sizes.items()]}


@routes.post("/sets")
def add_to_set() -> Json:
    form = body(_Members)
    name, ids = form.name, form.pictures().ids.tolist()
    if not ids:
        abort(400, "None of those pictures is in this index.")
    with state().index.store.write() as connection:
        return _set(userdata.add_to_set(connection, name, ids).name or name)


@routes.delete("/sets")
def remove_from_set() -> Json:
    form = body(_Members)
    name, ids = form.name, None if request.json == {"name": form.name} else form.pictures().ids.tolist()
    with state().index.store.write() as connection:
        userdata.remove_from_set(connection, name, ids)
    return {}


@routes.get("/searches")
def list_searches() -> Json:
    with state().index.store.read() as connection:
        saved = userdata.list_searches(connection)
    return {"searches": [{"name": name, "query": query} for name, query, *_ in saved]}


@routes.post("/searches")
def save_search() -> Json:
    form = body(_Search)
    name, query = form.name, form.query
    state().index.explain(query)  # Refuses a query that cannot be read.
    return {"name": state().index.save_search(name, query, overwrite=True).name, "query": query}


@routes.delete("/searches")
def delete_search() -> Json:
    name = body(_Named).name
    with state().index.store.write() as connection:
        userdata.delete_search(connection, name)
    return {}


def _set(name: str) -> Json:
    return {"name": name, "query": term_for("set", name)}
