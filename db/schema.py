"""The index's tables: root → file → picture → person, and apart from them the user's own data."""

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
    UniqueConstraint("root_id", "path"),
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
    Column("presence", Text),  # As found; see `corrections`.
    Column("count", Integer),
    Column("space", Text),  # Comma-separated thirds.
    Column("monochrome", Boolean),
    Column("skin_share", Float),
    Column("skin_regions", Integer),
    Column("skin_largest_region", Float),
    Column("fingerprint", Integer),
    Column("colour_version", Text),
    Column("people_version", Text),
    Column("embedding_version", Text),
    Column("thumbnail_version", Text),
    Index(
        "ix_pictures_versions",
        "colour_version",
        "people_version",
        "embedding_version",
        "thumbnail_version",
        sqlite_where=text("file_id IS NOT NULL"),
    ),
    sqlite_autoincrement=True,
)

# Pictures with so many files that they are refreshed once, when all the changes to those files are in.
unsettled = Table("unsettled", tables, _picture_id())

# The metadata of a picture's files and catalogue row, merged: a `db.description.Description`.
descriptions = Table("descriptions", tables, _picture_id(), Column("description", JSON, nullable=False))

# Boxes are JSON lists as in the record; `body` holds the rest of a person's record.
people = Table(
    "people",
    tables,
    _picture_id(),
    Column("number", Integer, primary_key=True),
    Column("box", JSON, nullable=False),
    Column("score", Float, nullable=False),
    Column("body", JSON, nullable=False),
)

candidates = Table(
    "candidates",
    tables,
    _picture_id(),
    Column("number", Integer, primary_key=True),
    Column("box", JSON, nullable=False),
    Column("score", Float, nullable=False),
    sqlite_with_rowid=False,
)

objects = Table(
    "objects",
    tables,
    _picture_id(),
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False, index=True),
    Column("box", JSON, nullable=False),
    Column("score", Float, nullable=False),
    sqlite_with_rowid=False,
)

# 768 little-endian float16 numbers.
embeddings = Table("embeddings", tables, _picture_id(), Column("vector", LargeBinary, nullable=False))

# The user's own data. No scan deletes it.

corrections = Table(
    "corrections",
    tables,
    _picture_id(),
    Column("presence", Text, nullable=False),
    Column("count", Integer, nullable=False),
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
)

# A catalogue's row for the picture, as a `db.description.Description`. Later rows outrank earlier ones.
catalogue_values = Table(
    "catalogue_values",
    tables,
    Column("id", Integer, primary_key=True),
    Column("picture_id", ForeignKey("pictures.id", ondelete="CASCADE"), nullable=False),
    Column("source", FilePath, nullable=False),  # The catalogue's file name.
    Column("description", JSON, nullable=False),
    UniqueConstraint("picture_id", "source"),
)

PICTURE_USER_DATA = (corrections, set_members, catalogue_values)
