"""What is recorded of each counted person, as arrays with a row for each: words, joints and shapes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from db.pictures import batches
from search.arrays import NUMBER_BITS, Ids, Mask, mask_of
from search.caches.cache import Arrays, Change
from search.caches.columns import SKIN_STEPS
from search.caches.records import MAIN, Brief, BriefPerson, briefs
from search.content import poses, shapes
from search.loading import records

Source = Callable[[Change], Iterator[Arrays]]
"""Gives batches of `keys` and other arrays, of which there is at least one."""


class Trait(NamedTuple):
    """Words of which a person has some."""

    words: Sequence[str]
    of: Callable[[BriefPerson, Brief], Iterable[str | None]]


@dataclass(frozen=True)
class PersonRows:
    arrays: Arrays

    @property
    def keys(self) -> Ids:
        """Each row's picture and the person's number in it, in rising order."""
        return self.arrays["keys"]

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def pictures(self) -> Ids:
        return self.keys >> NUMBER_BITS

    def number(self, row: int) -> int:
        return int(self.keys[row]) % (1 << NUMBER_BITS)

    def rows_of(self, picture_id: int) -> range:
        return range(*self.keys.searchsorted(np.array([picture_id, picture_id + 1]) << NUMBER_BITS))

    def find(self, keys: Ids) -> tuple[Ids, Mask]:
        """The rows of those `keys` that are here, and which they are: a scan may have changed the others."""
        rows = self.keys.searchsorted(keys)
        found = rows < len(self)
        found[found] = self.keys[rows[found]] == keys[found]
        return rows[found], found

    def before(self, picture_id: int) -> "PersonRows":
        end = self.rows_of(picture_id).start
        return self if end == len(self) else self.only(slice(end))

    def only(self, rows: Mask | slice) -> "PersonRows":
        return PersonRows({name: array[rows] for name, array in self.arrays.items()})

    def pack(self) -> Arrays:
        return self.arrays

    @classmethod
    def update(cls, read: Source, old: "PersonRows | None", change: Change) -> "PersonRows":
        parts = list(read(change))
        new = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        del parts
        if not old:
            order = np.argsort(new["keys"], kind="stable")
            return cls({name: new.pop(name)[order] for name in list(new)})
        kept = np.flatnonzero(~mask_of(change.ids, change.size)[old.keys >> NUMBER_BITS])
        keys = np.concatenate([old.keys[kept], new.pop("keys")])
        order = np.argsort(keys, kind="stable")
        # Each array is copied once, with any old row standing in where a new one goes.
        sources, places = np.pad(kept, (0, len(keys) - len(kept)))[order], np.flatnonzero(order >= len(kept))
        arrays = {name: old[name].take(sources, axis=0) for name in new}
        for name, array in arrays.items():
            array[places] = new[name][order[places] - len(kept)]
        return cls({"keys": keys[order], **arrays})


def read_traits(traits: Mapping[str, Trait], change: Change) -> Iterator[Arrays]:
    """A picture with no people has one blank row, so that a test of people has a place for every picture."""
    bits = [(trait.of, {word: 1 << n for n, word in enumerate(trait.words)}) for trait in traits.values()]
    kinds = {"keys": np.int64, "person": bool, "skin": np.int16, "rank": np.float32}
    row = np.dtype([*kinds.items(), *((name, np.uint16) for name in traits)])

    def rows(picture_id: int, picture: Brief) -> Iterator[tuple[Any, ...]]:
        if not picture.people:
            yield picture_id << NUMBER_BITS, False, -1, 0, *[0] * len(bits)
        for number, person in enumerate(picture.people, 1):
            skin = -1 if person.skin_share is None else round(person.skin_share * SKIN_STEPS)
            rank = float(MAIN) * picture.is_main(person) + picture.quality(person)
            words = [sum([bit.get(word or "", 0) for word in of(person, picture)]) for of, bit in bits]
            yield picture_id << NUMBER_BITS | number, True, skin, rank, *words

    table = np.fromiter((each for picture in briefs(change) for each in rows(*picture)), row)
    yield {name: table[name] for name in (*kinds, *traits)}


def _packed(name: str, pack: Callable[[Sequence[Any]], Arrays], change: Change) -> Iterator[Arrays]:
    """Only for the people who have any joints, or an outline."""
    person = msgspec.defstruct("Person", [(name, Any)])
    decode = msgspec.json.Decoder(msgspec.defstruct("Record", [("people", list[person], [])])).decode  # type: ignore[valid-type]
    for batch in chain([[]], batches(records(change.connection, change.rows))):
        found = {
            picture_id << NUMBER_BITS | number: value
            for picture_id, record in batch
            for number, each in enumerate(decode(record).people, 1)  # type: ignore[attr-defined]
            if (value := getattr(each, name))
        }
        yield {"keys": np.array(list(found), np.int64), **pack(list(found.values()))}


read_poses = partial(_packed, "joints", poses.pack)
read_shapes = partial(_packed, "outline", shapes.pack)
