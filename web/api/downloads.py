"""Taking results away: originals as a ZIP, and the exports of `indexer export`."""

import os
import secrets
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from tempfile import TemporaryDirectory

from cachetools import LRUCache
from flask import Blueprint, abort
from werkzeug import Response
from werkzeug.wsgi import FileWrapper

from detector.errors import UnreadablePicture
from detector.record import Json
from search import Results
from search.export import ExportError, Options, Outcome, export, format_for
from search.export.outcome import Cover, LeftOut
from web.access import key_for
from web.arguments import Asked, Chosen
from web.zipping import Member, portable_name, zipped

_MOST_LISTED = 200

routes = Blueprint("downloads", __name__)


class Export:
    """One export, from its start to the end of its download."""

    def __init__(self, results: Results, name: str, options: Options) -> None:
        if options.link:
            abort(400, "A download cannot hold links.")
        self._results, self._name, self._options = results, name, options
        self._format = format_for(name, options)
        self._folder = TemporaryDirectory(prefix="indexer-")  # Goes with this object, if not before.
        self.outcome = Outcome()
        self.stage, self.done = "working", 0
        self.error: str | None = None

    def make(self) -> None:
        """Originals are read while they are sent, with no copy of them on this side."""
        if self._name != "files":
            target = Path(self._folder.name, f"pictures{self._format.suffix or ''}")
            options = vars(self._options)
            self.outcome = export(self._results, self._name, target, progress=self._count, **options)
        self._count(self.done)  # It may have been cancelled after its last picture.
        self.stage = "ready"

    def make_unattended(self) -> None:
        try:
            self.make()
        except ExportError as error:
            self.error = str(error)
        except CancelledError:
            pass
        finally:
            if self.stage != "ready":
                self.end()

    def end(self) -> None:
        self.stage = "ended"
        self._folder.cleanup()

    def progress(self) -> Json:
        left_out = self.outcome.left_out
        return {
            **{name: getattr(self, name) for name in ("stage", "done", "error")},
            "total": len(self._results),
            "left_out": len(left_out),
            "causes": [{"path": path, "cause": cause} for path, cause in left_out[:_MOST_LISTED]],
            "notes": self.outcome.notes,
        }

    def response(self) -> Response:
        folder = Path(self._folder.name, "" if self._format.suffix else "pictures")
        made = sorted(filter(Path.is_file, folder.rglob("*")))
        if self._name == "files":
            response = _attachment(zipped(self._noted(self._originals())), "pictures.zip")
        elif self._format.suffix and len(made) == 1:
            response = _attachment(FileWrapper(made[0].open("rb"), 1 << 20), made[0].name)
        else:
            members = ((path.relative_to(folder).as_posix(), path, None) for path in made)
            response = _attachment(zipped(self._noted(members)), f"pictures-{self._name}.zip")
        if self._name != "files":
            response.headers["Pictures-Left-Out"] = len(self.outcome.left_out)
        response.call_on_close(self.end)
        return response

    def _count(self, done: int) -> None:
        if self.stage == "cancelled":
            raise CancelledError
        self.done = done

    def _originals(self) -> Iterator[Member]:
        from search.export.files import originals
        from search.export.job import Job

        for name, path, data in originals(Job(self._results, self._options, self._count, self.outcome)):
            yield name, None if self._options.strip_metadata else path, data

    def _noted(self, members: Iterable[Member]) -> Iterator[Member]:
        """The archive is passed on to others, so its note gives no folders."""
        yield from members
        if left_out := self.outcome.left_out:
            lines = (f"{portable_name(os.path.basename(path))}: {cause}\n" for path, cause in left_out)
            yield "NOT INCLUDED.txt", None, "".join(lines).encode()


_exports: LRUCache[str, Export] = LRUCache(16)
_lock = threading.Lock()


@routes.get("/download")
def download(*, asked: Asked, options: Options) -> Response:
    return export_at_once(asked=asked, format="files", options=options)


@routes.get("/export")
def export_at_once(*, asked: Asked, format: str, options: Options) -> Response:
    made = Export(asked.results(), format, options)
    made.make()
    return made.response()


@routes.post("/exports")
def begin(*, chosen: Chosen, format: str, options: Options) -> Json:
    made, name = Export(chosen.pictures(), format, options), secrets.token_hex(8)
    with _lock:
        _exports[name] = made
    threading.Thread(target=made.make_unattended, name="export", daemon=True).start()
    address = f"/api/exports/{name}"
    return {"address": address, "file": f"{address}/file?key={key_for(address)}"}


@routes.get("/exports/<name>")
def follow(name: str) -> Json:
    return _begun(name).progress()


@routes.get("/exports/<name>/file")
def collect(name: str) -> Response:
    if (made := _begun(name)).stage != "ready":
        abort(410, "That export is not ready, or has been downloaded already.")
    made.stage = "sending"
    return made.response()


@routes.delete("/exports/<name>")
def cancel(name: str) -> Json:
    if (made := _begun(name)).stage == "working":
        made.stage = "cancelled"
    elif made.stage == "ready":
        made.end()
    return {}


@routes.get("/pictures/<int:picture_id>/covers")
def covers(picture_id: int, *, asked: Asked, cover: Cover = "heads") -> Json:
    """The copy is made and dropped, so that what is shown is what an export paints."""
    from search.export.anonymised import anonymised

    picture = asked.picture(picture_id)
    marks: Json = dict(zip(("added", "lifted"), picture.covers, strict=True))
    try:
        copy = anonymised(picture, cover)
    except (LeftOut, UnreadablePicture) as cause:
        return marks | {"covers": [], "held_back": str(cause)}
    return marks | {"covers": copy.covers.tolist(), "held_back": copy.held_back}


def _begun(name: str) -> Export:
    with _lock:
        return _exports.get(name) or abort(404, "There is no such export.")


def _attachment(content: Iterable[bytes], name: str) -> Response:
    response = Response(content, mimetype="application/octet-stream")
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response
