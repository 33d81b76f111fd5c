"""Pictures that are uploaded to search with."""

from flask import Blueprint, request
from werkzeug import Response

from detector.record import Json, findings_record
from search.facets import term_for
from web.access import key_for
from web.pictures import as_jpeg
from web.state import state

routes = Blueprint("examples", __name__)


@routes.post("/examples")
def add() -> Json:
    name = state().index.add_example(request.get_data())
    return {
        "name": name,
        "drawing": bool(state().index.examples.upload(name).drawing),
        "like": term_for("like", name),
        "pose_like": term_for("pose-like", name),
        "shape_like": term_for("shape-like", name),
    }


@routes.get("/examples/<name>")
def people(name: str) -> Json:
    upload = state().index.examples.upload(name)
    record = findings_record(upload.findings)
    shown = {each: record[each] for each in ("width", "height", "people")}
    return {**shown, "drawing": bool(upload.drawing), "key": key_for(f"/api/examples/{name}")}


@routes.get("/examples/<name>/thumbnail")
def thumbnail(name: str) -> Response:
    # Pillow keeps a save's options on the image, which other threads are reading.
    image = state().index.examples.upload(name).decoded.image.copy()
    return Response(as_jpeg(image), mimetype="image/jpeg")
