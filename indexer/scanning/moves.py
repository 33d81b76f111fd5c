"""A file that was moved must not linger where it was, even if that is in a root which is not scanned."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from db import files, folders, roots
from db.drives import mark_absent, mark_files
from db.files import Copy
from db.folders import Place
from db.outcomes import Reading
from db.store import Store
from indexer.scanning.crawl import why_away

_MANY_COPIES = 10


class Moves:
    """Follows the files that arrive in one place back to where they were."""

    def __init__(self, store: Store, place: Place) -> None:
        self._store = store
        self._place = place
        self._much_copied: set[bytes] = set()
        self._checked_roots = {place.root_id}
        self._drives: dict[int, list[str]] = {}

    def hide_old_homes(self, new_files: Iterable[Reading]) -> int:
        """Returns how many files were hidden."""
        arrived, by_hash = defaultdict(list), defaultdict(list)
        for file in new_files:
            arrived[file.hash].append(file.path)
        with self._store.read() as connection:
            for copy in files.copies(connection, arrived.keys() - self._much_copied):
                by_hash[copy.hash].append(copy)
        self._much_copied.update(each for each, copies in by_hash.items() if len(copies) >= _MANY_COPIES)
        moved = [copy for each, copies in by_hash.items() for copy in self._moved(copies, arrived[each])]
        hidden = mark_files(self._store, [each.id for each in moved], "missing")
        for root in {replace(each.place, path="") for each in moved}:
            if root.root_id not in self._checked_roots and not os.path.exists(root.root):
                with self._store.read() as connection:
                    known = folders.known_folders(connection, root)
                mark_absent(self._store, root, known, {"": "no such file or directory"})
            self._checked_roots.add(root.root_id)
        return hidden

    def _moved(self, copies: Sequence[Copy], new_paths: Sequence[str]) -> list[Copy]:
        """What lies on a drive that is away may only have been copied. If its folders came too, it moved."""
        gone = [(each, self._absent_drive(each.place)) for each in copies if self._has_left(each.place)]
        arrivals = [self._place.absolute(path) for path in new_paths]
        relocated = {
            drive
            for copy, drive in gone
            if drive and any(each.endswith(copy.place.absolute().removeprefix(drive)) for each in arrivals)
        }
        return [copy for copy, drive in gone if drive is None or drive in relocated]

    def _absent_drive(self, file: Place) -> str | None:
        """The root or mount point around a file, if that looks like the place of an unplugged drive."""
        if file.root_id not in self._drives:
            root = replace(file, path="")
            with self._store.read() as connection:
                known = folders.known_folders(connection, root)
            mounts = (replace(root, path=path) for path, each in sorted(known.items()) if each.mounted)
            away = [each.absolute() for each in mounts if why_away(each, [root.root])]
            self._drives[file.root_id] = away if os.path.exists(root.root) else [root.root]
        around = (each for each in self._drives[file.root_id] if file.absolute().startswith(each + os.sep))
        return next(around, None)

    def _has_left(self, copy: Place) -> bool:
        """It is gone, or it is only this scan's file seen through a link."""
        path = copy.absolute()
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return True
        except OSError:
            return False
        if copy.root_id == self._place.root_id:
            return False
        return roots.relative(os.path.realpath(os.path.dirname(path)), self._place.absolute()) is not None
