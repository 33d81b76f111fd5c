"""One record and one set of versions for each picture, and tables for edits, tags and teaching."""

from alembic import op

revision = "0003"
down_revision = "0002"

_PICTURE = "picture_id INTEGER NOT NULL"
_ONE_EACH = f"{_PICTURE} PRIMARY KEY"
_OF_A_PICTURE = ", FOREIGN KEY (picture_id) REFERENCES pictures (id) ON DELETE CASCADE"
_TABLES = (
    "versions (id INTEGER NOT NULL PRIMARY KEY, steps JSON NOT NULL)",
    "findings ({one_each}, record TEXT NOT NULL)",
    "appearances ({one_each}, vectors BLOB NOT NULL)",
    "edits ({one_each}, edits TEXT NOT NULL)",
    "turns ({one_each}, degrees INTEGER NOT NULL)",
    "checked ({one_each})",
    "ratings ({one_each}, rating INTEGER NOT NULL)",
    "keywords ({picture}, keyword TEXT NOT NULL, added BOOLEAN NOT NULL, PRIMARY KEY (picture_id, keyword))"
    " WITHOUT ROWID",
    "answers (name TEXT NOT NULL, {picture}, person TEXT NOT NULL, yes BOOLEAN NOT NULL,"
    " PRIMARY KEY (name, picture_id, person))",
    "examples (name TEXT NOT NULL PRIMARY KEY, data BLOB NOT NULL)",
    "shares (token_hash BLOB NOT NULL PRIMARY KEY, name TEXT NOT NULL, created TEXT NOT NULL)",
    "history (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, rows JSON NOT NULL)",
)
_COLUMNS = (
    ("folders", "passed_over JSON"),
    ("files", "link BOOLEAN NOT NULL DEFAULT 0"),
    ("pictures", "stack INTEGER"),
    ("pictures", "replaced_in INTEGER"),
    ("pictures", "versions_id INTEGER NOT NULL DEFAULT 0"),
    ("descriptions", "copies JSON"),
    ("saved_searches", "sort TEXT NOT NULL DEFAULT 'best'"),
    ("saved_searches", "loose BOOLEAN NOT NULL DEFAULT 0"),
    ("catalogue_values", "cell TEXT"),
)
_STEPS = ("colour", "embedding", "people", "thumbnail")
_IN_THE_RECORD = (
    "presence",
    "count",
    "space",
    "monochrome",
    "skin_share",
    "skin_regions",
    "skin_largest_region",
)

# A patch leaves out the steps that have no version.
_VERSIONS = "json_patch('{{}}', json_object({}))".format(", ".join(f"'{s}', {s}_version" for s in _STEPS))
_RECORDS = """
INSERT INTO findings SELECT id, json_object(
    'width', width, 'height', height, 'presence', presence, 'count', count,
    'people', json((
        SELECT json_group_array(json_insert(
            body, '$.id', number, '$.box', json(box), '$.score', score, '$.prominence', NULL,
            '$.colours', json_object('top', NULL, 'bottom', NULL), '$.edited', json('false')
        )) FROM (SELECT * FROM people WHERE picture_id = pictures.id ORDER BY number)
    )),
    'candidates', json((
        SELECT json_group_array(json_object('box', json(box), 'score', score))
        FROM (SELECT * FROM candidates WHERE picture_id = pictures.id ORDER BY number)
    )),
    'objects', json((
        SELECT json_group_array(json_object('name', name, 'box', json(box), 'score', score))
        FROM (SELECT * FROM objects WHERE picture_id = pictures.id ORDER BY number)
    )),
    'space', json(iif(space <> '', '["' || replace(space, ',', '","') || '"]', '[]')),
    'monochrome', json(CASE monochrome WHEN 1 THEN 'true' WHEN 0 THEN 'false' END),
    'skin', json(iif(skin_share IS NULL, NULL, json_object(
        'share', skin_share, 'regions', skin_regions, 'largest_region', skin_largest_region
    )))
) FROM pictures WHERE people_version IS NOT NULL OR colour_version IS NOT NULL
"""


def upgrade() -> None:
    run = op.get_bind().exec_driver_sql
    for table in _TABLES:
        columns, _, options = table.format(picture=_PICTURE, one_each=_ONE_EACH).rpartition(")")
        run(f"CREATE TABLE {columns}{_OF_A_PICTURE * (_PICTURE in columns)}){options}")
    for table, column in _COLUMNS:
        run(f"ALTER TABLE {table} ADD COLUMN {column}")

    run(_RECORDS)
    run("INSERT INTO versions VALUES (0, '{}')")
    run(f"INSERT INTO versions (steps) SELECT {_VERSIONS} FROM pictures EXCEPT SELECT steps FROM versions")
    run(f"UPDATE pictures SET versions_id = (SELECT id FROM versions WHERE steps = {_VERSIONS})")

    run("DROP INDEX ix_pictures_versions")
    for column in (*_IN_THE_RECORD, *(f"{step}_version" for step in _STEPS)):
        run(f"ALTER TABLE pictures DROP COLUMN {column}")
    run("ALTER TABLE corrections DROP COLUMN presence")
    for table in ("people", "candidates", "objects"):
        run(f"DROP TABLE {table}")
    run("CREATE INDEX ix_pictures_versions ON pictures (versions_id) WHERE file_id IS NOT NULL")
    run("CREATE INDEX ix_answers_picture_id ON answers (picture_id)")
    unusual = "state != 'present' OR picture_id IS NULL"
    run(f"CREATE INDEX ix_files_unusual ON files (root_id, state, picture_id) WHERE {unusual}")
