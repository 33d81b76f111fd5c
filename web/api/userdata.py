"""The user's own data. Each write answers with a `change` that /api/undo takes."""

from flask import Blueprint, abort, request

from db.history import Change
from detector.record import Json
from search.facets import term_for
from web.arguments import Body, Chosen, Id, body
from web.state import state

routes = Blueprint("userdata", __name__)

_Box = tuple[float, float, float, float]


class _Correction(Body):
    id: Id
    count: int | None


class _Corrections(Body):
    corrections: list[_Correction]
    overwrite: bool = True


class _Checks(Chosen):
    done: bool = True


class _Tags(Chosen):
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    rating: int | None = None


class _NewPerson(Body):
    box: _Box | None = None
    candidate: int | None = None


class _Move(Body):
    box: _Box | None = None
    joints: dict[str, list[float] | None] | None = None


class _Turn(Body):
    degrees: int


class _Named(Body):
    name: str


class _Members(Chosen):
    name: str


class _Search(_Named):
    query: str
    sort: str = "best"
    loose: bool = False
    overwrite: bool = False


class _Lesson(_Named):
    yes: Chosen | None = None
    no: Chosen | None = None


class _Undo(Body):
    change: Id | None = None


@routes.post("/corrections")
def correct() -> Json:
    form, index = body(_Corrections), state().index
    counts = {each.id: each.count for each in form.corrections}
    before = index.corrections(counts)
    previous = [{"id": picture_id, "count": before.get(picture_id)} for picture_id in counts]
    return _done(index.correct(counts, overwrite=form.overwrite)) | {"previous": previous}


@routes.post("/checks")
def check() -> Json:
    form = body(_Checks)
    return _done(state().index.check(form.pictures(), form.done))


@routes.post("/tags")
def tag() -> Json:
    form = body(_Tags)
    return _done(state().index.tag(form.pictures(), add=form.add, remove=form.remove, rating=form.rating))


@routes.post("/pictures/<int:picture_id>/people")
def add_person(picture_id: int) -> Json:
    form = body(_NewPerson)
    if (form.box is None) == (form.candidate is None):
        abort(400, "Give either a “box” or the number of a “candidate”.")
    index = state().index
    return _done(
        index.add_person(picture_id, form.box) if form.box else index.accept(picture_id, form.candidate or 0)
    )


@routes.patch("/pictures/<int:picture_id>/people/<int:number>")
def move_person(picture_id: int, number: int) -> Json:
    form = body(_Move)
    return _done(state().index.move_person(picture_id, number, box=form.box, joints=form.joints))


@routes.delete("/pictures/<int:picture_id>/people/<int:number>")
def remove_person(picture_id: int, number: int) -> Json:
    if request.get_data():
        body(Body)
    return _done(state().index.remove_person(picture_id, number))


@routes.post("/pictures/<int:picture_id>/turn")
def turn(picture_id: int) -> Json:
    return _done(state().index.turn(picture_id, body(_Turn).degrees))


@routes.get("/sets")
def list_sets() -> Json:
    return {"sets": [_link("set", name) | {"count": size} for name, size in state().index.sets().items()]}


@routes.post("/sets")
def add_to_set() -> Json:
    form = body(_Members)
    pictures = form.pictures() or abort(400, "None of those pictures is in this index.")
    change = state().index.add_to_set(form.name, pictures)
    return _done(change) | _link("set", change.name or form.name)


@routes.delete("/sets")
def remove_from_set() -> Json:
    form = body(_Members)
    pictures = form.pictures() if len(request.get_json()) > 1 else None  # The name alone deletes the set.
    return _done(state().index.remove_from_set(form.name, pictures))


@routes.get("/searches")
def list_searches() -> Json:
    return {"searches": [each._asdict() for each in state().index.searches()]}


@routes.post("/searches")
def save_search() -> Json:
    form, index = body(_Search), state().index
    index.explain(form.query)  # Refuses a query that cannot be read.
    change = index.save_search(
        form.name, form.query, sort=form.sort, loose=form.loose, overwrite=form.overwrite
    )
    return _done(change) | {"query": form.query}


@routes.delete("/searches")
def delete_search() -> Json:
    return _done(state().index.delete_search(body(_Named).name))


@routes.get("/categories")
def list_categories() -> Json:
    taught = state().index.categories()
    return {"categories": [_link("taught", name) | {"answers": count} for name, count in taught.items()]}


@routes.post("/categories")
def teach() -> Json:
    form = body(_Lesson)
    yes, no = (each.pictures() if each else () for each in (form.yes, form.no))
    change = state().index.teach(form.name, yes=yes, no=no)
    return _done(change) | _link("taught", change.name or form.name)


@routes.delete("/categories")
def delete_category() -> Json:
    return _done(state().index.delete_category(body(_Named).name))


@routes.post("/undo")
def undo() -> Json:
    return _done(state().index.undo(body(_Undo).change))


def _done(change: Change) -> Json:
    told = {"change": change.id, "label": change.label, "count": change.count, "name": change.name}
    return told | {"revision": state().index.revision()}


def _link(field: str, name: str) -> Json:
    return {"name": name, "query": term_for(field, name)}
