"""Walking a folder in a fixed order."""

import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from db.folders import Place
from db.roots import relative
from db.stamps import file_stamp
from db.store import DATABASE, THUMBNAILS
from indexer.metadata import METADATA_VERSION
from indexer.scanning import windows
from indexer.scanning.kinds import holds_a_picture, is_link, is_named_as_picture, is_skipped, placeholder_for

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
    links: list[str] = field(default_factory=list)
    """Those of its files and folders that are links."""
    placeholders: list[str] = field(default_factory=list)
    """Files whose content is in the cloud. They have no stamp."""
    unwalked: list[str] = field(default_factory=list)
    """The paths of subfolders that are there but were not walked, and about which nothing is known."""
    error: str | None = None

    def digest(self) -> bytes:
        text = "/".join((str(METADATA_VERSION), *self.stamps, *self.stamps.values(), *self.placeholders))
        return hashlib.sha256(os.fsencode(text)).digest()[:16]


def walk(
    place: Place,
    roots: Sequence[str],
    excluded: Callable[[str], re.Pattern[str] | None] = lambda path: None,
    wanted: Callable[[str], bool] | None = None,
) -> Iterator[Listing]:
    """Each folder before those inside it. A folder is listed once, however many links lead to it.

    `roots` are all the index's roots. Given a folder's path, `excluded` says what to skip in it, and `wanted`
    whether to walk it.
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
            _list(folder, listing, excluded(path))
        except OSError as error:
            yield Listing(path, listing.mounted, error=str(error.strerror).lower())
            continue
        inner = []
        for name in sorted(listing.folders):
            child, real_child = posixpath.join(path, name), os.path.join(real, name)
            if name in listing.links:
                real_child = os.path.realpath(real_child)
                leads_back = (
                    relative(real, real_child) is not None or relative(place.root, real_child) is not None
                )
                if leads_back or any(relative(real_child, each) is not None for each in covered):
                    continue
                covered.append(real_child)
            elif real_child in covered:
                continue
            if is_skipped(os.path.join(real, name)) or (wanted and not wanted(child)):
                listing.unwalked.append(child)
            else:
                inner.append((child, real_child, device))
        stack += reversed(inner)
        yield listing


def _list(folder: str, listing: Listing, excluded: re.Pattern[str] | None) -> None:
    stamps = listing.stamps
    changed = dict(windows.change_times(folder))
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[:2] == "._" or (excluded and excluded.match(entry.path)):
                continue
            try:
                if entry.is_file():
                    status = entry.stat()
                    if not (remote := placeholder_for(name, status)):
                        stamps[name] = file_stamp(status, changed.get(name))
                    elif not (excluded and excluded.match(os.path.join(folder, remote))):
                        listing.placeholders.append(remote)
                    if entry.is_symlink():
                        listing.links.append(name)
                elif entry.is_dir():
                    listing.folders.append(name)
                    if is_link(entry):
                        listing.links.append(name)
                elif not os.path.exists(entry.path):
                    stamps[name] = _OUT_OF_REACH
            except OSError:
                stamps[name] = _OUT_OF_REACH
    if DATABASE in stamps and THUMBNAILS in listing.folders:  # An index, this scan's or another.
        listing.folders.clear()
        stamps.clear()


def why_away(place: Place, roots: Sequence[str]) -> str | None:
    """Why a folder looks like the place of an unplugged drive: it is missing, or holds no picture at all."""
    for listing in walk(place, roots):
        if listing.error and listing.path == place.path:
            return listing.error
        if any(map(is_named_as_picture, listing.placeholders)):
            return None
        if any(holds_a_picture(place.absolute(listing.path), name) for name in listing.stamps):
            return None
    return "it holds no pictures"


def reaches(outer: Place, inner: Place) -> bool:
    """Whether a walk of one place takes in the other."""
    end = PurePath(inner.absolute())
    way = (each for each in (end, *end.parents) if relative(str(each), outer.absolute()))
    return end.is_relative_to(outer.absolute()) and not any(is_skipped(str(each)) for each in way)


def _device(folder: str) -> int | None:
    try:
        return os.stat(folder).st_dev
    except OSError:
        return None
