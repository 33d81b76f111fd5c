"""Joining a catalogue's rows to pictures by the files that they name."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse, product
from pathlib import PurePath
from typing import Any

from sqlalchemy import Connection

from db import catalogue, pictures, roots
from db.catalogue import Values
from db.description import merge
from db.folders import Place
from db.stamps import file_stamp
from db.status import Problem
from db.store import Store
from indexer.metadata.catalogue import Row, read_catalogue
from indexer.metadata.sidecars import fold
from indexer.metadata.tables import CatalogueError
from indexer.scanning.crawl import reaches
from indexer.scanning.summary import Summary

NOT_JOINED = ("", 0)
"""A folder remembers each catalogue with its stamp and the count of arrivals at their last join."""


@dataclass(frozen=True)
class Catalogue:
    path: str
    stamp: str
    rows: Sequence[Row]

    @classmethod
    def read(cls, path: str) -> "Catalogue":
        stamp = _stamp(path)  # First, so that an edit during the reading is seen by the next scan.
        return cls(path, stamp or "", read_catalogue(path))


def join_catalogues(
    store: Store, places: Sequence[Place], at_hand: Catalogue | None, summary: Summary
) -> None:
    """Join the catalogues that these places remember, if they were edited or pictures arrived since.

    `at_hand` is one that has been read already.
    """
    with store.read() as connection:
        arrivals, remembered = catalogue.arrivals(connection), _remembered(connection)
    for file, joined in remembered.items():
        now = at_hand.stamp if at_hand and at_hand.path == file else _stamp(file)
        scanned = any(reaches(place, each) or reaches(each, place) for place in places for each in joined)
        if not (now and scanned) or all(each == [now, arrivals] for each in joined.values()):
            continue
        try:
            source = at_hand if at_hand and at_hand.path == file else Catalogue.read(file)
        except CatalogueError as error:
            summary.unmatched.append(Problem(file, f"its earlier values are kept. {error}"))
            continue
        edited = any(stamp != source.stamp for stamp, _ in joined.values())
        if edited:
            _follow_move(store, source)
        _join(store, source, list(joined), _former_name(file, remembered), summary, edited=edited)
        _remember(store, file, joined, [source.stamp, arrivals])


def forget_sheet(store: Store, path: str) -> int | None:
    """Take a catalogue's values back. Returns how many pictures had them; None if it is not known."""
    with store.read() as connection:
        remembered = _remembered(connection)
        sources = path, _former_name(path, remembered)
        stored = {source: catalogue.stored_values(connection, source) for source in sources}
    _remember(store, path, remembered.get(path, ()), None)
    for source, values in stored.items():
        _remove(store, source, values)
    pictures.settle(store)
    count = len(set().union(*stored.values()))
    return count if count or path in remembered else None


def _stamp(path: str) -> str | None:
    try:
        return file_stamp(os.stat(path))
    except OSError:
        return None


def _remembered(connection: Connection) -> dict[str, dict[Place, list[Any]]]:
    """Each catalogue, with the folders that it was given for and their last join."""
    found: dict[str, dict[Place, list[Any]]] = defaultdict(dict)
    for place, told in roots.all_options(connection).items():
        for file, joined in told.get("catalogues", {}).items():
            found[file][place] = joined
    return dict(found)


def _remember(store: Store, file: str, places: Iterable[Place], joined: list[Any] | None) -> None:
    with store.write() as connection:
        for place in places:
            options = roots.read_options(connection, place.root_id)
            known = options[place.path].get("catalogues", {}) | {file: joined}
            options[place.path]["catalogues"] = {each: last for each, last in known.items() if last}
            roots.write_options(connection, place.root_id, options)


def _former_name(file: str, remembered: Iterable[str]) -> str:
    """Version 0.1.0 stored values under a catalogue's bare name. Empty if another shares it."""
    name = os.path.basename(file)
    return "" if any(each != file and os.path.basename(each) == name for each in remembered) else name


def _follow_move(store: Store, source: Catalogue) -> None:
    """A new sheet that repeats most of one that has gone is that sheet, so it answers for its values."""
    with store.write() as connection:
        known = catalogue.sources(connection)
        if source.path in known:
            return
        rows = {row.file: row.description for row in source.rows}
        for gone in filterfalse(os.path.exists, filter(os.path.dirname, known)):
            stored = catalogue.stored_values(connection, gone).values()
            if sum(said in map(rows.get, cells) for cells, said in stored) > len(stored) / 2:
                catalogue.move_values(connection, gone, source.path)
                return


def _join(
    store: Store,
    source: Catalogue,
    places: Sequence[Place],
    former_name: str,
    summary: Summary,
    *,
    edited: bool,
) -> None:
    """Make the stored values those of the rows. Unmatched rows are listed if the sheet was `edited`."""
    with store.read() as connection:
        stored = catalogue.stored_values(connection, source.path)
        former = catalogue.stored_values(connection, former_name)
        fits, visible = _fit_rows(connection, source, places)
    owners = _owners(fits, stored)
    # Version 0.1.0 did not keep a row's name, so only its values show which row a renamed picture had.
    renamed = defaultdict(set)
    for each in former.keys() - set().union(*owners.values()):
        renamed[repr(former[each].description)].add(each)

    rows: dict[int, list[Row]] = defaultdict(list)
    for row in source.rows:
        fitting = fits[row.file]
        own = owners.get(row.file) or (set() if fitting else renamed[repr(row.description)])
        for each in own:
            rows[each].append(row)
        if own and fitting and not own & visible:
            why = "stays with the picture that had this name, until `indexer forget --missing`"
        elif not own and edited:
            why = (
                f"fits {len(fitting)} different pictures; give its folder too"
                if fitting
                else "matches no file"
            )
        else:
            continue
        summary.unmatched.append(Problem(row.file, f"line {row.line} {why}"))

    before = former | stored
    for batch in pictures.batches(rows):
        news = {}
        with store.write() as connection:
            for each in batch:
                cells = frozenset(row.file for row in rows[each])
                description = merge([row.description for row in rows[each]])
                if each not in before or before[each].description != description:
                    news[each] = Values(cells, description)
                elif before[each].cells != cells:
                    held_as = source.path if each in stored else former_name
                    catalogue.rename_values(connection, each, held_as, source.path, cells)
            if news:
                catalogue.record_values(connection, source.path, news)
        summary.catalogued += len(news)
    summary.catalogued += len(before.keys() - rows.keys())
    _remove(store, source.path, stored.keys() - rows.keys())
    _remove(store, former_name, former)
    pictures.settle(store)


def _owners(fits: Mapping[str, set[int]], stored: Mapping[int, Values]) -> dict[str, set[int]]:
    """The pictures for each name in the sheet: those that it had before, or else the one that it fits.

    So a row stays with a renamed picture, until the sheet gives that picture a row under its new name.
    """
    held = defaultdict(set)
    for each, values in stored.items():
        for cell in values.cells:
            held[cell].add(each)
    owners = {cell: fitting for cell, fitting in fits.items() if len(fitting) == 1}
    named_anew = {each for cell, fitting in owners.items() if cell not in held for each in fitting}
    for cell in held.keys() & fits.keys():
        owners[cell] = held[cell] - (named_anew - fits[cell]) or owners.get(cell) or held[cell]
    return owners


def _remove(store: Store, source: str, ids: Iterable[int]) -> None:
    for batch in pictures.batches(ids):
        with store.write() as connection:
            catalogue.remove_values(connection, source, batch)


def _fit_rows(
    connection: Connection, source: Catalogue, places: Sequence[Place]
) -> tuple[dict[str, set[int]], set[int]]:
    """For each name in the sheet, the pictures that fit it most closely; and all the pictures tried."""
    ranked: dict[str, dict[tuple[int, int], set[int]]] = {row.file: {} for row in source.rows}
    # By the name with its folder too, or rows for a thousand `001.jpg` would each be tried on all of them.
    by_ending = defaultdict(list)
    for cell in ranked:
        by_ending[_ending(cell)].append(cell)
    tried = set()
    for place in places:
        bases = [_slashed(each) for each in (place.absolute(), place.root, os.path.dirname(source.path))]
        for path, picture_id in catalogue.named_pictures(connection, place):
            tried.add(picture_id)
            file = _slashed(place.absolute(path))
            folder, name = _ending(file)
            for key in set(product((folder, ""), (name, posixpath.splitext(name)[0]))):
                for cell in by_ending.get(key, ()):
                    if rank := _rank(cell, file, bases):
                        ranked[cell].setdefault(rank, set()).add(picture_id)
    return {cell: found[min(found)] if found else set() for cell, found in ranked.items()}, tried


def _rank(typed: str, file: str, bases: Sequence[str]) -> tuple[int, int] | None:
    """How closely a row names a file: by its spelling, and then by how much of the path it gives."""
    spellings = ((typed, file), (fold(typed), fold(file)), (fold(typed), posixpath.splitext(fold(file))[0]))
    for looseness, (named, actual) in enumerate(spellings):
        starts = [fold(base) for base in bases] if looseness else bases
        if any(posixpath.normpath(posixpath.join(start, named)) == actual for start in starts):
            return looseness, 0
        if actual.endswith(f"/{named}"):
            return looseness, 1
        # The catalogue was written where the scanned folder lay somewhere else.
        if _is_absolute(named) and named.endswith(
            actual.removeprefix(posixpath.dirname(starts[0]).rstrip("/"))
        ):
            return looseness, 2
    return None


def _ending(path: str) -> tuple[str, str]:
    """A path's last folder, if it has one, and its name, both folded."""
    folder, name = posixpath.split(fold(path))
    folder = posixpath.basename(folder)
    return "" if folder == ".." else folder, name


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def _slashed(path: str) -> str:
    return PurePath(path).as_posix()
