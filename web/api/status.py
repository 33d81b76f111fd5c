"""The state of the index and of a running scan; choosing, scanning and forgetting folders."""

import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from flask import Blueprint, abort, current_app, request
from platformdirs import user_pictures_path

from db import progress, purge
from db.folders import Place
from db.roots import all_roots, true_path
from detector.record import Json
from search.status import read_status
from web.access import is_loopback
from web.arguments import Body, body, takes, whole_number
from web.scans import Scans
from web.state import state

routes = Blueprint("status", __name__)

_MOUNTS = ("/Volumes/", "/media/", "/run/media/", "/mnt/")


class _Scan(Body):
    """With neither, all folders are scanned again."""

    folder: str | None = None
    root: int | None = None


class _Forget(Body):
    root: int
    sure: bool = False


@routes.get("/status")
@takes("limit")
def status() -> Json:
    return asdict(read_status(state().index, limit=whole_number("limit", 200, 10**9)))


@routes.get("/progress")
def scan_progress() -> Json:
    scan, last = scans().progress(), scans().last
    return {
        "revision": state().index.revision(),
        "scan": scan and asdict(scan),
        "last": last and asdict(last),
    }


@routes.get("/folders")
@takes("path")
def browse() -> Json:
    from detector.networks.models import download_megabytes

    places = _places()
    folder = _folder(request.args.get("path") or places[0])
    try:
        with os.scandir(folder) as entries:
            inside = sorted((each.name for each in entries if _is_listed(each)), key=str.casefold)
    except OSError as error:
        abort(400, f"{folder} cannot be listed: {str(error.strerror).lower()}.")
    return {
        "path": folder,
        "parent": None if (parent := os.path.dirname(folder)) == folder else parent,
        "folders": [{"name": name, "path": os.path.join(folder, name)} for name in inside],
        "places": places,
        "download_megabytes": download_megabytes(scans().models),
    }


@routes.post("/scan")
def start_scan() -> Json:
    form = body(_Scan)
    folders = [] if form.folder is None else [_folder(form.folder)]
    folders += [] if form.root is None else [_root(form.root).root]
    if not scans().start(folders):
        abort(409, "A scan is running. Wait for it to end, or stop it.")
    return {}


@routes.delete("/scan")
def stop_scan() -> Json:
    scans().stop()
    return {}


@routes.post("/forget")
def forget() -> Json:
    """Unless the caller is `sure`, it only says how many pictures would lose the user's own data."""
    form, store = body(_Forget), state().index.store
    places = [_root(form.root)]
    if not form.sure:
        with store.read() as connection:
            return {"at_stake": purge.count_at_stake(connection, places, only_missing=False)}
    with progress.hold(store, "forgetting"):
        return asdict(purge.purge(store, places, only_missing=False))


def scans() -> Scans:
    own: Scans = current_app.extensions.setdefault("scans", Scans(state().index.store, None))
    return own


def is_first_run() -> bool:
    with state().index.store.read() as connection:
        return not all_roots(connection) and not scans().progress()


def _root(root_id: int) -> Place:
    with state().index.store.read() as connection:
        found = [each for each in all_roots(connection) if each.root_id == root_id]
    return found[0] if found else abort(404, "The index has no such folder.")


def _folder(typed: str) -> str:
    """A folder of this machine, as it is typed or pasted. The host's name gives away a proxy."""
    if not (is_loopback(request.remote_addr or "") and is_loopback(urlsplit(request.url).hostname or "")):
        abort(403, "Folders can be chosen only in a browser on the machine that runs the site.")
    spellings = map(os.path.expanduser, (typed, typed.strip().strip("\"'")))
    found = [each for each in spellings if os.path.isabs(each) and os.path.isdir(each)]
    return true_path(found[0]) if found else abort(400, f"There is no folder {typed}. Give its whole path.")


def _places() -> list[str]:
    """Where pictures tend to be: the user's own folders, and drives."""
    mounts = (each.mountpoint for each in psutil.disk_partitions())
    drives = (each for each in mounts if os.name == "nt" or each.startswith(_MOUNTS))
    places = dict.fromkeys(map(str, (user_pictures_path(), Path.home(), *drives)))
    return [each for each in places if os.path.isdir(each)] or [os.path.abspath(os.sep)]


def _is_listed(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.name[0] not in ".$" and entry.is_dir()
    return False
