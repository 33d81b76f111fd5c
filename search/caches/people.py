"""What is recorded of each counted person, as arrays with a row for each: words, joints and shapes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import ujson
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Float, Text, cast, func, select

from db.schema import corrections, people, pictures
from detector.posture.words import POSES, SHOTS, VIEWS
from search.arrays import Ids, Mask, mask_of
from search.caches.cache import Arrays, Change
from search.caches.columns import SKIN_STEPS
from search.content import poses, shapes

WORDS = {"pose": POSES, "shot": SHOTS, "view": VIEWS}
"""By the field that they serve."""
BITS = {word: 1 << place for place, word in enumerate(word for each in WORDS.values() for word in each)}

_NUMBER_BITS = 16
_BATCH = 4096


@dataclass(frozen=True)
class PersonRows:
    keys: Ids
    """Each row's picture and the person's number in it, in rising order."""
    arrays: Arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def pictures(self) -> Ids:
        return self.keys >> _NUMBER_BITS

    def number(self, row: int) -> int:
        return int(self.keys[row]) % (1 << _NUMBER_BITS)

    def leaders(self, rows: Ids) -> Ids:
        """For each of these rows of a table that has everyone, the row of its picture's first person."""
        return rows - self.keys[rows] % (1 << _NUMBER_BITS) + 1

    def rows_of(self, picture_id: int) -> range:
        return range(*self.keys.searchsorted(np.array([picture_id, picture_id + 1]) << _NUMBER_BITS))

    def find(self, keys: Ids) -> tuple[Ids, Mask]:
        """The rows of those `keys` that are here, and which they are: a scan may have changed the others."""
        rows = self.keys.searchsorted(keys)
        found = rows < len(self)
        found[found] = self.keys[rows[found]] == keys[found]
        return rows[found], found

    def before(self, picture_id: int) -> "PersonRows":
        end = self.rows_of(picture_id).start
        if end == len(self):
            return self
        return PersonRows(self.keys[:end], {name: array[:end] for name, array in self.arrays.items()})

    def pack(self) -> Arrays:
        return {"keys": self.keys, **self.arrays}

    @classmethod
    def unpack(cls, arrays: Arrays) -> "PersonRows":
        return cls(arrays["keys"], {name: array for name, array in arrays.items() if name != "keys"})

    @classmethod
    def update(
        cls, read: Callable[[Change], Iterator[Arrays]], old: "PersonRows | None", change: Change
    ) -> "PersonRows":
        batches = list(read(change))
        new = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
        del batches
        if not old:
            order = np.argsort(new["keys"], kind="stable")
            return cls.unpack({name: new.pop(name)[order] for name in list(new)})
        kept = np.flatnonzero(~mask_of(change.ids, change.size)[old.keys >> _NUMBER_BITS])
        keys = np.concatenate([old.keys[kept], new.pop("keys")])
        order = np.argsort(keys, kind="stable")
        # Each array is copied once, with any old row standing in where a new one goes.
        sources, places = np.pad(kept, (0, len(keys) - len(kept)))[order], np.flatnonzero(order >= len(kept))
        arrays = {name: old[name].take(sources, axis=0) for name in new}
        for name, array in arrays.items():
            array[places] = new[name][order[places] - len(kept)]
        return cls(keys[order], arrays)


def _batches(change: Change, *columns: ColumnElement[Any], outer: bool = False) -> Iterator[Sequence[Any]]:
    """The keys and then each column, of the changed pictures' people. The first batch is empty."""
    counted = (people.c.picture_id == pictures.c.id) & corrections.c["count"].is_distinct_from(0)
    key = pictures.c.id * (1 << _NUMBER_BITS) + func.coalesce(people.c.number, 0)
    query = select(key, *columns).where(change.rows, pictures.c.file_count > 0)
    query = query.select_from(pictures.outerjoin(corrections).join(people, counted, isouter=outer))
    yield np.zeros(0, np.int64), *[()] * len(columns)
    for rows in change.connection.execute(query).partitions(_BATCH):
        keys, *others = zip(*rows, strict=True)
        yield np.array(keys, np.int64), *others


def _body(*names: str) -> ColumnElement[Any]:
    return func.json_extract(people.c.body, *(f"$.{name}" for name in names), type_=Text)


def _traits(change: Change) -> Iterator[Arrays]:
    """A picture with no people has one blank row, so that a test of people has a place for every picture."""

    @cache
    def bits(text: str | None) -> int:
        return sum(BITS.get(word, 0) for word in (text or "").split('"'))

    skin = func.coalesce(func.round(cast(_body("skin_share"), Float) * SKIN_STEPS), -1)
    area = func.coalesce(func.json_extract(people.c.box, "$[2]") * func.json_extract(people.c.box, "$[3]"), 0)
    for keys, words, skins, areas in _batches(change, _body("poses", "shot", "view"), skin, area, outer=True):
        yield {
            "keys": keys,
            "words": np.array(list(map(bits, words)), np.min_scalar_type(sum(BITS.values()))),
            "skin": np.array(skins, np.int16),
            "size": np.sqrt(np.array(areas, np.float32)).clip(1, 60_000).astype(np.float16),
            "person": keys % (1 << _NUMBER_BITS) > 0,
        }


def _packed(name: str, pack: Callable[[Sequence[Any]], Arrays], change: Change) -> Iterator[Arrays]:
    """Only for the people who have any joints, or an outline."""
    for keys, texts in _batches(change, _body(name)):
        values = ujson.loads(f"[{','.join(text or 'null' for text in texts)}]")
        yield {"keys": keys[list(map(bool, values))], **pack(list(filter(None, values)))}


update_traits = partial(PersonRows.update, _traits)
update_poses = partial(PersonRows.update, partial(_packed, "joints", poses.pack))
update_shapes = partial(PersonRows.update, partial(_packed, "outline", shapes.pack))
