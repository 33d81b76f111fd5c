"""Comparing a folder with the index: which files must be read, and which have gone or come back."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from db import files, folders, roots
from db.drives import UNMOUNTED, mark_absent, mark_files
from db.files import KnownFile
from db.folders import KnownFolder, Listed, Place, is_under
from db.outcomes import RETRY
from db.stamps import full_stamp, own_stamp
from db.store import Store
from indexer.metadata import METADATA_VERSION, sidecars
from indexer.scanning.crawl import Listing, walk, why_away
from indexer.scanning.exclusions import Exclusions
from indexer.scanning.kinds import holds_a_picture, is_named_as_picture, is_video
from indexer.scanning.meter import Meter
from indexer.scanning.pairing import shot
from indexer.scanning.summary import Summary
from indexer.scanning.tasks import ReadFile

Wanted = Callable[[str], bool]


@dataclass(frozen=True)
class ToRead:
    task: ReadFile
    siblings: tuple[str, ...]
    """The paths of the files that differ from this one only in their extension."""
    new: bool


class Comparison:
    """One walk of a place. Files that have gone or come back unchanged are marked on the way."""

    def __init__(
        self, store: Store, place: Place, summary: Summary, meter: Meter, wanted: Wanted | None
    ) -> None:
        self._store = store
        self._place = place
        self._summary = summary
        self._meter = meter
        self._wanted = wanted

    def __iter__(self) -> Iterator[ToRead | Listed]:
        with self._store.read() as connection:
            known = folders.known_folders(connection, self._place)
            all_roots = [each.root for each in roots.all_roots(connection)]
        offline: dict[str, str] = {}
        untouched: set[str] = set()
        familiar = {path for path, each in known.items() if each.state == "present"}
        exclusions = Exclusions(self._store, self._place, familiar)
        for listing in walk(self._place, all_roots, exclusions.in_folder, self._wanted):
            folder = known.get(listing.path)
            if listing.path == self._place.path:
                had_pictures = any(each.state != "missing" for each in known.values())
                if cause := listing.error or (had_pictures and why_away(self._place, all_roots)):
                    offline[listing.path] = cause
                    break
            if is_under(listing.path, offline):
                continue
            was_unmounted = folder and folder.mounted and not listing.mounted
            if listing.error:
                offline[listing.path] = listing.error
            elif was_unmounted and why_away(replace(self._place, path=listing.path), all_roots):
                offline[listing.path] = UNMOUNTED
            else:
                known.pop(listing.path, None)
                untouched.update(listing.unwalked)
                yield from self._compare(listing, folder)

        unseen = {path: each for path, each in known.items() if not is_under(path, untouched)}
        for path, each in sorted(unseen.items()):
            where = self._place.absolute(path)
            if each.state == "missing" or is_under(path, offline) or os.path.exists(where):
                continue
            if os.path.islink(where):
                offline[path] = "a link to a folder that is not there"
            elif each.mounted:  # Desktops remove a mount point with its drive.
                offline[path] = UNMOUNTED
        self._summary.vanished += mark_absent(self._store, self._place, unseen, offline)
        if self._wanted is None:
            exclusions.survey(again=True)

    def _compare(self, listing: Listing, folder: KnownFolder | None) -> Iterator[ToRead | Listed]:
        self._summary.files += len(listing.stamps)
        digest = listing.digest()
        if folder and (folder.digest, folder.mounted) == (digest, listing.mounted):
            self._meter.advance(len(listing.stamps))
            return
        with self._store.read() as connection:
            known = files.known_files(connection, folder.id) if folder else {}
            former = files.cared_for(self._store, connection, folder.id) if folder else {}
        beside = sidecars.match([*listing.stamps, *listing.placeholders])
        links = set(listing.links)
        back = []
        to_read = 0
        for paths in self._shots(listing, known):
            for path in paths:
                name = posixpath.basename(path)
                own = [each for each in beside.get(name, []) if each in listing.stamps]
                stamp = full_stamp(
                    listing.stamps[name], (listing.stamps[each] for each in own), METADATA_VERSION
                )
                old = known.pop(path, None)
                # While a sidecar is in the cloud, what was read from it earlier is better than nothing.
                evicted = len(own) < len(beside.get(name, []))
                if old and (own_stamp(old.stamp) == own_stamp(stamp) if evicted else old.stamp == stamp):
                    back += [old.id] if old.state != "present" else []
                elif not (old and self._can_wait(path, old)):
                    to_read += 1
                    absolute = tuple(self._place.absolute(posixpath.join(listing.path, each)) for each in own)
                    task = ReadFile(
                        self._place.absolute(path), path, stamp, absolute, name in links, former.get(path)
                    )
                    siblings = tuple(each for each in paths if each != path)
                    yield ToRead(task, siblings, new=not old or old.state == "missing")

        self._meter.advance(len(listing.stamps) - to_read)
        mark_files(self._store, back, "present")
        remote = (known.pop(posixpath.join(listing.path, name), None) for name in listing.placeholders)
        mark_files(self._store, [each.id for each in remote if each], "offline")
        gone = [each.id for each in known.values() if each.state != "missing"]
        self._summary.vanished += mark_files(self._store, gone, "missing")
        passed_over = {
            "videos": sum(map(is_video, [*listing.stamps, *listing.placeholders])),
            "placeholders": sum(map(is_named_as_picture, listing.placeholders)),
        }
        yield Listed(listing.path, digest, listing.mounted, passed_over)

    def _shots(self, listing: Listing, known: Mapping[str, KnownFile]) -> Iterator[list[str]]:
        """The paths of a folder's pictures in order, those that differ only in their extension together."""
        folder = self._place.absolute(listing.path)
        paths = []
        for name, stamp in listing.stamps.items():
            path = posixpath.join(listing.path, name)
            if (path in known and own_stamp(known[path].stamp) == stamp) or holds_a_picture(folder, name):
                paths.append(path)
        paths.sort()
        paths.sort(key=shot)
        return (list(group) for _, group in groupby(paths, key=shot))

    def _can_wait(self, path: str, old: KnownFile) -> bool:
        """While watching, a file that hung a worker is not tried again whenever a neighbour changes."""
        return old.stamp == RETRY and self._wanted is not None and not self._wanted(path)


def narrowed_to(place: Place, changed: Iterable[str]) -> Wanted:
    """Wants these absolute paths, what lies in them, and the folders on the way to them."""
    paths = {path for each in changed if (path := roots.relative(each, place.root)) is not None}
    on_the_way = {
        "/".join(parts[:end]) for path in paths if (parts := path.split("/")) for end in range(len(parts))
    }
    return lambda path: path in on_the_way or is_under(path, paths)
