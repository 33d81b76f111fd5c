"""What a query gives as its example: words, an indexed picture, a file or an upload, or a person in one."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import exists, select

from db.roots import locate
from db.schema import files, pictures
from db.store import Store
from db.tokens import printable
from detector.errors import UnreadablePicture
from detector.findings import Findings, Person
from detector.silhouette.vector import shape_vector
from detector.steps import Engine
from search.arrays import Vector
from search.caches.vectors import read_vectors
from search.content.external import ExternalImage, drawn_outline
from search.content.poses import Joints, is_pose
from search.content.prompts import stored_prompts
from search.loading import load_pictures
from search.picture import Picture

if TYPE_CHECKING:
    from detector import Detector
    from detector.decoding import Decoded, Source
    from detector.networks.text import TextEncoder

_UPLOAD = "upload-"
_OUTSIDE_KEPT = 24
_CROP_SOURCE_SIDE = 2048


class UnusableExample(Exception):
    """The message tells the user why a query cannot use it."""


class Examples:
    """Loads a network only when a query cannot do without it."""

    def __init__(self, store: Store, models: Path | None, outside_files: bool) -> None:
        self.outside_files = outside_files
        # With a condition, whoever asks for a text that is being encoded waits for that answer.
        self.of_text = cached(LRUCache(1024), condition=threading.Condition())(self._encode)
        self._store = store
        self._models = models
        self._detector = cache(self._new_detector)
        self._outside: LRUCache[object, ExternalImage] = LRUCache(_OUTSIDE_KEPT)
        self._outside_lock = threading.Lock()
        self._text_lock = threading.Lock()  # Two threads must not each load a network.
        self._text_loaded = False
        self._picture_lock = threading.Lock()

    def begin(self, texts: Sequence[str]) -> None:
        """Encodes on another thread, while the caller looks up words and tests filters.

        The network is never loaded there: that may mean a download, which must show and be interruptible.
        """
        if texts and self._text_loaded:
            threading.Thread(target=lambda: list(map(self.of_text, texts))).start()

    def add(self, data: bytes) -> str:
        name = _UPLOAD + hashlib.blake2b(data, digest_size=6).hexdigest()
        self._kept(name, data)
        return name

    def upload(self, name: str) -> ExternalImage:
        with self._outside_lock:
            if (picture := self._outside.get(name)) is None:
                raise UnusableExample("That uploaded picture is no longer kept. Add it again.")
        return picture

    def findings(self, example: str) -> Findings:
        """The people of the example's picture, among which `#2` chooses."""
        return self._find(example)[0].findings

    def of_picture(self, example: str) -> Vector:
        picture, number = self._find(example)
        if isinstance(picture, ExternalImage):
            if number is None:
                return picture.embedding
            image = picture.decoded.image
        else:
            with self._store.read() as connection:
                stored = list(read_vectors(connection, pictures.c.id == picture.id))
            if stored and number is None:
                embedding: Vector = stored[0][1][0]
                return embedding
            from detector.decoding import decode

            with _reading(_name(picture)):
                image = decode(picture.path, _CROP_SOURCE_SIDE).image
        if number is not None:
            scale = image.width / picture.findings.width
            x, y, width, height = (side * scale for side in _numbered(picture, number).box)
            image = image.crop((int(x), int(y), int(x + width) + 1, int(y + height) + 1))
        return self._embed(image)

    def of_pose(self, example: str) -> Joints:
        picture, number = self._find(example)
        return _person(picture, number, "joints", lambda person: is_pose(person.joints)).joints

    def of_shape(self, example: str) -> Vector:
        picture, number = self._find(example)
        outline = picture.drawing if isinstance(picture, ExternalImage) and number is None else ()
        if isinstance(picture, Picture) and not (number or any(each.outline for each in picture.people)):
            with _reading(_name(picture)):
                outline = drawn_outline(picture.path)
        outline = outline or _person(picture, number, "outline", lambda person: bool(person.outline)).outline
        vector = shape_vector(outline)
        if not np.isfinite(vector).all():
            raise UnusableExample(f"The outline in {_name(picture).lower()} is too small to compare.")
        return vector

    def _find(self, example: str) -> tuple[Picture | ExternalImage, int | None]:
        """The picture, and the number of the person if one is given."""
        whole, hash_sign, number = example.rpartition("#")
        if not (hash_sign and re.fullmatch("[0-9]{1,6}", number)):
            return self._picture(example), None
        try:
            return self._picture(example), None  # A file's name may end so.
        except UnusableExample:
            return self._picture(whole), int(number)

    def _picture(self, name: str) -> Picture | ExternalImage:
        if re.fullmatch(r"\d{1,15}", name):
            return self._indexed(int(name))
        if re.fullmatch(f"{_UPLOAD}[0-9a-f]+", name):
            return self.upload(name)
        return self._at_path(name)

    def _indexed(self, picture_id: int) -> Picture:
        for picture in load_pictures(self._store, [picture_id]):
            return picture
        raise UnusableExample(f"There is no picture {picture_id} in this index.")

    def _at_path(self, typed: str) -> Picture | ExternalImage:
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
            return self._indexed(picture_id)
        if not self.outside_files:
            raise UnusableExample(
                "An example here is the id or the path of an indexed picture, or an upload."
            )
        if not os.path.isfile(path):
            raise UnusableExample(f"There is no file {printable(path)}.")
        with _reading(printable(path)):
            status = os.stat(path)
            return self._kept((path, status.st_ino, status.st_size, status.st_ctime_ns), path)

    def _kept(self, key: object, source: "Source") -> ExternalImage:
        with self._outside_lock:
            picture = self._outside.get(key)
        picture = picture or ExternalImage(source, self._embed, self._analyse)
        with self._outside_lock:
            self._outside[key] = picture
        return picture

    def _encode(self, text: str) -> Vector:
        if (stored := stored_prompts().get(text)) is not None:
            return stored
        with self._text_lock:
            vector: Vector = self._text_encoder.encode([text])[0]
        self._text_loaded = True
        return vector

    def _embed(self, source: "Source") -> Vector:
        with self._picture_lock:
            return self._detector("neural").embed(source)

    def _analyse(self, decoded: "Decoded") -> Findings:
        """An index that the classic engine made is searched with no download."""
        made_by = pictures.c.people_version.startswith
        with self._store.read() as connection:
            classic = connection.scalar(
                select(~exists().where(made_by("neural/")) & exists().where(made_by("classic/")))
            )
        with self._picture_lock:
            return self._detector("classic" if classic else "neural").analyse(decoded, ["people"])

    @cached_property
    def _text_encoder(self) -> "TextEncoder":
        from detector.networks.text import TextEncoder

        return TextEncoder(self._models)

    def _new_detector(self, engine: Engine) -> "Detector":
        from detector import Detector

        return Detector(engine, models=self._models)


def _name(picture: Picture | ExternalImage) -> str:
    return f"Picture {picture.id}" if isinstance(picture, Picture) else "That picture"


def _numbered(picture: Picture | ExternalImage, number: int) -> Person:
    people = picture.findings.people
    if not 1 <= number <= len(people):
        raise UnusableExample(f"{_name(picture)} has no person {number}: it has {len(people)}.")
    return people[number - 1]


def _person(
    picture: Picture | ExternalImage, number: int | None, needed: str, has: Callable[[Person], bool]
) -> Person:
    """With no number, the most prominent one who has what is needed."""
    people = picture.findings.people if number is None else [_numbered(picture, number)]
    for person in filter(has, people):
        return person
    if not people:
        raise UnusableExample(f"{_name(picture)} has no counted person.")
    raise UnusableExample(
        f"{_name(picture)} has no {needed} for {f'person {number}' if number else 'anyone'}."
    )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, UnreadablePicture) as error:
        raise UnusableExample(f"{name} cannot be read: {error}.") from error
