"""What an index holds and what is left to do. `dataclasses.asdict` turns it into JSON."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from db.analyses import count_versions
from db.folders import Place
from db.progress import RunningScan, running_scan
from db.roots import all_roots, read_options
from db.schema import files, folders, pictures, roots
from db.store import Store


@dataclass(frozen=True)
class Problem:
    path: str
    cause: str


@dataclass(frozen=True)
class RootStatus:
    path: str
    files: int
    offline_files: int
    offline: bool
    """The last scan found the whole root out of reach."""
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Status:
    index: str
    pictures: int
    files: int
    """Files that hold a picture and are not missing."""
    analysed: int
    not_analysed: int
    stale: int
    """Pictures with findings from an older version of a step."""
    presence: Mapping[str, int]
    """Pictures that are `person`, `unsure` and `clear`, corrections included."""
    corrected: int
    offline: int
    """Pictures with no file in reach."""
    missing: int
    """Files that have vanished and are hidden."""
    roots: list[RootStatus]
    offline_folders: list[Problem]
    unreadable_count: int
    unreadable: list[Problem]
    scan: RunningScan | None


def read_status(
    store: Store,
    versions: Mapping[Any, Mapping[str, str]],
    verdicts: Mapping[str, int],
    *,
    limit: int | None = None,
) -> Status:
    """`versions` are each engine's current versions by step. `limit` cuts the list of unreadable files."""
    current = {version for steps in versions.values() for version in steps.values()}
    with store.read() as connection:
        carried = count_versions(connection)
        total = sum(count for _, count in carried)
        analysed = sum(count for steps, count in carried if "people" in steps)
        offline = connection.execute(select(func.count()).where(pictures.c.offline)).scalar_one()
        states = _count_files(connection)
        root_list = [_root_status(connection, root, states) for root in all_roots(connection)]
        return Status(
            index=str(store.folder),
            pictures=total,
            files=sum(root.files for root in root_list),
            analysed=analysed,
            not_analysed=total - analysed,
            stale=sum(
                count
                for steps, count in carried
                if any(
                    version and version not in current
                    for step, version in steps.items()
                    if step != "thumbnail"
                )
            ),
            presence={each: verdicts[each] for each in ("person", "unsure", "clear")},
            corrected=verdicts["corrected"],
            offline=offline,
            missing=sum(count for (_, state), count in states.items() if state == "missing"),
            roots=root_list,
            offline_folders=offline_folders(connection),
            unreadable_count=connection.execute(select(func.count()).where(*_UNREADABLE)).scalar_one(),
            unreadable=unreadable_files(connection, limit=limit),
            scan=running_scan(store),
        )


_UNREADABLE = (files.c.error.is_not(None), files.c.state != "missing")


def unreadable_files(
    connection: Connection, place: Place | None = None, *, limit: int | None = None
) -> list[Problem]:
    query = select(roots.c.id, roots.c.path, files.c.path, files.c.error).join_from(files, roots)
    if place:
        query = query.where(place.happens_to_hold(files.c.path))
    # Sorting by an expression makes SQLite start from the few files with an error, not from all paths.
    rows = connection.execute(query.where(*_UNREADABLE).order_by(files.c.id + 0).limit(limit))
    return [Problem(Place(*where).absolute(), cause) for *where, cause in rows]


def offline_folders(connection: Connection, place: Place | None = None) -> list[Problem]:
    """The topmost folders that were out of reach."""
    query = select(roots.c.id, roots.c.path, folders.c.path, folders.c.error).join_from(folders, roots)
    if place:
        query = query.where(place.holds(folders.c.path))
    rows = connection.execute(
        query.where(folders.c.error.is_not(None)).order_by(roots.c.path, folders.c.path)
    )
    return [Problem(Place(*where).absolute(), cause) for *where, cause in rows]


def _count_files(connection: Connection) -> Counter[tuple[int, str]]:
    """By root and state."""
    states = ("present", "offline", "missing")
    query = select(
        files.c.root_id, *(func.count(files.c.picture_id).filter(files.c.state == each) for each in states)
    )
    found: Counter[tuple[int, str]] = Counter()
    for root_id, *counts in connection.execute(query.group_by(files.c.root_id)):
        found.update({(root_id, state): count for state, count in zip(states, counts, strict=True)})
    return found


def _root_status(connection: Connection, root: Place, states: Counter[tuple[int, str]]) -> RootStatus:
    present, offline = states[root.root_id, "present"], states[root.root_id, "offline"]
    options = read_options(connection, root.root_id).get("", {})
    return RootStatus(root.root, present + offline, offline, offline > 0 and present == 0, options)
