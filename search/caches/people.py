"""What is recorded of each counted person, as arrays with a row for each: words, joints and shapes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from db.pictures import batches
from detector.findings import Box
from detector.posture.words import POSES, SHOTS, VIEWS
from search.arrays import Ids, Mask, mask_of
from search.caches.cache import Arrays, Change
from search.caches.columns import SKIN_STEPS
from search.content import poses, shapes
from search.loading import records

WORDS = {"pose": POSES, "shot": SHOTS, "view": VIEWS}
"""By the field that they serve."""
BITS = {word: 1 << place for place, word in enumerate(word for each in WORDS.values() for word in each)}

_NUMBER_BITS = 16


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


class _Traits(msgspec.Struct):
    """Just so much of a person."""

    box: Box = Box(0, 0, 0, 0)
    poses: tuple[str, ...] = ()
    shot: str | None = None
    view: str | None = None
    skin_share: float | None = None


class _Joints(msgspec.Struct):
    joints: dict[str, tuple[float, float, float]]


class _Outline(msgspec.Struct):
    outline: list[list[float]]


def _people(change: Change, kind: type[Any], blank: Any = None) -> Iterator[tuple[Ids, list[Any]]]:
    """The keys and records of the changed pictures' people. The first batch is empty.

    A picture with no people has the `blank`, if there is one.
    """
    decode = msgspec.json.Decoder(msgspec.defstruct("People", [("people", list[kind], [])])).decode  # type: ignore[valid-type]
    yield np.zeros(0, np.int64), []
    for batch in batches(records(change.connection, change.rows)):
        found = {}
        for picture_id, record in batch:
            people = decode(record).people  # type: ignore[attr-defined]
            numbered = enumerate(people, 1) if people or blank is None else [(0, blank)]
            found.update({picture_id << _NUMBER_BITS | number: person for number, person in numbered})
        yield np.array(list(found), np.int64), list(found.values())


def _traits(change: Change) -> Iterator[Arrays]:
    """A picture with no people has one blank row, so that a test of people has a place for every picture."""
    for keys, people in _people(change, _Traits, _Traits()):
        words = [sum(BITS.get(word, 0) for word in (*each.poses, each.shot, each.view)) for each in people]
        skins = [-1 if each.skin_share is None else round(each.skin_share * SKIN_STEPS) for each in people]
        areas = np.array([each.box.width * each.box.height for each in people], np.float32)
        yield {
            "keys": keys,
            "words": np.array(words, np.min_scalar_type(sum(BITS.values()))),
            "skin": np.array(skins, np.int16),
            "size": np.sqrt(areas).clip(1, 60_000).astype(np.float16),
            "person": keys % (1 << _NUMBER_BITS) > 0,
        }


def _packed(kind: type[Any], pack: Callable[[Sequence[Any]], Arrays], change: Change) -> Iterator[Arrays]:
    """Only for the people who have any joints, or an outline."""
    for keys, people in _people(change, kind):
        values = [msgspec.structs.astuple(each)[0] for each in people]
        yield {"keys": keys[list(map(bool, values))], **pack(list(filter(None, values)))}


update_traits = partial(PersonRows.update, _traits)
update_poses = partial(PersonRows.update, partial(_packed, _Joints, poses.pack))
update_shapes = partial(PersonRows.update, partial(_packed, _Outline, shapes.pack))
