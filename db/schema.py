"""The index's tables: root → file → picture → findings, and apart from them the user's own data."""

import os

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)


class FilePath(TypeDecorator[str]):
    """A path stored as the file system's bytes, since a name need not be valid text."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else os.fsencode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else os.fsdecode(value)


def _picture_id() -> Column[int]:
    return Column("picture_id", ForeignKey("pictures.id", ondelete="CASCADE"), primary_key=True)


tables = MetaData()

# "revision" rises with every write that changes a picture; "purges" with every deletion of pictures.
# "identity" tells this index's caches from another's.
counters = Table(
    "counters",
    tables,
    Column("name", Text, primary_key=True),
    Column("value", Integer, nullable=False),
)

roots = Table(
    "roots",
    tables,
    Column("id", Integer, primary_key=True),
    Column("path", FilePath, nullable=False, unique=True),
    Column("options", JSON, nullable=False),
    sqlite_autoincrement=True,
)

folders = Table(
    "folders",
    tables,
    Column("id", Integer, primary_key=True),
    Column("root_id", ForeignKey("roots.id", ondelete="CASCADE"), nullable=False),
    Column("path", FilePath, nullable=False),  # Relative to the root, which is itself "".
    Column("state", Text, nullable=False),  # As for files.
    Column("digest", LargeBinary),  # Of the listing that its files' rows agree with; null if they may not.
    Column("mounted", Boolean, nullable=False),  # It was on another device than its parent when last listed.
    Column("error", Text),  # Why it is offline.
    Column("passed_over", JSON),  # What it holds that is not indexed, such as videos.
    UniqueConstraint("root_id", "path"),
)

files = Table(
    "files",
    tables,
    Column("id", Integer, primary_key=True),
    Column("root_id", ForeignKey("roots.id", ondelete="CASCADE"), nullable=False),
    Column("folder_id", ForeignKey("folders.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("path", FilePath, nullable=False),  # Relative to the root, with `/` between its parts.
    Column("hash", LargeBinary),  # Its picture's, unless this is the RAW half of a pair.
    Column("picture_id", ForeignKey("pictures.id"), index=True),
    Column("state", Text, nullable=False),  # present, offline (out of reach) or missing (hidden)
    Column("stamp", Text, nullable=False),  # Changes when the file, a sidecar or the reader's version does.
    Column("format", Text),
    Column("description", JSON),  # This file's own metadata, before the picture's files are merged.
    Column("error", Text),
    Column("link", Boolean, nullable=False, server_default="0"),  # It is a symbolic link.
    UniqueConstraint("root_id", "path"),
    Index(
        "ix_files_unusual",
        *("root_id", "state", "picture_id"),
        sqlite_where=text("state != 'present' OR picture_id IS NULL"),
    ),
    Index("ix_files_error", "error", sqlite_where=text("error IS NOT NULL")),
    sqlite_autoincrement=True,
)

# A RAW file belongs to the picture of the JPEG that was shot with it, wherever either goes later.
pairs = Table(
    "pairs",
    tables,
    Column("raw_hash", LargeBinary, primary_key=True),
    Column("picture_id", ForeignKey("pictures.id", ondelete="CASCADE"), nullable=False, index=True),
    sqlite_with_rowid=False,
)

# When each folder of thumbnails was last changed, as of the last time that it was found complete.
thumbnail_checks = Table(
    "thumbnail_checks",
    tables,
    Column("folder", Text, primary_key=True),
    Column("modified", Integer, nullable=False),
)

# Which version of which step a picture has. A whole collection shares a few rows; row 0 is "none yet".
versions = Table(
    "versions",
    tables,
    Column("id", Integer, primary_key=True),
    Column("steps", JSON, nullable=False),
)

# Narrow on purpose: filters and sorts read every row.
pictures = Table(
    "pictures",
    tables,
    Column("id", Integer, primary_key=True),
    Column("hash", LargeBinary, nullable=False, unique=True),
    Column("revision", Integer, nullable=False, index=True),  # The counter at its last change of any kind.
    Column("file_count", Integer, nullable=False),  # Files that are not missing; 0 hides the picture.
    Column("file_id", Integer),  # The file that stands for it; null when it is hidden.
    Column("offline", Boolean, nullable=False),
    Column("width", Integer),
    Column("height", Integer),
    Column("taken_from", Text),  # The first and last second that the date may mean: 1932-01-01T00:00:00.
    Column("taken_to", Text),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("rating", Integer),
    Column("fingerprint", Integer),
    Column("stack", Integer),  # The lowest id among the frames and versions of one shot; null if alone.
    Column("replaced_in", Integer),  # The file in which it was written over.
    Column("versions_id", Integer, nullable=False, server_default="0"),
    Index("ix_pictures_versions", "versions_id", sqlite_where=text("file_id IS NOT NULL")),
    sqlite_autoincrement=True,
)

# Pictures with so many files that they are refreshed once, when all the changes to those files are in.
unsettled = Table("unsettled", tables, _picture_id())

# The metadata of a picture's files, catalogue rows and tags, merged: a `db.description.Description`.
descriptions = Table(
    "descriptions",
    tables,
    _picture_id(),
    Column("description", JSON, nullable=False),
    # Where its files disagree: pairs of files' ids and the description in which their values come first.
    Column("copies", JSON(none_as_null=True)),
)

# A `detector.findings.Record` as JSON, before the user's edits. Read it through `search.loading`.
findings = Table("findings", tables, _picture_id(), Column("record", Text, nullable=False))

# A vector for each of the record's people; see `search.storing`.
appearances = Table("appearances", tables, _picture_id(), Column("vectors", LargeBinary, nullable=False))

# 768 little-endian float16 numbers.
embeddings = Table("embeddings", tables, _picture_id(), Column("vector", LargeBinary, nullable=False))

# The user's own data. No scan deletes it.

corrections = Table("corrections", tables, _picture_id(), Column("count", Integer, nullable=False))

# `detector.edits.Edits` as JSON.
edits = Table("edits", tables, _picture_id(), Column("edits", Text, nullable=False))

# Clockwise, from what the file says. It overrides the detector's.
turns = Table("turns", tables, _picture_id(), Column("degrees", Integer, nullable=False))

checked = Table("checked", tables, _picture_id())

ratings = Table("ratings", tables, _picture_id(), Column("rating", Integer, nullable=False))

keywords = Table(
    "keywords",
    tables,
    _picture_id(),
    Column("keyword", Text, primary_key=True),
    Column("added", Boolean, nullable=False),  # Or else it is taken from what the files and catalogues say.
    sqlite_with_rowid=False,
)

# The examples of taught categories.
answers = Table(
    "answers",
    tables,
    Column("name", Text, primary_key=True),
    _picture_id(),
    Column("person", Text, primary_key=True),  # Their box as JSON, in shares of the unturned picture; or "".
    Column("yes", Boolean, nullable=False),
    Index("ix_answers_picture_id", "picture_id"),
)

set_members = Table(
    "set_members",
    tables,
    Column("name", Text, primary_key=True),
    _picture_id(),
    Index("ix_set_members_picture_id", "picture_id"),
)

saved_searches = Table(
    "saved_searches",
    tables,
    Column("name", Text, primary_key=True),
    Column("query", Text, nullable=False),
    Column("sort", Text, nullable=False, server_default="best"),
    Column("loose", Boolean, nullable=False, server_default="0"),
)

# The uploaded pictures that saved searches name.
examples = Table(
    "examples",
    tables,
    Column("name", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# Links that show one set. Backups leave them out, so that a restore revives no revoked link.
shares = Table(
    "shares",
    tables,
    Column("token_hash", LargeBinary, primary_key=True),
    Column("name", Text, nullable=False),
    Column("created", Text, nullable=False),
)

# The latest changes to the user's data, to undo them; see `db.history`.
history = Table(
    "history",
    tables,
    Column("id", Integer, primary_key=True),
    Column("label", Text, nullable=False),
    Column("rows", JSON, nullable=False),
    sqlite_autoincrement=True,
)

# A catalogue's row for the picture, as a `db.description.Description`. Later rows outrank earlier ones.
catalogue_values = Table(
    "catalogue_values",
    tables,
    Column("id", Integer, primary_key=True),
    Column("picture_id", ForeignKey("pictures.id", ondelete="CASCADE"), nullable=False),
    Column("source", FilePath, nullable=False),  # The catalogue's path; from 0.1.0, only its name.
    Column("description", JSON, nullable=False),
    Column("cell", Text),  # How the row names its file.
    UniqueConstraint("picture_id", "source"),
)

PICTURE_USER_DATA = (
    corrections,
    edits,
    turns,
    checked,
    ratings,
    keywords,
    answers,
    set_members,
    catalogue_values,
)
