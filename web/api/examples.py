"""Pictures that are uploaded to search with."""

from typing import TYPE_CHECKING

from flask import Blueprint, abort, request
from werkzeug import Response

from detector.record import Json, findings_record
from search.content.examples import UnusableExample
from search.facets import term_for
from web.access import key_for
from web.pictures import as_jpeg
from web.state import state

if TYPE_CHECKING:
    from search.content.external import ExternalImage

routes = Blueprint("examples", __name__)


@routes.post("/examples")
def add() -> Json:
    name = state().index.add_example(request.get_data())
    return {
        "name": name,
        "drawing": bool(_upload(name).drawing),
        "like": term_for("like", name),
        "pose_like": term_for("pose-like", name),
        "shape_like": term_for("shape-like", name),
    }


@routes.get("/examples/<name>")
def people(name: str) -> Json:
    record = findings_record(_upload(name).findings)
    shown = {each: record[each] for each in ("width", "height", "people")}
    return {**shown, "drawing": bool(_upload(name).drawing), "key": key_for(f"/api/examples/{name}")}


@routes.get("/examples/<name>/thumbnail")
def thumbnail(name: str) -> Response:
    # Pillow keeps a save's options on the image, which other threads are reading.
    return Response(as_jpeg(_upload(name).decoded.image.copy()), mimetype="image/jpeg")


def _upload(name: str) -> "ExternalImage":
    try:
        return state().index.examples.upload(name)
    except UnusableExample as error:
        abort(404, str(error))
