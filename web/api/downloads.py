"""Taking results away: originals as a ZIP, and the exports of `indexer export`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint
from werkzeug import Response
from werkzeug.wsgi import FileWrapper

from search import Results
from search.export import FORMATS, Names, export
from search.picture import OutOfReach
from web.arguments import choice, requested_snapshot
from web.zipping import portable_name, stream_zip

routes = Blueprint("downloads", __name__)


@routes.get("/download")
def download() -> Response:
    return _attachment(stream_zip(_originals(requested_snapshot().results)), "pictures.zip")


@routes.get("/export")
def export_results() -> Response:
    name = choice("format", FORMATS)
    if name == "files":
        return download()  # The same files, with no copy of them on this side.
    results, suffix = requested_snapshot().results, FORMATS[name].suffix
    with ExitStack() as cleanup:
        target = Path(cleanup.enter_context(TemporaryDirectory(prefix="indexer-")), f"pictures{suffix or ''}")
        left_out = export(results, name, target).left_out
        if suffix:
            response = _attachment(FileWrapper(target.open("rb"), 1 << 20), target.name)
        else:
            response = _attachment(stream_zip(_files_below(target), left_out), f"pictures-{name}.zip")
        response.headers["Pictures-Left-Out"] = len(left_out)
        response.call_on_close(cleanup.pop_all().close)
    return response


def _originals(results: Results) -> Iterator[tuple[Path, str]]:
    names = Names()
    for picture in results:
        try:
            path = Path(picture.reachable_file())
        except OutOfReach:
            path = Path(picture.path)  # The archive's note will name it.
        yield path, names.take(portable_name(path.name))


def _files_below(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        yield path, portable_name(path.relative_to(folder).as_posix())


def _attachment(content: Iterable[bytes], name: str) -> Response:
    response = Response(content, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
