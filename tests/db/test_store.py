import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from db import schema, userdata
from db.errors import IndexUnavailable
from db.store import DATABASE, Store
from devtools.made_index import Made, build_index


def test_a_migrated_index_is_built_like_a_new_one(tmp_path):
    def is_declared(name, kind, parents):
        return kind != "table" or name in schema.tables.tables

    shutil.unpack_archive(Path(__file__).with_name("released") / "0.1.0.zip", tmp_path)
    built = []
    for name in ("index", "new"):
        with Store(tmp_path / name, create=True) as store, store.read() as connection:
            context = MigrationContext.configure(connection, opts={"include_name": is_declared})
            assert compare_metadata(context, schema.tables) == []
            # Alembic compares neither full-text tables, nor partial indexes' conditions, nor these options.
            rows = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
            rest = "(?:USING|WHERE) .*|AUTOINCREMENT|WITHOUT ROWID"
            built.append({name: re.findall(rest, sql) for name, sql in rows})
    assert built[0] == built[1]


def test_only_a_migration_loads_alembic(tmp_path):
    opening = "Store(sys.argv[1], create=True); Store(sys.argv[1])"
    script = f"import sys; from db.store import Store; {opening}; sys.exit('alembic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0


def test_a_missing_index_is_not_made_by_looking_for_it(tmp_path):
    with pytest.raises(IndexUnavailable, match="indexer scan"):
        Store(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


def run_sql(folder, statement):
    with closing(sqlite3.connect(folder / DATABASE)) as connection, connection:
        connection.execute(statement)


def newer(folder):
    Store(folder, create=True).close()
    run_sql(folder, "UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (newer, "newer version.*9999"),
        (lambda folder: run_sql(folder, "CREATE TABLE recipes (name)"), "another program"),
        (lambda folder: (folder / DATABASE).write_bytes(b"not a database" * 100), "damaged"),
    ],
)
def test_a_database_that_cannot_be_used_is_refused_untouched(tmp_path, make, words):
    make(tmp_path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(IndexUnavailable, match=words):
        Store(tmp_path, create=True)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_draft(tmp_path):
    count = select(func.count()).select_from(schema.corrections)
    with build_index(tmp_path, [Made("a.jpg")]) as store, store.write() as writing:
        userdata.correct(writing, {1: 2})
        with Store(tmp_path) as other, other.read() as reading:
            assert (writing.scalar(count), reading.scalar(count)) == (1, 0)


def test_a_database_that_cannot_grow_says_so_and_keeps_what_it_had(tmp_path):
    def overfill(store):
        with store.write() as connection:
            userdata.save_search(connection, userdata.SavedSearch("small", "dog"), {}, overwrite=False)
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
            userdata.save_search(
                connection, userdata.SavedSearch("large", "dog " * 10**5), {}, overwrite=False
            )

    with build_index(tmp_path, [Made("a.jpg")]) as store:
        with pytest.raises(IndexUnavailable, match="disk is full"):
            overfill(store)
        with store.read() as connection:
            assert userdata.list_searches(connection) == []
            assert connection.scalar(select(func.count()).select_from(schema.pictures)) == 1
