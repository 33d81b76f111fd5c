"""Errors as responses: JSON for the API and for pictures, a page for the rest."""

from flask import Flask, jsonify, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, default_exceptions

from db.errors import IndexUnavailable, InvalidUserData, NameInUse
from detector.errors import ModelsUnavailable, UnreadablePicture
from search import PictureNotFound, QueryError
from search.content.examples import UnusableExample
from search.export import ExportError
from web.access import style_nonce

_STATUS: dict[type[Exception], int] = {
    ExportError: 400,
    InvalidUserData: 400,
    PictureNotFound: 404,
    UnusableExample: 404,
    IndexUnavailable: 503,
    ModelsUnavailable: 503,
}


def explain_failures(app: Flask) -> None:
    app.register_error_handler(HTTPException, _respond)
    app.register_error_handler(QueryError, _refuse_query)
    too_large = f"That is too large. The limit is {app.config['MAX_CONTENT_LENGTH'] / 1e6:g} MB."
    app.register_error_handler(413, lambda _: _fail(413, too_large))
    app.register_error_handler(UnreadablePicture, _refuse_upload)
    app.register_error_handler(NameInUse, lambda error: (jsonify(error=str(error), in_use=True), 409))
    for kind, status in _STATUS.items():
        app.register_error_handler(kind, lambda error, status=status: _fail(status, str(error)))


def _respond(error: HTTPException) -> Response:
    if request.path.startswith(("/api/", "/pictures/")):
        response = jsonify(error=error.description)
    else:
        response = make_response(render_template("error.html", error=error, nonce=style_nonce()))
    response.status_code = error.code or 500
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _fail(status: int, message: str) -> Response:
    return _respond(default_exceptions[status](description=message))


def _refuse_query(error: QueryError) -> tuple[Response, int]:
    fault = {name: getattr(error, name) for name in ("query", "position", "length", "suggestion")}
    return jsonify(error=error.message, **fault), 400


def _refuse_upload(error: UnreadablePicture) -> Response:
    return _fail(400, f"That file cannot be read as a picture: {error}.")
