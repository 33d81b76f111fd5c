"""The example that a query names: an indexed picture, a file or an upload, or a person in one."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import select

from db.roots import locate
from db.schema import examples, files, pictures
from db.store import Store
from db.tokens import printable
from detector.errors import UnreadablePicture
from detector.findings import Person
from detector.silhouette.vector import shape_vector
from detector.steps import given
from search.arrays import NUMBER_BITS, Vector
from search.caches.vectors import fetch, of_people, of_pictures
from search.content.external import UPLOAD, ExternalImage, drawn_outline
from search.content.networks import Networks
from search.content.poses import Joints, is_pose
from search.loading import load_pictures
from search.picture import Picture

_CROP_SOURCE_SIDE = 2048
_KEPT = 24


class UnusableExample(Exception):
    """The message tells the user why a query cannot use it."""


class Examples:
    def __init__(self, store: Store, networks: Networks, outside_files: bool) -> None:
        self.outside_files = outside_files
        self._store = store
        self._networks = networks

        @cached(LRUCache(_KEPT), key=lambda name, _: name, lock=threading.Lock())
        def kept(name: object, source: Callable[[], str | bytes]) -> ExternalImage:
            return ExternalImage(source(), networks)

        self._open = kept

    def add(self, data: bytes) -> str:
        """The name by which a query finds this upload, while it is among the last few."""
        name = UPLOAD + hashlib.blake2b(data, digest_size=6).hexdigest()
        self._open(name, lambda: data)
        return name

    def upload(self, name: str) -> ExternalImage:
        def saved() -> bytes:
            with self._store.read() as connection:
                data: bytes | None = connection.scalar(select(examples.c.data).where(examples.c.name == name))
            if not data:
                raise UnusableExample("That uploaded picture is no longer kept. Add it again.")
            return data

        return self._open(name, saved)

    def named_in(self, query: str) -> dict[str, bytes]:
        """The uploads that a query names, each as a file that stands for it."""
        return {name: self.upload(name).as_file() for name in re.findall(f"{UPLOAD}[0-9a-f]{{12}}", query)}

    def of_picture(self, example: str) -> Vector:
        picture, number = self._find(example)
        if isinstance(picture, ExternalImage):
            if number is None:
                return picture.embedding
            image = picture.decoded.image
        else:
            with self._store.read() as connection:
                stored = list(of_pictures(connection, pictures.c.id == picture.id))
            if stored and number is None:
                embedding: Vector = stored[0][1][0]
                return embedding
            with _reading(_name(picture)):
                image = picture.image(_CROP_SOURCE_SIDE)
        if number is not None:
            scale = image.width / picture.findings.width
            x, y, width, height = (side * scale for side in _numbered(picture, number).box)
            image = image.crop((int(x), int(y), int(x + width) + 1, int(y + height) + 1))
        return self._networks.embed(image)

    def of_outfit(self, example: str) -> tuple[Vector, int | None]:
        """A person's appearance, and their picture's id if it is in the index."""
        picture, number = self._find(example)
        if isinstance(picture, Picture):
            if picture.people and "appearances" not in given(picture.versions):
                raise UnusableExample(
                    f"{_name(picture)} needs a scan with the neural engine, to see its outfits."
                )
            keys = picture.id << NUMBER_BITS | np.arange(1, len(picture.people) + 1)
            with self._store.read() as connection:
                rows: Vector | None = fetch(of_people, connection, keys)
        else:
            rows = picture.findings.appearances
        person = _person(picture, number, "outfit", lambda each: rows is not None and rows[each.id - 1].any())
        return cast(Vector, rows)[person.id - 1], getattr(picture, "id", None)

    def of_pose(self, example: str) -> Joints:
        picture, number = self._find(example)
        return _person(picture, number, "joints", lambda person: is_pose(person.joints)).joints

    def of_shape(self, example: str) -> Vector:
        picture, number = self._find(example)
        outline = picture.drawing if isinstance(picture, ExternalImage) and number is None else ()
        if isinstance(picture, Picture) and not (number or any(each.outline for each in picture.people)):
            with _reading(_name(picture)):
                outline = drawn_outline(picture.read())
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
        if re.fullmatch(f"{UPLOAD}[0-9a-f]+", name):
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
            return self._open((path, status.st_ino, status.st_size, status.st_ctime_ns), lambda: path)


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
