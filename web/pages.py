"""The three pages. Their scripts fill them from the API."""

from flask import Blueprint, render_template

from db.userdata import MAX_NAME_LENGTH
from search.export import FORMATS
from search.query.fields import FIELDS

EXAMPLES = (
    "pictures with people",
    "without people",
    "two people on a beach",
    "a crowd",
    "one person space:left",
    "has:dog",
    "black and white",
)

routes = Blueprint("pages", __name__)


@routes.context_processor
def _help() -> dict[str, object]:
    return {"fields": FIELDS.values()}


@routes.get("/")
def search() -> str:
    return render_template("search.html", examples=EXAMPLES, formats=FORMATS, max_name_length=MAX_NAME_LENGTH)


@routes.get("/review")
def review() -> str:
    return render_template("review.html")


@routes.get("/status")
def status() -> str:
    return render_template("status.html")
