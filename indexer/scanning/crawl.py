"""Walking a folder in a fixed order."""

import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from db.folders import Place
from db.roots import relative
from db.store import DATABASE, THUMBNAILS
from detector.decoding import HEAD, holds_picture, is_picture_name
from indexer.metadata import METADATA_VERSION
from indexer.metadata.sidecars import is_sidecar
from indexer.scanning.disk import file_stamp, read_head
from indexer.scanning.leftovers import is_leftover, is_skipped

_OUT_OF_REACH = "?"


@dataclass
class Listing:
    path: str
    """Relative to the root."""
    mounted: bool = False
    """It is on another device than its parent, so what is in it may go away without having been deleted."""
    stamps: dict[str, str] = field(default_factory=dict)
    """Of its files, by name."""
    folders: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The paths of subfolders that are there but were not walked, and about which nothing is known."""
    error: str | None = None

    def digest(self) -> bytes:
        text = "/".join((str(METADATA_VERSION), *self.stamps, *self.stamps.values()))
        return hashlib.sha256(os.fsencode(text)).digest()[:16]


def walk(
    place: Place,
    roots: Sequence[str],
    excluded: re.Pattern[str] | None = None,
    wanted: Callable[[str], bool] | None = None,
) -> Iterator[Listing]:
    """Each folder before those inside it. A folder is listed once, however many links lead to it.

    `roots` are all the index's roots, and `wanted` can narrow the walk to some folders, by their paths.
    """
    covered = list(roots)
    start = place.absolute()
    stack = [(place.path, start, _device(os.path.dirname(start)))]
    while stack:
        path, real, parent_device = stack.pop()
        device = _device(real)
        listing = Listing(path, mounted=device != parent_device)
        folder = place.absolute(path)
        try:
            links = _list(folder, listing, excluded)
        except OSError as error:
            yield Listing(path, listing.mounted, error=str(error.strerror).lower())
            continue
        inner = []
        for name in sorted(listing.folders):
            child, real_child = posixpath.join(path, name), os.path.join(real, name)
            if name in links:
                real_child = os.path.realpath(real_child)
                leads_back = (
                    relative(real, real_child) is not None or relative(place.root, real_child) is not None
                )
                if leads_back or any(relative(real_child, each) is not None for each in covered):
                    continue
                covered.append(real_child)
            elif real_child in covered:
                continue
            if is_skipped(os.path.basename(real), name) or (wanted and not wanted(child)):
                listing.passed_over.append(child)
            else:
                inner.append((child, real_child, device))
        stack += reversed(inner)
        yield listing


def _list(folder: str, listing: Listing, excluded: re.Pattern[str] | None) -> set[str]:
    """Fill in a listing; returns the names of the subfolders that are links."""
    stamps = listing.stamps
    links = set()
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[:2] == "._" or (excluded and excluded.match(entry.path)):
                continue
            try:
                if entry.is_file():
                    stamps[name] = file_stamp(entry.stat())
                elif entry.is_dir():
                    listing.folders.append(name)
                    if entry.is_symlink():
                        links.add(name)
                elif not os.path.exists(entry.path):
                    stamps[name] = _OUT_OF_REACH
            except OSError:
                stamps[name] = _OUT_OF_REACH
    if DATABASE in stamps and THUMBNAILS in listing.folders:  # An index, this scan's or another.
        listing.folders.clear()
        stamps.clear()
    return links


def holds_a_picture(folder: str, name: str) -> bool:
    """By its name, or failing that by its first bytes."""
    if is_leftover(name):
        return False
    if is_picture_name(name):
        return True
    try:
        return not is_sidecar(name) and holds_picture(read_head(os.path.join(folder, name), HEAD))
    except OSError:
        return False


def why_away(place: Place, roots: Sequence[str]) -> str | None:
    """Why a folder looks like the place of an unplugged drive: it is missing, or holds no picture at all."""
    for listing in walk(place, roots):
        if listing.error and listing.path == place.path:
            return listing.error
        if any(holds_a_picture(place.absolute(listing.path), name) for name in listing.stamps):
            return None
    return "it holds no pictures"


def reaches(outer: Place, inner: Place) -> bool:
    """Whether a walk of one place takes in the other."""
    way = relative(inner.absolute(), outer.absolute())
    if way is None:
        return False
    names = [os.path.basename(outer.absolute()), *filter(None, way.split("/"))]
    return not any(is_skipped(*step) for step in pairwise(names))


def _device(folder: str) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None
