"""The letters that each picture's words begin with. For a prefix such as `s*`, FTS5 would read most words."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

import numpy as np
from sqlalchemy import select

from db.schema import pictures
from db.words import COLUMNS, SPELLINGS
from search.arrays import Mask, resized
from search.caches.cache import Arrays, Change

LETTERS = {letter: 1 << place for place, letter in enumerate(ascii_lowercase)}


def having(index: Arrays, letter: str, columns: Sequence[str], size: int) -> Mask:
    bits = np.zeros(size, np.uint32)
    for name in index.keys() & map(_named, columns):
        bits |= resized(index[name], size)
    return bits & LETTERS[letter] > 0


def update(old: Arrays | None, change: Change) -> Arrays:
    """A bit for each letter, in those columns of the full-text index that hold any."""
    columns = {_named(name): np.zeros(change.size, np.uint32) for name in COLUMNS}
    for name, bits in old.items() if old else ():
        columns[name][: len(bits)] = bits
        columns[name][change.ids] = 0

    @lru_cache(1 << 14)
    def initials(cell: str) -> int:
        return sum(LETTERS.get(letter, 0) for letter in {word[0] for word in cell.split()})

    query = select(SPELLINGS).join(pictures, pictures.c.id == SPELLINGS.c.rowid).where(change.rows)
    for rows in change.connection.execute(query).partitions(4096):
        ids, *cells = zip(*rows, strict=True)
        for bits, own in zip(columns.values(), cells, strict=True):
            if any(own):
                bits[np.array(ids)] = list(map(initials, own))
    return {name: bits for name, bits in columns.items() if bits.any()}


def _named(column: str) -> str:
    return f"in_{column}"  # np.savez keeps "file" to itself.
