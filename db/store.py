"""An index folder: finding it, creating it, and transactions on its database."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError

from db import migrations
from db.errors import IndexUnavailable

DATABASE = "index.sqlite"
THUMBNAILS = "thumbnails"
CACHES = "caches"
DISK_FULL = "cannot grow: the disk is full. Free some space and try again"

_WAIT_SECONDS = 30
_DRAFT = ".new-index"
_BEGINNING = """
PRAGMA page_size = 8192;  -- Five embeddings fill a page.
PRAGMA journal_mode = WAL;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY);
"""
_LITTER = {"lost+found", ".DS_Store", "desktop.ini", "Thumbs.db"}
_TROUBLES = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full or failing",
    sqlite3.SQLITE_BUSY: "is held by another program",
    sqlite3.SQLITE_READONLY: "cannot be written: it is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check its permissions and the disk's free space",
    sqlite3.SQLITE_CORRUPT: "is damaged. Scan into a new index, and `indexer restore` your backup there",
    sqlite3.SQLITE_NOTADB: f"is damaged: {DATABASE} is not a database",
}
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class _Frozen(sqlite3.Connection):
    """To a database on a read-only or full disk. It would not notice later writes, so it is used once."""


def index_folder(folder: str | os.PathLike[str] | None) -> Path:
    """The absolute path of `folder`, or else of INDEXER_INDEX, or else of the default index."""
    chosen = folder or os.environ.get("INDEXER_INDEX")
    if not chosen:
        from platformdirs import user_data_path

        chosen = user_data_path("people-indexer", appauthor=False) / "index"
    return Path(os.path.realpath(os.path.expanduser(chosen)))


class Store(AbstractContextManager["Store"]):
    """An open index. Threads may share it; readers never wait for the writer."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, *, create: bool = False) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise IndexUnavailable(
                f"This Python has SQLite {sqlite3.sqlite_version}, and an index needs 3.35 or later. "
                "Install a newer Python."
            )
        self.folder = index_folder(folder)
        self._database = self.folder / DATABASE
        if not self._database.exists():
            if not create:
                raise IndexUnavailable(f"There is no index in {self.folder}. Run `indexer scan FOLDER`.")
            self._create()
        self._copy: TemporaryDirectory[str] | None = None
        self.engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            json_serializer=partial(json.dumps, separators=(",", ":")),
        )
        event.listen(self.engine, "begin", _begin)
        event.listen(self.engine, "checkin", _drop_if_frozen)
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view of the index."""
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that holds the write lock from its start. Keep it short: other writers wait."""
        return self._transaction("BEGIN IMMEDIATE")

    def thumbnail_path(self, picture_hash: bytes) -> Path:
        name = picture_hash.hex()
        return self.folder.joinpath(THUMBNAILS, name[:2], f"{name}.jpg")

    def close(self) -> None:
        self.engine.dispose()
        if self._copy:
            self._copy.cleanup()

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection, connection.execution_options(begin=begin).begin():
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            trouble = _TROUBLES.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
            if trouble is None:
                raise
            raise IndexUnavailable(f"The index in {self.folder} {trouble}.") from error

    def _connect(self) -> sqlite3.Connection:
        options: dict[str, Any] = {"isolation_level": None, "check_same_thread": False, "uri": True}
        address = self._database.as_uri()
        connection: sqlite3.Connection = sqlite3.connect(address, _WAIT_SECONDS, **options)
        try:
            connection.execute("PRAGMA page_count")
        except sqlite3.OperationalError as error:
            connection.close()
            if error.sqlite_errorcode & 0xFF not in _UNWRITABLE:
                raise
            # Even a reader makes a file beside the database. Without it, it must keep the log's index itself.
            log = Path(f"{self._database}-wal")
            unlocked = f"vfs={'win32' if os.name == 'nt' else 'unix'}-none"
            mode = unlocked if log.exists() and log.stat().st_size else "immutable=1"
            connection = sqlite3.connect(f"{address}?mode=ro&{mode}", factory=_Frozen, **options)
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            return connection
        if self._copy:
            connection.execute("PRAGMA query_only = ON")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA journal_size_limit = 67108864")
        return connection

    def _create(self) -> None:
        """An index gets a folder to itself, so that nothing it writes, protects or purges is the user's."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        names = {name for name in os.listdir(self.folder) if not name.startswith(_DRAFT)} - _LITTER
        if names and DATABASE not in names:
            raise IndexUnavailable(
                f"{self.folder} holds other files and no index. "
                f"Name a new or empty folder for the index, such as {self.folder / 'index'}."
            )
        with suppress(PermissionError):  # Not every file system has permissions.
            self.folder.chmod(0o700)
        # It gets its name only once it is marked as ours, so a database with no tables is a damaged one.
        with TemporaryDirectory(prefix=_DRAFT, dir=self.folder) as scratch:
            draft = Path(scratch, DATABASE)
            draft.touch(mode=0o600)
            with closing(sqlite3.connect(draft)) as connection:
                connection.executescript(_BEGINNING)
            if not self._database.exists():
                draft.rename(self._database)

    def _bring_up_to_date(self) -> None:
        with self.read() as connection:
            revision = self._revision(connection)
        known = migrations.revisions()
        if revision is not None and revision not in known:
            raise IndexUnavailable(
                f"The index in {self.folder} was made by a newer version of indexer (its format is "
                f"{revision}; this version reads up to {known[-1]}). Upgrade indexer to use it."
            )
        if revision == known[-1]:
            return
        try:
            with self.write() as connection:
                migrations.upgrade(connection)
        except IndexUnavailable:
            if not self._upgrade_a_copy():
                raise

    def _upgrade_a_copy(self) -> bool:
        """An older index that cannot be written is read through a temporary copy."""
        copy = TemporaryDirectory(ignore_cleanup_errors=True)
        with suppress(sqlite3.Error, DBAPIError):
            database = Path(copy.name, DATABASE)
            with closing(self._connect()) as old, closing(sqlite3.connect(database)) as new:
                old.backup(new)
                with create_engine("sqlite://", creator=lambda: new).begin() as connection:
                    migrations.upgrade(connection)
            self.engine.dispose()
            self._database, self._copy = database, copy
            return True
        copy.cleanup()
        return False

    def _revision(self, connection: Connection) -> str | None:
        names = set(connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars())
        if not names:
            raise IndexUnavailable(f"The index in {self.folder} {_TROUBLES[sqlite3.SQLITE_CORRUPT]}.")
        if "alembic_version" not in names:
            raise IndexUnavailable(f"{self.folder / DATABASE} belongs to another program.")
        return migrations.current(connection)


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))


def _drop_if_frozen(connection: object, pooled: Any) -> None:
    if isinstance(connection, _Frozen):
        pooled.invalidate()
