"""A picture's pixels and its file, by id alone: no path ever comes from a request."""

import io
import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from flask import Blueprint, request, send_file
from werkzeug import Response
from werkzeug.exceptions import NotFound

from detector.errors import UnreadablePicture
from search import Picture
from web.arguments import Asked
from web.state import state
from web.zipping import portable_name

if TYPE_CHECKING:
    from PIL.Image import Image

Size = Literal["medium", "large", "full"]
_SIDES = {"medium": 1024, "large": 2048, "full": 8192}
_THUMBNAIL_SIDE = 512

routes = Blueprint("pictures", __name__, url_prefix="/pictures/<int:picture_id>")

# A page asks for many pictures at once, and each decoding may hold hundreds of megabytes.
_decoders = threading.BoundedSemaphore(2)


@routes.get("/thumbnail")
def thumbnail(picture_id: int) -> Response:
    """Until the scan has made one, it is made for the occasion."""
    picture = state().index.picture(picture_id)
    if picture.thumbnail:
        with suppress(OSError):
            return _jpeg(picture.thumbnail.read_bytes())
    return _jpeg(_render(picture, _THUMBNAIL_SIDE))


@routes.get("/preview")
def preview(picture_id: int, *, size: Size = "large") -> Response:
    """Any format as an upright sRGB JPEG, which every browser shows alike."""
    return _jpeg(_render(state().index.picture(picture_id), _SIDES[size]))


@routes.get("/original")
def original(picture_id: int, *, asked: Asked) -> Response:
    try:
        path, data = asked.picture(picture_id).open()
    except UnreadablePicture as error:
        raise NotFound(f"The picture cannot be handed out: {error}.") from error
    name = portable_name(os.path.basename(path))
    # Never a type that a browser would run.
    return send_file(io.BytesIO(data), "application/octet-stream", True, name, max_age=0)


def pixels(picture: Picture, side: int = _THUMBNAIL_SIDE, *, or_thumbnail: bool = False) -> "Image":
    """Never another picture that has taken its file's place, since findings are drawn on it."""
    try:
        return picture.image(side, or_thumbnail=or_thumbnail)
    except UnreadablePicture as error:
        raise NotFound(f"The picture cannot be shown: {picture.unreadable or error}.") from error


def as_jpeg(image: "Image") -> bytes:
    image.save(encoded := io.BytesIO(), "JPEG", quality=88)
    return encoded.getvalue()


def _render(picture: Picture, side: int) -> bytes:
    with _decoders:
        image = pixels(picture, side)
        image.thumbnail((side * 3 // 2,) * 2)  # A little too large is cheaper than resampled.
        return as_jpeg(image)


def _jpeg(data: bytes) -> Response:
    response = Response(data, mimetype="image/jpeg")
    if "key" in request.args:
        response.headers["Cache-Control"] = "max-age=604800, immutable"
    return response
