"""The embedding of what a query asks for: words, an indexed picture, a file or an upload."""

import hashlib
import os
import re
import threading
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import select

from db.roots import locate
from db.schema import files, pictures
from db.store import Store
from db.tokens import printable
from detector.errors import UnreadablePicture
from search.arrays import Vector
from search.caches.vectors import read_vectors
from search.picture import load_pictures

if TYPE_CHECKING:
    from detector import Detector
    from detector.decoding import Source
    from detector.networks.text import TextEncoder

_UPLOAD = "upload-"
_UPLOADS_KEPT = 256
_CROP_SOURCE_SIDE = 2048


class UnusableExample(Exception):
    """The message tells the user why `like:` cannot use it."""


class Examples:
    """Loads a network only when a query cannot do without it."""

    def __init__(self, store: Store, models: Path | None, outside_files: bool) -> None:
        self.outside_files = outside_files
        self.of_text = lru_cache(1024)(self._encode)
        self._store = store
        self._models = models
        self._uploads: dict[str, Vector] = {}
        self._lock = threading.Lock()  # Two threads must not each load a network.

    def of_picture(self, example: str) -> Vector:
        if numbers := re.fullmatch(r"(\d{1,15})(?:#(\d{1,6}))?", example):
            return self._of_person(*map(int, numbers.groups())) if numbers[2] else self._of_id(int(example))
        if re.fullmatch(f"{_UPLOAD}[0-9a-f]+", example):
            if (vector := self._uploads.get(example)) is None:
                raise UnusableExample("That uploaded picture is no longer kept. Add it again.")
            return vector
        return self._of_path(example)

    def add(self, data: bytes) -> str:
        name = _UPLOAD + hashlib.blake2b(data, digest_size=6).hexdigest()
        vector = self._embed(data)
        with self._lock:
            self._uploads.pop(name, None)
            self._uploads[name] = vector
            if len(self._uploads) > _UPLOADS_KEPT:
                del self._uploads[next(iter(self._uploads))]
        return name

    def _of_id(self, picture_id: int) -> Vector:
        with self._store.read() as connection:
            found = list(read_vectors(connection, pictures.c.id == picture_id))
        return found[0][1][0] if found else self._of_person(picture_id, None)

    def _of_person(self, picture_id: int, number: int | None) -> Vector:
        """From the picture's file: one of its people, or with no number all of it."""
        from detector.decoding import decode

        picture = next(iter(load_pictures(self._store, [picture_id])), None)
        if picture is None:
            raise UnusableExample(f"There is no picture {picture_id} in this index.")
        if number is not None and not 1 <= number <= len(picture.people):
            raise UnusableExample(
                f"Picture {picture_id} has no person {number}: it has {len(picture.people)}."
            )
        try:
            image = decode(picture.path, _CROP_SOURCE_SIDE).image
        except (OSError, UnreadablePicture) as error:
            raise UnusableExample(f"Picture {picture_id} cannot be read: {error}.") from error
        if number is not None:
            x, y, width, height = (
                side * image.width / picture.width for side in picture.people[number - 1].box
            )
            image = image.crop((int(x), int(y), int(x + width) + 1, int(y + height) + 1))
        return self._embed(image)

    def _of_path(self, typed: str) -> Vector:
        try:
            os.fsencode(typed)
            path = (os.path.realpath if self.outside_files else os.path.abspath)(os.path.expanduser(typed))
        except ValueError as error:
            raise UnusableExample("No file can have that name.") from error
        with self._store.read() as connection:
            place = locate(connection, path)
            picture_id = place and connection.scalar(
                select(files.c.picture_id).where(
                    files.c.root_id == place.root_id, files.c.path == place.path, files.c.state != "missing"
                )
            )
        if picture_id:
            return self._of_id(picture_id)
        if not self.outside_files:
            raise UnusableExample("like: takes the id or the path of an indexed picture here, or an upload.")
        if not os.path.isfile(path):
            raise UnusableExample(f"There is no file {printable(path)}.")
        try:
            return self._embed(path)
        except (OSError, UnreadablePicture) as error:
            raise UnusableExample(f"{printable(path)} cannot be read: {error}.") from error

    def _encode(self, text: str) -> Vector:
        with self._lock:
            vector: Vector = self._text_encoder.encode([text])[0]
        return vector

    def _embed(self, source: "Source") -> Vector:
        with self._lock:
            return self._detector.embed(source)

    @cached_property
    def _text_encoder(self) -> "TextEncoder":
        from detector.networks.text import TextEncoder

        return TextEncoder(self._models)

    @cached_property
    def _detector(self) -> "Detector":
        from detector import Detector

        return Detector(models=self._models)
