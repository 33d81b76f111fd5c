"""Joining a catalogue's rows to pictures by the files that they name."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from db import catalogue, pictures, roots
from db.description import Description, merge
from db.folders import Place
from db.status import Problem
from db.store import Store
from indexer.metadata.catalogue import CatalogueError, Row, read_catalogue
from indexer.metadata.sidecars import fold
from indexer.scanning.crawl import reaches
from indexer.scanning.disk import file_stamp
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
        stamp = catalogue_stamp(path)  # First, so that an edit during the reading is seen by the next scan.
        return cls(path, stamp or "", read_catalogue(path))


@dataclass
class _Fit:
    """The pictures that fit a row best so far. A lower rank is a closer fit."""

    row: Row
    rank: tuple[int, int] | None = None
    pictures: set[int] = field(default_factory=set)


def join_catalogues(
    store: Store, places: Sequence[Place], at_hand: Catalogue | None, summary: Summary
) -> None:
    """Join the catalogues that these places remember, if they were edited or pictures arrived since.

    `at_hand` is one that has been read already.
    """
    due: dict[tuple[str, str], set[Place]] = defaultdict(set)
    with store.read() as connection:
        arrivals = catalogue.arrivals(connection)
        for place in places:
            for path, told in roots.read_options(connection, place.root_id).items():
                given_for = Place(place.root_id, place.root, path)
                if reaches(place, given_for) or reaches(given_for, place):
                    for file, (stamp, joined_to) in told.get("catalogues", {}).items():
                        now = at_hand.stamp if at_hand and at_hand.path == file else catalogue_stamp(file)
                        if now and (now, arrivals) != (stamp, joined_to):
                            due[file, stamp].add(given_for)
    for (file, stamp), where in due.items():
        try:
            source = at_hand if at_hand and at_hand.path == file else Catalogue.read(file)
        except CatalogueError as error:
            summary.unmatched.append(Problem(file, f"its earlier values are kept. {error}"))
        else:
            # Unless the catalogue changed, a picture keeps its row even if its file has taken another's name.
            _join(store, source, list(where), summary, arrivals, replace=source.stamp != stamp)


def catalogue_stamp(path: str) -> str | None:
    try:
        return file_stamp(os.stat(path))
    except OSError:
        return None


def _join(
    store: Store,
    source: Catalogue,
    places: Sequence[Place],
    summary: Summary,
    arrivals: int,
    *,
    replace: bool,
) -> None:
    """Store the rows that name exactly one picture. With `replace`, list the others in the summary."""
    values: dict[int, list[Description]] = defaultdict(list)
    for fit in _fit_rows(store, source, places):
        if len(fit.pictures) == 1:
            values[fit.pictures.pop()].append(fit.row.description)
        elif replace:
            why = (
                f"fits {len(fit.pictures)} different pictures; give its folder too"
                if fit.pictures
                else "matches no file"
            )
            summary.unmatched.append(Problem(fit.row.file, f"line {fit.row.line} {why}"))
    for batch in pictures.batches(values):
        with store.write() as connection:
            merged = {each: merge(values[each]) for each in batch}
            name = os.path.basename(source.path)
            summary.catalogued += len(catalogue.record_values(connection, name, merged, replace=replace))
    pictures.settle(store)
    with store.write() as connection:
        for place in places:
            options = roots.read_options(connection, place.root_id)
            options[place.path].setdefault("catalogues", {})[source.path] = [source.stamp, arrivals]
            roots.write_options(connection, place.root_id, options)


def _fit_rows(store: Store, source: Catalogue, places: Sequence[Place]) -> list[_Fit]:
    fits = [_Fit(row) for row in source.rows]
    # By the name with its folder too, or rows for a thousand `001.jpg` would each be tried on all of them.
    by_ending = defaultdict(list)
    for fit in fits:
        by_ending[_ending(fit.row.file)].append(fit)
    with store.read() as connection:
        for place in places:
            bases = [_slashed(each) for each in (place.absolute(), place.root, os.path.dirname(source.path))]
            for path, picture_id in catalogue.named_pictures(connection, place):
                file = _slashed(place.absolute(path))
                folder, name = _ending(file)
                for key in {
                    (each, stem) for each in (folder, "") for stem in (name, posixpath.splitext(name)[0])
                }:
                    for fit in by_ending.get(key, ()):
                        _consider(fit, _rank(fit.row.file, file, bases), picture_id)
    return fits


def _consider(fit: _Fit, rank: tuple[int, int] | None, picture_id: int) -> None:
    if rank is not None and (fit.rank is None or rank < fit.rank):
        fit.rank, fit.pictures = rank, set()
    if rank is not None and rank == fit.rank:
        fit.pictures.add(picture_id)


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
