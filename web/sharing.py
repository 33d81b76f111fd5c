"""Links that show one set, read-only, to someone without the token.

A visitor gets the set's name, and pixels that are encoded anew. No file, name or metadata is sent.
"""

import socket
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, render_template, request, url_for
from werkzeug import Response
from werkzeug.exceptions import NotFound

from db import shares
from detector.record import Json
from web import pictures
from web.access import is_loopback, style_nonce
from web.arguments import with_arguments
from web.state import state

_PAGE = 120
_MOST = 2**62

routes = Blueprint("shares", __name__)
"""For the owner."""
visits = Blueprint("shared", __name__, url_prefix="/shared/<token>")


@routes.get("/shares")
def list_shares() -> Json:
    with state().index.store.read() as connection:
        listed = [share._asdict() for share in shares.list_shares(connection)]
    return {"shares": listed, "local": is_loopback(current_app.config["HOST"])}


@routes.post("/shares")
def add(*, name: str) -> Json:
    index = state().index
    stored = next((each for each in index.sets() if each.casefold() == name.casefold()), None)
    with index.store.write() as connection:
        share, token = shares.add_share(connection, stored or abort(404, f"There is no set “{name}”."))
    return share._asdict() | {"url": _origin() + url_for("shared.gallery", token=token)}


@routes.delete("/shares")
def revoke(*, id: str) -> Json:
    with state().index.store.write() as connection:
        return {} if shares.revoke_share(connection, id) else abort(404, "There is no such link.")


@visits.get("/")
def gallery(token: str) -> str:
    name, ids = _shown(token)
    start = max(request.args.get("from", 0, int), 0)
    return render_template("shared.html", name=name, ids=ids, start=start, size=_PAGE, nonce=style_nonce())


@visits.get(f"/<int(max={_MOST}):picture_id>")
def one(token: str, picture_id: int) -> str:
    name, ids = _shown(token)
    place = ids.index(picture_id) if picture_id in ids else abort(404)
    return render_template("shared.html", name=name, ids=ids, place=place, size=_PAGE, nonce=style_nonce())


@visits.get(f"/<int(max={_MOST}):picture_id>/<any(thumbnail, preview):kind>")
@with_arguments
def pixels(token: str, picture_id: int, kind: str, *, size: pictures.Size = "large") -> Response:
    _shown(token, picture_id)
    try:
        return (
            pictures.preview(picture_id, size=size) if kind == "preview" else pictures.thumbnail(picture_id)
        )
    except NotFound:  # Its drive is away. The cause is the owner's business.
        return pictures.thumbnail(picture_id)


@visits.errorhandler(NotFound)
def _gone(_: NotFound) -> tuple[str, int]:
    return render_template("shared.html", nonce=style_nonce()), 404


def _shown(token: str, only: int | None = None) -> tuple[str, list[int]]:
    with state().index.store.read() as connection:
        name = shares.shared_name(connection, token) or abort(404)
        return name, shares.shared_ids(connection, name, only) or abort(404)


def _origin() -> str:
    """The owner may be at localhost, which means another machine to everyone else."""
    origin, host = request.host_url.rstrip("/"), current_app.config["HOST"]
    asked = urlsplit(origin)
    if is_loopback(host) or not is_loopback(asked.hostname or ""):
        return origin
    return f"http://{socket.gethostname()}:{asked.port or 80}"
