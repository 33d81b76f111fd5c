"""The index's formats. Each file in versions/ is named for its revision, as in `0003_records.py`."""

from pathlib import Path

from sqlalchemy import Connection

from db import schema, words

_HERE = Path(__file__).parent


def revisions() -> list[str]:
    """Oldest first. Read from the file names, because importing Alembic would slow every command."""
    return sorted(script.name.partition("_")[0] for script in (_HERE / "versions").glob("[0-9]*.py"))


def current(connection: Connection) -> str | None:
    """None while the index has no tables."""
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def upgrade(connection: Connection) -> None:
    """Migrate to the latest format inside the connection's transaction, so wholly or not at all."""
    if current(connection) is None:
        _create(connection)
        return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, "head")


def _create(connection: Connection) -> None:
    schema.tables.create_all(connection, checkfirst=False)
    words.create_tables(connection)
    run = connection.exec_driver_sql
    run("INSERT INTO counters VALUES ('revision', 0), ('purges', 0), ('identity', random())")
    run("INSERT INTO versions VALUES (0, '{}')")
    run("INSERT INTO alembic_version VALUES (?)", (revisions()[-1],))
