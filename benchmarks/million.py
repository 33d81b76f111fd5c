"""Builds indexes of 100,000 and 1,000,000 made-up pictures.

    python -m benchmarks.million DATA WORK

Each picture has the findings and a caption of one in a scan of scenes-test. Its embedding, and each of its
people's, is that one's blended with three others. Keywords follow Zipf's law over 50,000 words. The first
100,000 go through the scan's own writes. SQLite copies their rows to nine more roots, which is several times
quicker, and each copy gets blends, a hash and a fingerprint of its own. It needs about 12 GB in WORK.
"""

import argparse
import hashlib
import itertools
import random
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, func, select

from db import analyses, files, pictures, roots, schema
from db.description import Description
from db.folders import folder_ids
from db.outcomes import Reading
from db.store import Store
from db.tokens import words
from db.words import COLUMNS
from detector.findings import Findings
from devtools import datasets
from devtools.scans import scanned
from search.arrays import NUMBER_BITS, Ids, Vector
from search.caches.vectors import fetch, of_people, of_pictures
from search.query.text import SMALL_WORDS
from search.storing import as_analysis

SIZES = (100_000, 1_000_000)

_WRITTEN = SIZES[0]
_BATCH = 5000
_VOCABULARY = 50_000
_IN_A_FOLDER = 200
_CAMERAS = [f"{maker} {model}" for maker in ("Canon", "Nikon", "Sony", "Apple") for model in range(10, 25)]


def index_folder(work: Path, size: int) -> Path:
    return work / f"{size}.index"


class Maker:
    def __init__(self, folder: Path, work: Path) -> None:
        captions = {each.path.name: each.entry.get("captions", []) for each in datasets.load(folder)}
        with scanned(folder / "images", work / f"{folder.name}.index") as index:
            self._real = list(index.search())
            keys = [each.id << NUMBER_BITS | person.id for each in self._real for person in each.people]
            with index.store.read() as connection:
                ids = np.array([each.id for each in self._real])
                self._embeddings = fetch(of_pictures, connection, ids << NUMBER_BITS)
                self._appearances = fetch(of_people, connection, np.array(keys))
        counts = [len(each.people) for each in self._real]
        self._people = np.split(np.arange(len(keys)), np.cumsum(counts)[:-1])
        self._captions = [captions[Path(each.path).name] for each in self._real]
        said = Counter(word for each in self._captions for caption in each for word in words(caption))
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
        invented = list(map("".join, itertools.product(syllables, repeat=3)))
        random.Random(0).shuffle(invented)
        common = [word for word, _ in said.most_common() if word not in SMALL_WORDS]
        self._keywords = (common + invented)[:_VOCABULARY]
        self._odds = list(itertools.accumulate(1 / rank for rank in range(3, _VOCABULARY + 3)))

    def write(self, store: Store, first: int) -> None:
        """A batch of pictures, the same for the same `first` id."""
        chance, ids = random.Random(first), range(first, first + _BATCH)
        sources = (np.array(ids) - 1) % _WRITTEN % len(self._real)
        people = [self._people[source] for source in sources]
        appearances = _blends(self._appearances, np.concatenate(people), first)
        split = np.split(appearances, np.cumsum(list(map(len, people)))[:-1])
        blended = [
            as_analysis(id_, Findings(0, 0, embedding=whole, appearances=own))
            for id_, whole, own in zip(ids, _blends(self._embeddings, sources, first), split, strict=True)
        ]
        root_id = roots.enter(
            store, f"/photos-{first // _WRITTEN}" if first > _WRITTEN else "/photos"
        ).root_id
        with store.write() as connection:
            connection.exec_driver_sql("PRAGMA cache_size = -200000")
            if first > _WRITTEN:
                _copy(connection, root_id, ids)
                for table, name in {"embeddings": "embedding", "appearances": "appearances"}.items():
                    rows = [(each.picture_id, getattr(each, name)) for each in blended]
                    connection.exec_driver_sql(f"INSERT INTO {table} VALUES (?, ?)", rows)
                return
            readings = [self._reading(id_, source, chance) for id_, source in zip(ids, sources, strict=True)]
            files.record_files(connection, root_id, readings)
            real = (self._real[source] for source in sources)
            done = [
                replace(
                    each, versions=own.versions, record=own.found, fingerprint=_fingerprint(each.picture_id)
                )
                for each, own in zip(blended, real, strict=True)
            ]
            analyses.record_analyses(connection, done)

    def _reading(self, id_: int, source: int, chance: random.Random) -> Reading:
        real, folder = self._real[source], id_ // _IN_A_FOLDER
        year = 1995 + folder % 30
        keywords = chance.choices(self._keywords, cum_weights=self._odds, k=chance.randrange(11))
        description = Description(
            caption=chance.choice(self._captions[source] or [None]),
            keywords=tuple(dict.fromkeys(keywords)),
            camera=_CAMERAS[folder % 59],
            taken=f"{year}-{1 + folder // 30 % 12:02}-{chance.randint(1, 28):02}T12:{id_ % 60:02}:00",
            gps=(chance.uniform(35, 60), chance.uniform(-10, 30)) if id_ % 2 else None,
            rating=chance.choice([None, None, None, 1, 2, 3, 4, 5]),
        )
        path = f"{year}/{self._keywords[-1 - folder]}/IMG_{id_ % 10_000:04}.jpg"
        digest = hashlib.blake2b(path.encode(), digest_size=16).digest()
        return Reading(path, "made-up", digest, "JPEG", real.width, real.height, description)


def _blends(real: Vector, strongest: Ids, seed: int) -> Vector:
    """They lie as far from the mean as real ones do; plain averages would crowd round it. Zeros stay so."""
    known, draw = real.any(axis=1), np.random.default_rng(seed)
    mean = real[known].mean(axis=0)
    sources = draw.choice(np.flatnonzero(known), (len(strongest), 4))
    sources[:, 0] = strongest
    weights = -np.sort(-draw.dirichlet([4] * 4, len(strongest)).astype(np.float32))
    offsets = (weights[:, None] @ (real - mean)[sources])[:, 0]
    reach = np.linalg.norm(real[strongest] - mean, axis=1) / np.linalg.norm(offsets, axis=1)
    blends = mean + offsets * reach[:, None]
    return blends / np.linalg.norm(blends, axis=1, keepdims=True) * known[strongest, None]


def _copy(connection: Connection, root_id: int, ids: range) -> None:
    shift = ids[0] // _WRITTEN * _WRITTEN
    first, last = ids[0] - shift, ids[-1] - shift
    driver = connection.connection.driver_connection
    driver.create_function("fingerprint_of", 1, _fingerprint)
    driver.create_function("hash_of", 1, lambda id_: hashlib.blake2b(b"%d" % id_, digest_size=16).digest())
    originals = connection.execute(
        select(schema.folders.c.id, schema.folders.c.path).where(schema.folders.c.root_id == 1)
    )
    paths = dict(originals.all())
    copies = folder_ids(connection, root_id, set(paths.values()))
    driver.create_function("folder_of", 1, lambda id_: copies[paths[id_]])
    changes = {
        **{name: f"{name} + {shift}" for name in ("rowid", "id", "file_id", "picture_id")},
        "hash": f"hash_of(id + {shift})",
        "fingerprint": f"fingerprint_of(id + {shift})",
        "folder_id": "folder_of(folder_id)",
        "root_id": str(root_id),
        "revision": str(pictures.count_up(connection, "revision")),
    }
    plain = (schema.pictures, schema.files, schema.descriptions, schema.findings)
    tables = {table.name: table.c.keys() for table in plain}
    tables |= dict.fromkeys(("stems", "spellings"), ("rowid", *COLUMNS))
    for table, columns in tables.items():
        values = ", ".join(changes.get(column, column) for column in columns)
        connection.exec_driver_sql(
            f"INSERT INTO {table}({', '.join(columns)}) SELECT {values} "
            f"FROM {table} WHERE {columns[0]} BETWEEN {first} AND {last}"
        )


def _fingerprint(id_: int) -> int:
    """One in a hundred is shared with the picture before."""
    return int.from_bytes(
        hashlib.blake2b(b"%d" % (id_ - (id_ % 100 == 0)), digest_size=8).digest(), signed=True
    )


def build(data: Path, work: Path, largest: int = SIZES[-1]) -> None:
    """Goes on where an earlier run stopped."""
    maker = None
    for smaller, size in itertools.pairwise((0, *SIZES[: SIZES.index(largest) + 1])):
        folder = index_folder(work, size)
        if smaller and not folder.exists():
            shutil.copytree(index_folder(work, smaller), folder)
        with Store(folder, create=True) as store:
            with store.read() as connection:
                built = connection.scalar(select(func.max(schema.pictures.c.id))) or 0
            for first in range(built + 1, size, _BATCH):
                maker = maker or Maker(data / "scenes-test", work)
                maker.write(store, first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    build(given.data, given.work)
