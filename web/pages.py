"""The pages. Their scripts fill them from the API."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from db.roots import all_roots
from db.userdata import MAX_NAME_LENGTH
from detector.skeleton import BONES, JOINTS
from search.export import FORMATS
from search.facets import term_for
from search.query.fields import FIELDS
from web.state import state

EXAMPLES = (
    "pictures with people",
    "without people",
    "someone in a red top",
    "two people sitting",
    "arms raised",
    "one person, copy space on the left",
)

routes = Blueprint("pages", __name__)


@routes.context_processor
def _shared() -> dict[str, object]:
    return {"fields": FIELDS.values(), "skeleton": {"joints": JOINTS, "bones": BONES}}


@routes.get("/")
def search() -> str | Response:
    with state().index.store.read() as connection:
        if not all_roots(connection) and not state().scans.progress():
            return redirect("/add")
    return render_template("search.html", examples=EXAMPLES, formats=FORMATS, max_name_length=MAX_NAME_LENGTH)


@routes.get("/review")
def review() -> str:
    results = {name: request.args[name] for name in ("q", "sort", "loose") if name in request.args}
    if "from" in request.args:
        results["q"] = request.args["from"]
    if category := request.args.get("teach"):
        results = {"q": term_for("taught", category)}
    return render_template("review.html", results=results)


@routes.get("/add")
def add() -> str:
    return render_template("add.html")


@routes.get("/status")
def status() -> str:
    return render_template("status.html")
