"""The full-text tables of `db.words`, and a number that tells this index's caches from another's."""

from alembic import op

revision = "0002"
down_revision = "0001"

_COLUMNS = (
    "keyword, title, caption, headline, name, place, catalogue, file, folder, creator, rights, camera, custom"
)


def upgrade() -> None:
    for table in ("stems", "spellings"):
        op.execute(f"CREATE VIRTUAL TABLE {table} USING fts5({_COLUMNS}, tokenize=ascii, columnsize=0)")
    op.execute("CREATE VIRTUAL TABLE vocabulary USING fts5vocab(spellings, row)")
    op.execute("INSERT INTO counters (name, value) VALUES ('identity', random())")
