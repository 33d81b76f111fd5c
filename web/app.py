"""Putting the Flask application together."""

import mimetypes
from pathlib import Path
from zlib import crc32

from flask import Flask

from search import Index
from web import pages, pictures, sharing
from web.access import protect
from web.api import downloads, examples, records, searching, status, userdata
from web.arguments import with_arguments
from web.failures import explain_failures
from web.state import State

MAX_UPLOAD_BYTES = 64_000_000

# Windows takes these from its registry, where programs leave wrong ones. A browser then refuses the file.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(index: Index, *, token: str, host: str, models: Path | None = None) -> Flask:
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask("web", static_url_path=f"/static/{_static_version()}")
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 365 * 24 * 3600
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.extensions["indexer"] = State(index, models)
    protect(app, token=token, host=host)
    explain_failures(app)
    app.register_blueprint(pictures.routes)
    for part in (searching, records, examples, userdata, downloads, sharing, status):
        app.register_blueprint(part.routes, url_prefix="/api")
    app.register_blueprint(pages.routes)
    app.register_blueprint(sharing.visits)
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith(("/api/", "/pictures/")):  # Pages are lenient: links to them gather extras.
            app.view_functions[rule.endpoint] = with_arguments(app.view_functions[rule.endpoint])
    return app


def _static_version() -> str:
    """Part of each script's address, so that browsers can keep them and still notice an upgrade."""
    files = sorted(filter(Path.is_file, Path(__file__).with_name("static").rglob("*")))
    return f"{crc32(b''.join(map(Path.read_bytes, files))):08x}"
