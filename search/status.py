"""What an index holds and what is left to do. `dataclasses.asdict` turns it into JSON."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from db import status
from db.analyses import Versions, count_versions
from db.progress import RunningScan, running_scan
from db.status import Problem, RootStatus
from detector.steps import is_analysed, is_rough, is_stale
from search.index import Index


@dataclass(frozen=True)
class Status:
    index: str
    pictures: int
    files: int
    """Files that hold a picture and are not missing."""
    analysed: int
    not_analysed: int
    rough: int
    """Analysed pictures that have had only the first look."""
    stale: int
    """Pictures with findings from an older version of a step."""
    presence: Mapping[str, int]
    """Pictures that are `person`, `unsure` and `clear`, corrections included."""
    corrected: int
    offline: int
    """Pictures with no file in reach."""
    missing: int
    """Files that have vanished and are hidden."""
    videos: int
    placeholders: int
    roots: list[RootStatus]
    offline_folders: list[Problem]
    orphaned: list[Problem]
    """The last files of hidden pictures that carry the user's own data."""
    unreadable_count: int
    unreadable: list[Problem]
    scan: RunningScan | None


def read_status(index: Index, *, limit: int | None = None) -> Status:
    """`limit` cuts the lists of files."""
    verdicts = index.count_verdicts()
    with index.store.read() as connection:
        carried = count_versions(connection)

        def count(test: Callable[[Versions], bool]) -> int:
            return sum(pictures for versions, pictures in carried if test(versions))

        roots = status.root_statuses(connection)
        return Status(
            index=str(index.store.folder),
            pictures=count(lambda _: True),
            files=sum(root.files for root in roots),
            analysed=count(is_analysed),
            not_analysed=count(lambda versions: not is_analysed(versions)),
            rough=count(is_rough),
            stale=count(is_stale),
            presence={each: verdicts[each] for each in ("person", "unsure", "clear")},
            corrected=verdicts["corrected"],
            offline=status.count_offline(connection),
            missing=sum(root.missing for root in roots),
            **status.count_passed_over(connection),
            roots=roots,
            offline_folders=status.offline_folders(connection),
            orphaned=status.orphaned_pictures(connection, limit=limit),
            unreadable_count=status.count_unreadable(connection),
            unreadable=status.unreadable_files(connection, limit=limit),
            scan=running_scan(index.store),
        )
