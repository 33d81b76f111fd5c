"""Putting the Flask application together."""

from pathlib import Path
from typing import Any
from zlib import crc32

import ujson
from flask import Flask
from flask.json.provider import DefaultJSONProvider

from search import Index
from web import pages, pictures
from web.access import protect
from web.api import downloads, examples, overlays, records, searching, status, userdata
from web.failures import explain_failures
from web.state import State

MAX_UPLOAD_BYTES = 64_000_000


class _Json(DefaultJSONProvider):
    def dumps(self, obj: Any, **_: Any) -> str:
        """Unlike the standard library, ujson lets a value bring its own JSON."""
        return ujson.dumps(obj, escape_forward_slashes=False, default=self.default)


def create_app(index: Index, *, token: str, host: str) -> Flask:
    app = Flask("web", static_url_path=f"/static/{_static_version()}")
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 365 * 24 * 3600
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.json = _Json(app)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.extensions["indexer"] = State(index)
    protect(app, token=token, host=host)
    explain_failures(app)
    app.register_blueprint(pages.routes)
    app.register_blueprint(pictures.routes)
    for part in (searching, records, examples, overlays, userdata, downloads, status):
        app.register_blueprint(part.routes, url_prefix="/api")
    return app


def _static_version() -> str:
    """Part of each script's address, so that browsers can keep them and still notice an upgrade."""
    files = sorted(filter(Path.is_file, Path(__file__).with_name("static").rglob("*")))
    return f"{crc32(b''.join(map(Path.read_bytes, files))):08x}"
