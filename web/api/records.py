"""One picture, with the searches that start from it."""

import os
from functools import cache, partial
from typing import cast, get_args

import msgspec
from flask import Blueprint, abort
from werkzeug import Response

from db.progress import hurry
from detector.findings import Person
from detector.record import Json
from search import Picture
from search.facets import term_for
from search.picture import json_line
from search.query.fields import FIELDS
from web.access import key_for
from web.arguments import Asked
from web.pictures import pixels
from web.state import state

routes = Blueprint("records", __name__)


@routes.get("/pictures/<int:picture_id>")
def picture(picture_id: int, *, asked: Asked) -> Response:
    found = asked.picture(picture_id)
    hurry(state().index.store, [found.id])
    details = {
        "picture": msgspec.Raw(found.record_text()),
        "key": cache_key(found),
        "matched": sorted(found.matched_people),
        "rough": found.rough,
        "like": term_for("like", str(found.id)),
        "tags": _tags(found),
        "people": [_person(f"{found.id}#{number}", each) for number, each in enumerate(found.people, 1)],
    }
    return Response(json_line(details), mimetype="application/json")


@routes.get("/pictures/<int:picture_id>/overlay")
def overlay(picture_id: int, *, layer: str) -> Json:
    from detector.overlays import Layer, regions

    if layer not in get_args(Layer):
        abort(400, f"“layer” is one of: {', '.join(get_args(Layer))}.")
    found = state().index.picture(picture_id)
    image = partial(pixels, found, or_thumbnail=True)
    return {"regions": regions(cast(Layer, layer), found.findings, image)}


def cache_key(picture: Picture) -> str:
    """Opens the picture's images, and tells a browser's cache when they have changed."""
    return key_for(f"/pictures/{picture.id}", f"{picture.hash[:6].hex()}-{picture.turned}")


def _tags(picture: Picture) -> Json:
    """By field, its values, each with the query for the pictures that share it."""
    described = picture.description
    values = {
        "keyword": described.keywords,
        "name": described.names,
        "has": [thing.name for thing in picture.objects],
        "creator": described.creator,
        "place": [described.city, described.state, described.country],
        "camera": [described.camera],
        "taken": [described.taken and described.taken.partition("T")[0]],
        "folder": [os.path.dirname(path) for path in picture.files],
    }
    return {
        field: [_link(field, each) for each in dict.fromkeys(own) if each] for field, own in values.items()
    }


def _person(name: str, person: Person) -> Json:
    traits = [
        *(("pose", pose) for pose in person.poses),
        ("shot", person.shot),
        ("view", person.view),
        ("top-colour", person.colours.top),
        ("bottom-colour", person.colours.bottom),
        ("prominence", None if person.prominence == "main" else person.prominence),
    ]
    return {
        "words": [_trait(field, word) for field, word in traits if word],
        "pose_like": term_for("pose-like", name) if len(person.joints) > 1 else None,
        "shape_like": term_for("shape-like", name) if person.outline else None,
        "outfit_like": term_for("outfit-like", name) if person.outline and person.prominence else None,
    }


@cache  # There are few of these words.
def _trait(field: str, word: str) -> Json:
    return _link(field, word, FIELDS[field].wording(word))


def _link(field: str, value: str, label: str | None = None) -> Json:
    return {"label": label or value, "query": term_for(field, value)}
