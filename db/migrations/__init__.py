"""The index's formats. Each file in versions/ is named for its revision, as in `0001_tables.py`."""

from pathlib import Path

from sqlalchemy import Connection

_HERE = Path(__file__).parent


def revisions() -> list[str]:
    """Oldest first. Read from the file names, because importing Alembic would slow every command."""
    return sorted(script.name.partition("_")[0] for script in (_HERE / "versions").glob("[0-9]*.py"))


def upgrade(connection: Connection) -> None:
    """Migrate to the latest format inside the connection's transaction, so wholly or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_HERE).replace("%", "%%"))
    command.upgrade(config, "head")
