"""Builds indexes of 100,000 and 1,000,000 made-up pictures.

    python -m benchmarks.million DATA WORK

Each picture blends the embeddings of four pictures of scenes-train, and takes the labelled people and objects
and a caption of the strongest. The people get one of some 30,000 bent copies of real bodies. Keywords follow
Zipf's law over 50,000 words. The first 100,000 go through the scan's own writes. SQLite copies their rows to
nine more roots, which is several times quicker, and each copy gets a blend, a hash and a fingerprint of its
own. It needs about 10 GB in WORK.
"""

import argparse
import hashlib
import itertools
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from benchmarks.million_bodies import real_bodies, with_body
from db import analyses, files, pictures, roots, schema
from db.description import Description
from db.folders import folder_ids
from db.outcomes import Analysis, Reading
from db.store import Store
from db.tokens import words
from db.words import COLUMNS
from detector.findings import Box, Findings, Person, Skin, Thing
from detector.record import to_json
from detector.steps import VERSIONS
from devtools import datasets, embeddings
from search.arrays import Ids, Vector
from search.query.text import SMALL_WORDS

SIZES = (100_000, 1_000_000)

_WRITTEN = SIZES[0]
_BATCH = 5000
_VOCABULARY = 50_000
_VARIANTS = 5
_IN_A_FOLDER = 200
_CAMERAS = [f"{maker} {model}" for maker in ("Canon", "Nikon", "Sony", "Apple") for model in range(10, 25)]


def index_folder(work: Path, size: int) -> Path:
    return work / f"{size}.index"


class Maker:
    def __init__(self, folder: Path, work: Path) -> None:
        self._scenes = datasets.load(folder)
        names = datasets.categories(folder)
        self._records = made_records(self._scenes, names, work)
        real = embeddings.of_pictures(folder, work)
        self._mean = real.mean(axis=0)
        self._offsets = real - self._mean
        said = Counter(w for scene in self._scenes for c in scene.entry.get("captions", ()) for w in words(c))
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
        invented = list(map("".join, itertools.product(syllables, repeat=3)))
        random.Random(0).shuffle(invented)
        common = [word for word, _ in said.most_common() if word not in SMALL_WORDS]
        self._keywords = (common + invented)[:_VOCABULARY]
        self._odds = list(itertools.accumulate(1 / rank for rank in range(3, _VOCABULARY + 3)))

    def write(self, store: Store, first: int) -> None:
        """A batch of pictures, the same for the same `first` id."""
        chance, ids = random.Random(first), range(first, first + _BATCH)
        sources = (np.array(ids) - 1) % _WRITTEN % len(self._scenes)
        vectors = [vector.tobytes() for vector in self._blends(sources, first).astype("<f2")]
        root_id = roots.enter(
            store, f"/photos-{first // _WRITTEN}" if first > _WRITTEN else "/photos"
        ).root_id
        with store.write() as connection:
            connection.exec_driver_sql("PRAGMA cache_size = -200000")
            if first > _WRITTEN:
                _copy(connection, root_id, ids, vectors)
                return
            readings = [self._reading(id_, source, chance) for id_, source in zip(ids, sources, strict=True)]
            files.record_files(connection, root_id, readings)
            done = [
                Analysis(
                    id_,
                    VERSIONS["neural"],
                    self._records[(id_ - 1) % len(self._records)],
                    _fingerprint(id_),
                    vector,
                )
                for id_, vector in zip(ids, vectors, strict=True)
            ]
            analyses.record_analyses(connection, done)

    def _blends(self, strongest: Ids, seed: int) -> Vector:
        """They lie as far from the mean as real ones do; plain averages would crowd round it."""
        draw = np.random.default_rng(seed)
        sources = draw.integers(len(self._scenes), size=(len(strongest), 4))
        sources[:, 0] = strongest
        weights = -np.sort(-draw.dirichlet([4] * 4, len(strongest)).astype(np.float32))
        offsets = (weights[:, None] @ self._offsets[sources])[:, 0]
        reach = np.linalg.norm(self._offsets[strongest], axis=1) / np.linalg.norm(offsets, axis=1)
        blends = self._mean + offsets * reach[:, None]
        return blends / np.linalg.norm(blends, axis=1, keepdims=True)

    def _reading(self, id_: int, source: int, chance: random.Random) -> Reading:
        entry, folder = self._scenes[source].entry, id_ // _IN_A_FOLDER
        year = 1995 + folder % 30
        keywords = chance.choices(self._keywords, cum_weights=self._odds, k=chance.randrange(11))
        description = Description(
            caption=chance.choice(entry.get("captions", [None])),
            keywords=tuple(dict.fromkeys(keywords)),
            camera=_CAMERAS[folder % 59],
            taken=f"{year}-{1 + folder // 30 % 12:02}-{chance.randint(1, 28):02}T12:{id_ % 60:02}:00",
            gps=(chance.uniform(35, 60), chance.uniform(-10, 30)) if id_ % 2 else None,
            rating=chance.choice([None, None, None, 1, 2, 3, 4, 5]),
        )
        path = f"{year}/{self._keywords[-1 - folder]}/IMG_{id_ % 10_000:04}.jpg"
        digest = hashlib.blake2b(path.encode(), digest_size=16).digest()
        return Reading(path, "made-up", digest, "JPEG", entry["width"], entry["height"], description)


def _copy(connection: Connection, root_id: int, ids: range, vectors: list[bytes]) -> None:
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
    connection.exec_driver_sql("INSERT INTO embeddings VALUES (?, ?)", list(zip(ids, vectors, strict=True)))


def made_records(scenes: Sequence[datasets.Labelled], names: dict[int, str], work: Path) -> list[str]:
    """Those of all the scenes, several times over and each time with other bodies."""
    bodies, chance = real_bodies(scenes, work), random.Random(0)
    return [
        to_json(
            replace(each, people=tuple(with_body(person, bodies, chance) for person in each.people))
        ).decode()
        for each in [_findings(scene, names) for scene in scenes] * _VARIANTS
    ]


def _findings(scene: datasets.Labelled, names: dict[int, str]) -> Findings:
    def box(label: dict[str, Any]) -> Box:
        return Box(*label["bbox"])

    others = (each for each in scene.annotations if each["category_id"] != datasets.PERSON)
    covered = sum(each["bbox"][2] * each["bbox"][3] for each in scene.noticeable)
    share = min(1, covered / scene.entry["width"] / scene.entry["height"]) / 4
    return Findings(
        scene.entry["width"],
        scene.entry["height"],
        presence="person" if scene.noticeable else "unsure" if scene.people else "clear",
        people=tuple(Person(box(each), 1) for each in scene.noticeable),
        objects=tuple(Thing(names[each["category_id"]], box(each), 1) for each in others),
        monochrome=False,
        skin=Skin(share, 1, share),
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
                maker = maker or Maker(data / "scenes-train", work)
                maker.write(store, first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    build(given.data, given.work)
