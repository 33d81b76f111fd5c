"""What `--exclude` keeps out. Patterns follow their folder when it is renamed or moved."""

import fnmatch
import glob
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from db import roots
from db.folders import Place
from db.store import Store
from indexer.scanning.options import remember

_LANDMARKS = 32

Landmarks = Sequence[int]
"""What a folder is known by: its inode, then checksums of the paths and sizes of its first files."""


@dataclass(frozen=True)
class _Anchor:
    """A folder that patterns depend on: the one that they were given for, or one in a pattern's path."""

    owner: Place
    """Where the patterns are remembered."""
    path: str
    """From the owner."""
    patterns: list[str]
    landmarks: Landmarks | None

    @property
    def folder(self) -> str:
        return os.path.normpath(os.path.join(self.owner.absolute(), self.path))


class Exclusions:
    """The patterns that hold during one walk of a place, in which the index has the `familiar` folders."""

    def __init__(self, store: Store, place: Place, familiar: Container[str]) -> None:
        self._store = store
        self._place = place
        self._familiar = familiar
        self._pattern = self._compile()
        self.survey(again=False)

    def in_folder(self, path: str) -> re.Pattern[str] | None:
        """Matches the absolute paths to skip. A new folder may be one that had patterns elsewhere."""
        if path not in self._familiar and self._lost:
            folder = self._place.absolute(path)
            landmarks = _landmarks(folder)
            for anchor in [each for each in self._lost if _is_same(each.landmarks, landmarks)]:
                patterns = [_moved(each, anchor.folder, folder) for each in anchor.patterns]
                remember(self._store, replace(self._place, path=path), {"exclude": patterns})
                self._pattern = self._compile()
                self.survey(again=False)
        return self._pattern

    def survey(self, *, again: bool) -> None:
        """Note what this place's anchors look like. Do it `again` only once moved ones have been followed."""
        for anchor in self._anchors():
            here = roots.relative(anchor.folder, self._place.absolute()) is not None
            if anchor.landmarks is None or (again and here):
                now = _landmarks(anchor.folder)
                # An empty folder may be the place of an unplugged drive.
                if now and now != anchor.landmarks and (len(now) > 1 or not anchor.landmarks):
                    with self._store.write() as connection:
                        options = roots.read_options(connection, anchor.owner.root_id)
                        options[anchor.owner.path].setdefault("landmarks", {})[anchor.path] = now
                        roots.write_options(connection, anchor.owner.root_id, options)

    @cached_property
    def _lost(self) -> list[_Anchor]:
        """The anchors, of any root, that are no longer where they were."""
        known = (each for each in self._anchors(everywhere=True) if each.landmarks)
        return [each for each in known if not _is_same(each.landmarks, _landmarks(each.folder))]

    def _anchors(self, *, everywhere: bool = False) -> Iterator[_Anchor]:
        for owner, patterns, landmarks in self._remembered(everywhere):
            by_path = defaultdict(list)
            for pattern in patterns:
                path = os.path.join(owner.absolute(), pattern)
                if not os.path.isabs(pattern):
                    by_path[""].append(pattern)
                inside = roots.relative(os.path.dirname(path), owner.absolute())
                if os.sep in pattern and inside is not None:
                    by_path[inside].append(path)
            yield from (_Anchor(owner, path, own, landmarks.get(path)) for path, own in by_path.items())

    def _compile(self) -> re.Pattern[str] | None:
        """Each pattern at any depth under its folder, and also as plain text: names may hold brackets."""
        forms = set()
        for owner, patterns, _ in self._remembered(everywhere=False):
            for pattern in patterns:
                folder, name = os.path.split(pattern)
                for form in (pattern, glob.escape(pattern), os.path.join(glob.escape(folder), name)):
                    forms |= {os.path.join(glob.escape(owner.absolute()), depth, form) for depth in ("", "*")}
        return re.compile("|".join(map(fnmatch.translate, sorted(forms))), re.IGNORECASE) if forms else None

    def _remembered(self, everywhere: bool) -> list[tuple[Place, list[str], dict[str, Landmarks]]]:
        """Each folder in this root, or in any, that has patterns, with those and its anchors' landmarks."""
        with self._store.read() as connection:
            return [
                (owner, told["exclude"], told.get("landmarks", {}))
                for owner, told in roots.all_options(connection).items()
                if "exclude" in told and (everywhere or owner.root_id == self._place.root_id)
            ]


def _landmarks(folder: str) -> list[int]:
    """Checksums, so that the index holds no name of an excluded file. Empty if there is no such folder."""

    def checksums() -> Iterator[int]:
        for parent, folders, names in islice(os.walk(folder), _LANDMARKS):
            folders.sort()
            for path in (os.path.join(parent, name) for name in sorted(names) if name[0] != "."):
                with suppress(OSError):
                    yield zlib.crc32(os.fsencode(f"{os.path.relpath(path, folder)}:{os.lstat(path).st_size}"))

    try:
        return [os.stat(folder).st_ino, *islice(checksums(), _LANDMARKS)]
    except OSError:
        return []


def _is_same(then: Landmarks | None, now: Landmarks) -> bool:
    """An inode is lost in a move to another drive, and a deleted folder's is soon given to another."""
    if not (then and now):
        return False
    files, shared = then[1:], set(then[1:]) & set(now[1:])
    return len(shared) > len(files) / 2 or (then[0] == now[0] and bool(shared or not files))


def _moved(pattern: str, old: str, new: str) -> str:
    return new + pattern.removeprefix(old) if os.path.isabs(pattern) else pattern
