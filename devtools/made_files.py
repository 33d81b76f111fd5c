"""Folders of small drawn pictures, and what an index shows of them."""

import io
import os
import random
import time
from pathlib import Path
from types import SimpleNamespace

from PIL import Image
from sqlalchemy import select, true

from db import schema, userdata
from db.description import from_json
from db.store import Store
from detector.record import from_json as from_record
from search import Index
from search.loading import records
from search.status import read_status

TINY = (8, 6)
"""So small that its analysis costs next to nothing."""


def drawing(seed, size=TINY):
    """A picture that no other seed gives."""
    return Image.frombytes("RGB", (4, 3), random.Random(seed).randbytes(36)).resize(size)


def xmp(*keywords):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def jpeg(seed, *keywords, size=TINY, taken=None):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    data = io.BytesIO()
    drawing(seed, size).save(data, "JPEG", exif=exif, **({"xmp": xmp(*keywords)} if keywords else {}))
    return data.getvalue()


def dng(seed, taken=None):
    """A real, tiny RAW file."""
    import numpy as np
    import tifffile

    mosaic = np.random.default_rng(seed).integers(0, 4096, (96, 128), dtype=np.uint16)
    tags = [
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
        (33422, "B", 4, (0, 1, 1, 2)),  # CFAPattern
        (50717, "I", 1, 4095),  # WhiteLevel
        *([(0x9003, "s", 0, taken)] if taken else []),
    ]
    data = io.BytesIO()
    tifffile.imwrite(data, mosaic, photometric="cfa", extratags=tags, metadata=None)
    return data.getvalue()


class Collection:
    """A folder and its index. Files are named by their paths in the folder."""

    def __init__(self, folder: Path, executor):
        self.root = folder / "photos"
        self.index = folder / "index"
        self.executor = executor
        self.root.mkdir(parents=True)

    def put(self, path, data=None):
        """Write a file; by default a picture of its own."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jpeg(ascii(path)) if data is None else data)
        return file

    def add(self, *paths):
        for path in paths:
            self.put(path)

    def scan(self, *folders, **settings):
        from indexer import scan

        return scan(
            folders or self.root, self.index, **{"engine": "classic", "executor": self.executor} | settings
        )

    def status(self):
        with Index(self.index) as index:
            return read_status(index)

    def shown(self):
        """The visible pictures by the file that stands for each."""
        pictures, files = schema.pictures, schema.files
        query = select(
            pictures,
            schema.versions.c.steps,
            schema.descriptions.c.description,
            schema.corrections.c["count"].label("correction"),
        )
        query = query.select_from(pictures.join(schema.descriptions).outerjoin(schema.corrections)).join(
            schema.versions, schema.versions.c.id == pictures.c.versions_id
        )
        visible = select(files.c.id, files.c.picture_id, schema.roots.c.path, files.c.path).join(schema.roots)
        with Store(self.index) as store, store.read() as connection:
            found = {each: from_record(record) for each, record in records(connection, true())}
            rows = connection.execute(visible.where(files.c.state != "missing")).all()
            paths = {
                each: Path(os.path.relpath(Path(root, path), self.root)).as_posix()
                for each, _, root, path in rows
            }
            return {
                paths[row.file_id]: SimpleNamespace(
                    **row._asdict() | {"description": from_json(row.description)},
                    presence=found[row.id].presence,
                    count=found[row.id].count,
                    files=sorted(paths[file.id] for file in rows if file.picture_id == row.id),
                    thumbnail=store.thumbnail_path(row.hash),
                )
                for row in connection.execute(query.where(pictures.c.file_count > 0))
            }

    def correct(self, path, count):
        picture = self.shown()[path]
        with Store(self.index) as store, store.write() as connection:
            userdata.correct(connection, {picture.id: count})


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
