"""The state of the index and of a running scan; choosing, scanning and forgetting folders."""

import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from flask import Blueprint, abort, request
from platformdirs import user_pictures_path

from db import progress, purge
from db.folders import Place
from db.roots import all_roots, true_path
from detector.record import Json
from search.status import read_status
from web.access import is_loopback
from web.arguments import Whole
from web.state import state

routes = Blueprint("status", __name__)

_MOUNTS = ("/Volumes/", "/media/", "/run/media/", "/mnt/")


@routes.get("/status")
def status(*, limit: Whole = 200) -> Json:
    return asdict(read_status(state().index, limit=limit))


@routes.get("/progress")
def scan_progress() -> Json:
    scan, last = state().scans.progress(), state().scans.last
    return {
        "revision": state().index.pictures(()).revision,  # Keeps the caches in step with a scan.
        "scan": scan and asdict(scan),
        "last": last and asdict(last),
    }


@routes.get("/folders")
def browse(*, path: str = "") -> Json:
    from detector.networks.models import download_megabytes

    places = _places()
    folder = _folder(path or places[0])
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
        "download_megabytes": download_megabytes(state().scans.models),
    }


@routes.post("/scan")
def start_scan(*, folder: str | None = None, root: int | None = None) -> Json:
    """With neither, all folders are scanned again."""
    folders = [] if folder is None else [_folder(folder)]
    folders += [] if root is None else [_root(root).root]
    if not state().scans.start(folders):
        abort(409, "A scan is running. Wait for it to end, or stop it.")
    return {}


@routes.delete("/scan")
def stop_scan() -> Json:
    state().scans.stop()
    return {}


@routes.post("/forget")
def forget(*, root: int, sure: bool = False) -> Json:
    """Unless the caller is `sure`, it only says how many pictures would lose the user's own data."""
    store, places = state().index.store, [_root(root)]
    if not sure:
        with store.read() as connection:
            return {"at_stake": purge.count_at_stake(connection, places, only_missing=False)}
    with progress.hold(store, "forgetting"):
        return asdict(purge.purge(store, places, only_missing=False))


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
