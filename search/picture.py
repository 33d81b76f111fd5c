"""One picture of an index, with all that is known of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, Table, Text, select, type_coerce
from ujson import loads

from db import schema
from db.description import Description, from_json
from db.folders import Place
from db.store import Store
from detector.errors import UnreadablePicture
from detector.findings import Candidate, Findings, Person, Presence, Thing
from detector.record import Json, findings_from_record
from search.arrays import among
from search.reasons import Reason

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class Picture:
    id: int
    path: str
    """The file that stands for it, which is the first of `files`."""
    files: tuple[str, ...] = field(repr=False)
    relative_files: tuple[str, ...] = field(repr=False)
    """The same files, from the folder that was scanned."""
    offline: bool = field(repr=False)
    hash: bytes = field(repr=False)
    thumbnail: Path | None = field(repr=False)
    description: Description = field(repr=False)
    found: Callable[[], Json] = field(repr=False, compare=False)
    """Gives a new record of its findings. Taking every body apart would take most of a page's time."""
    presence: Presence | None
    count: int | None
    """This and `presence` follow the user's correction."""
    corrected: bool = field(repr=False)
    why: tuple[Reason, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def findings(self) -> Findings:
        """As the detector made them, but that a picture corrected to `clear` has only candidates."""
        return findings_from_record(self.found())

    @property
    def width(self) -> int:
        return self.findings.width

    @property
    def height(self) -> int:
        return self.findings.height

    @property
    def people(self) -> tuple[Person, ...]:
        return self.findings.people

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.findings.candidates

    @property
    def objects(self) -> tuple[Thing, ...]:
        return self.findings.objects

    @property
    def title(self) -> str | None:
        return self.description.title

    @property
    def caption(self) -> str | None:
        return self.description.caption

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.description.keywords

    @property
    def taken(self) -> str | None:
        return self.description.taken

    def __hash__(self) -> int:
        return self.id

    def record(self) -> Json:
        """The picture as plain JSON values."""
        described = vars(self.description) | {"custom": dict(self.description.custom)}
        return {
            "id": self.id,
            "path": self.path,
            "files": list(self.files),
            "offline": self.offline,
            **{name: list(value) if isinstance(value, tuple) else value for name, value in described.items()},
            **self.found(),
            "presence": self.presence,
            "count": self.count,
            "corrected": self.corrected,
            "why": [reason.text for reason in self.why],
        }

    def draw(self, side: int = 1024) -> Image:
        """The picture with its findings drawn on it, at most `side` pixels long.

        It is drawn on the thumbnail when the file is out of reach.
        """
        from detector.decoding import decode
        from detector.drawing import draw

        try:
            image = decode(self.path, side).image
        except (OSError, UnreadablePicture):
            if self.thumbnail is None:
                raise
            image = decode(self.thumbnail, side).image
        image.thumbnail((side, side))
        return draw(image, self.findings)


def load_pictures(store: Store, ids: Sequence[int]) -> list[Picture]:
    """In the order of `ids`, without those that are unknown or have no file left."""
    pictures, files, corrections = schema.pictures, schema.files, schema.corrections
    main = select(pictures, schema.descriptions.c.description, corrections.c["count"].label("correction"))
    main = main.select_from(pictures.join(schema.descriptions).outerjoin(corrections))
    paths = (
        select(
            files.c.picture_id, files.c.id, files.c.root_id, schema.roots.c.path.label("root"), files.c.path
        )
        .join_from(files, schema.roots)
        .where(among(files.c.picture_id, ids), files.c.state != "missing")
    )
    with store.read() as connection:
        rows = {row.id: row for row in connection.execute(main.where(among(pictures.c.id, ids)))}
        own_files: defaultdict[int, list[Any]] = defaultdict(list)
        for file in connection.execute(paths):
            own_files[file.picture_id].append(file)
        found = {table.name: _found(connection, table, ids) for table in _FOUND}
    return [
        _picture(store, rows[id_], own_files[id_], {name: each[id_] for name, each in found.items()})
        for id_ in ids
        if id_ in own_files and id_ in rows
    ]


_FOUND = (schema.people, schema.candidates, schema.objects)


def _found(connection: Connection, table: Table, ids: Sequence[int]) -> defaultdict[int, list[Any]]:
    """Each picture's rows in order, with their JSON left as text."""
    query = select(*(type_coerce(each, Text) if each.name in ("box", "body") else each for each in table.c))
    found = defaultdict(list)
    for row in connection.execute(query.where(among(table.c.picture_id, ids)).order_by(*table.primary_key)):
        found[row[0]].append(row[1:])
    return found


def _record(row: Row[Any], found: dict[str, list[Any]]) -> Json:
    """What `findings_record` gave, from the rows that it became."""
    people, candidates, objects = (found[table.name] for table in _FOUND)
    if row.correction == 0:
        people, candidates = [], people + candidates
    skin = {"share": row.skin_share, "regions": row.skin_regions, "largest_region": row.skin_largest_region}
    return {
        **{name: row._mapping[name] for name in ("width", "height", "presence", "count")},
        "people": [
            {"id": n, "box": loads(box), "score": score, **loads(body)} for n, box, score, body in people
        ],
        "candidates": [{"box": loads(box), "score": score} for _, box, score, *_ in candidates],
        "objects": [{"name": name, "box": loads(box), "score": score} for _, name, box, score in objects],
        "space": row.space.split(",") if row.space else [],
        "monochrome": row.monochrome,
        "skin": None if row.skin_share is None else skin,
    }


def _picture(store: Store, row: Row[Any], files: list[Row[Any]], found: dict[str, list[Any]]) -> Picture:
    presence, count = row.presence, row._mapping["count"]
    if row.correction is not None:
        presence, count = "person" if row.correction else "clear", row.correction
    files = sorted(files, key=lambda file: (file.id != row.file_id, file.root, file.path))
    paths = tuple(Place(file.root_id, file.root, file.path).absolute() for file in files)
    return Picture(
        id=row.id,
        path=paths[0],
        files=paths,
        relative_files=tuple(file.path for file in files),
        offline=row.offline,
        hash=row.hash,
        thumbnail=store.thumbnail_path(row.hash) if row.thumbnail_version else None,
        description=from_json(row.description),
        found=partial(_record, row, found),
        presence=presence,
        count=count,
        corrected=row.correction is not None,
    )
