"""The user's own data, as methods of `Index`. Each change has an `id` that `undo` takes."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import msgspec
from sqlalchemy import exists, select

from db import analyses, history, schema, thumbnails, userdata
from db.errors import InvalidUserData
from db.history import Change
from db.store import Store
from db.userdata import SavedSearch
from detector.edits import SAME_PERSON, Edits, Mark, in_shares, roster, shown
from detector.errors import DetectorError, UnreadablePicture
from detector.findings import Box, Findings, Joint, Person
from detector.record import rounded
from detector.skeleton import JOINTS
from detector.steps import Plan, Strength, given, strength
from detector.thumbnail import with_thumbnail
from search.content.examples import Examples
from search.content.networks import Networks
from search.loading import load_pictures, unedited
from search.ordering import SORTS
from search.picture import Picture
from search.results import Results
from search.storing import as_analysis

Pictures = str | Results | Iterable[int | Picture]
"""A query, its results, or any pictures or ids."""
Teachable = Pictures | Iterable[tuple[int, int]]
"""Or single people, each as a picture's id and their number."""

_T = TypeVar("_T")
_TURN = "turn a picture"


class Editing(ABC):
    store: Store
    examples: Examples
    networks: Networks

    @abstractmethod
    def search(self, query: str = "") -> Results: ...

    @abstractmethod
    def picture(self, picture_id: int) -> Picture: ...

    def tag(
        self,
        pictures: Pictures,
        *,
        add: Iterable[str] = (),
        remove: Iterable[str] = (),
        rating: int | None = None,
    ) -> Change:
        """Add and remove keywords. A `rating` is 1 to 5, 0 for no stars, or -1 for rejected."""
        ids = self._ids(pictures)
        add, remove = ([each] if isinstance(each, str) else [*each] for each in (add, remove))
        with self.store.write() as connection:
            return userdata.tag(connection, ids, add, remove, rating)

    def check(self, pictures: Pictures, done: bool = True) -> Change:
        """Mark that their people have been looked over."""
        ids = self._ids(pictures)
        with self.store.write() as connection:
            return userdata.check(connection, ids, done)

    def correct(self, counts: Mapping[int, int | None], *, overwrite: bool = True) -> Change:
        """Set how many people pictures show, by id. None takes a correction back.

        Without `overwrite`, pictures that are corrected or edited already stay as they are.
        """
        with self.store.write() as connection:
            done = () if overwrite else [p.id for p in load_pictures(self.store, [*counts]) if p.corrected]
            return userdata.correct(connection, {n: counts[n] for n in counts.keys() - done})

    def corrections(self, pictures: Pictures) -> dict[int, int]:
        ids = self._ids(pictures)
        with self.store.read() as connection:
            return userdata.read_corrections(connection, ids)

    def add_person(self, picture_id: int, box: Sequence[float]) -> Change:
        """Someone who was missed. Their joints, outline and face are found at once."""
        picture = self.picture(picture_id)
        mark = self._described(picture, _box(box, picture))
        return self._edit(picture, "add a person", None, lambda *_: mark)

    def accept(self, picture_id: int, candidate: int) -> Change:
        """Count one of the picture's `candidates`, numbered from 1."""
        picture = self.picture(picture_id)
        return self.add_person(picture_id, _numbered(picture.candidates, candidate, picture, "candidate").box)

    def remove_person(self, picture_id: int, number: int) -> Change:
        return self._edit(self.picture(picture_id), "remove a person", number, lambda m, _: Mark(m.box, True))

    def move_person(
        self,
        picture_id: int,
        number: int,
        *,
        box: Sequence[float] | None = None,
        joints: Mapping[str, Sequence[float] | None] | None = None,
    ) -> Change:
        """Give a person another box, or some joints another x and y. None takes a joint away."""
        picture = self.picture(picture_id)

        def moved(mark: Mark, person: Person) -> Mark:
            new = person.box if box is None else _box(box, picture)
            if new.overlap(person.box) < SAME_PERSON:  # The body that was found is not this box's.
                mark = replace(self._described(picture, new), box=mark.box)
                person = mark.person or person
            return replace(
                mark, person=_with_joints(replace(person, box=new, edited=True), joints or {}, picture)
            )

        return self._edit(picture, "move a person", number, moved)

    def mark_covers(
        self, picture_id: int, added: Iterable[Sequence[float]] = (), lifted: Iterable[Sequence[float]] = ()
    ) -> Change:
        """The boxes that anonymised copies also cover, and those that they leave, in place of any before."""
        picture = self.picture(picture_id)
        more, fewer = (tuple(_box(each, picture) for each in boxes) for boxes in (added, lifted))
        with self.store.write() as connection:
            found, edits, _ = unedited(connection, picture_id)
            stored = _stored(replace(_fitted(edits, found), covers_added=more, covers_lifted=fewer))
            change = userdata.setting(connection, schema.edits, {picture_id: stored})
            return history.record(connection, "mark covers", change)

    def turn(self, picture_id: int, degrees: int) -> Change:
        """Turn a picture clockwise from how it is shown now, and find its people again. The file stays."""
        if degrees % 90:
            raise InvalidUserData("A picture turns by 90, 180 or 270 degrees.")
        picture = self.picture(picture_id)
        try:
            picture.check()
        except UnreadablePicture as error:  # Its findings and its thumbnail could not be made again.
            raise InvalidUserData(f"Picture {picture_id} cannot be turned: {error}.") from error
        with self.store.write() as connection:
            turn = userdata.setting(connection, schema.turns, {picture_id: (picture.turned + degrees) % 360})
            change = history.record(connection, _TURN, turn)
        self._analyse_again(self.picture(picture_id))
        return change

    def teach(self, name: str, *, yes: Teachable = (), no: Teachable = ()) -> Change:
        """Add examples to a category for `taught:`. A query with a body term gives the people who match."""
        right, wrong = self._examples(yes), self._examples(no)
        if both := right & wrong:
            raise InvalidUserData(f"Picture {min(both)[0]} is among both the right and the wrong examples.")
        with self.store.write() as connection:
            change = userdata.teach(
                connection, name, dict.fromkeys(right, True) | dict.fromkeys(wrong, False)
            )
            if not (right or userdata.has_examples(connection, change.name or name)):
                raise InvalidUserData(f"“{name}” needs at least one right example.")
        return change

    def categories(self) -> dict[str, int]:
        """Each taught category's number of answers."""
        with self.store.read() as connection:
            return userdata.list_categories(connection)

    def delete_category(self, name: str) -> Change:
        with self.store.write() as connection:
            return userdata.teach(connection, name, None)

    def sets(self) -> dict[str, int]:
        """Each set's number of pictures."""
        with self.store.read() as connection:
            return userdata.list_sets(connection)

    def add_to_set(self, name: str, pictures: Pictures) -> Change:
        ids = self._ids(pictures)
        with self.store.write() as connection:
            return userdata.add_to_set(connection, name, ids)

    def remove_from_set(self, name: str, pictures: Pictures | None = None) -> Change:
        """With no pictures, it deletes the set."""
        ids = None if pictures is None else self._ids(pictures)
        with self.store.write() as connection:
            return userdata.remove_from_set(connection, name, ids)

    def searches(self) -> list[SavedSearch]:
        with self.store.read() as connection:
            return userdata.list_searches(connection)

    def save_search(
        self, name: str, query: str, *, sort: str = "best", loose: bool = False, overwrite: bool = False
    ) -> Change:
        """It keeps the uploads that the query names. Raises `NameInUse`, unless `overwrite`."""
        if sort not in SORTS:
            raise InvalidUserData(f"sort is one of {', '.join(SORTS)}, not {sort!r}.")
        search, uploads = SavedSearch(name, query, sort, loose), self.examples.named_in(query)
        with self.store.write() as connection:
            return userdata.save_search(connection, search, uploads, overwrite=overwrite)

    def delete_search(self, name: str) -> Change:
        with self.store.write() as connection:
            return userdata.delete_search(connection, name)

    def can_undo(self, change: int) -> bool:
        """False once it has been undone, or has left the history."""
        with self.store.read() as connection:
            return bool(connection.scalar(select(exists().where(schema.history.c.id == change))))

    def undo(self, change: int | None = None) -> Change:
        """Take back the change with this id, or else the latest."""
        with self.store.write() as connection:
            undone = history.undo(connection, change)
        for picture in load_pictures(self.store, undone.pictures if undone.label == _TURN else ()):
            self._analyse_again(picture)
        return undone

    def _ids(self, pictures: Pictures) -> list[int]:
        chosen = self.search(pictures) if isinstance(pictures, str) else pictures
        if isinstance(chosen, Results):
            return [*chosen.ids.tolist()]
        return [each.id if isinstance(each, Picture) else int(each) for each in chosen]

    def _examples(self, chosen: Teachable) -> set[tuple[int, str]]:
        """Each picture's id, with a person's box as the table of answers holds it."""
        found = set()
        for each in self.search(chosen) if isinstance(chosen, str) else chosen:
            whose, number = each if isinstance(each, tuple) else (each, 0)
            picture = whose if isinstance(whose, Picture) else self.picture(whose)
            numbers = [number] if number else picture.matched_people
            people = [_numbered(picture.people, n, picture, "person") for n in numbers]
            boxes = [json.dumps(in_shares(person.box, picture.findings)) for person in people]
            found |= {(picture.id, box) for box in boxes or [""]}
        return found

    def _edit(
        self, picture: Picture, label: str, number: int | None, change: Callable[[Mark, Person], Mark]
    ) -> Change:
        """Change the mark of the person with this number or, with None, add one."""
        with self.store.read() as connection:
            before = found, edits, count = unedited(connection, picture.id)
        if "people" not in given(picture.versions):
            raise InvalidUserData(f"The people of picture {picture.id} are not yet analysed. Scan it first.")
        fitted = _fitted(edits, found)
        # Those whom a count of 0 has hidden stay away.
        entries = [
            (each, Mark(mark.box, True) if count == 0 else mark) for each, mark in roster(found, fitted)
        ]
        marks = [mark for _, mark in entries]
        people = [(place, person) for place, entry in enumerate(entries) if (person := shown(*entry))]
        if number is None:
            marks.append(change(Mark(Box(0, 0, 0, 0)), Person(Box(0, 0, 0, 0), 0)))
        else:
            place, person = _numbered(people, number, picture, "person")
            marks[place] = change(marks[place], person)
        # A typed count stays for as long as it says more than the boxes do.
        boxes = len(people) + (number is None)
        kept = count if count and (count > boxes if number is None else count != boxes) else None
        with self.store.write() as connection:
            if unedited(connection, picture.id) != before:
                raise InvalidUserData(f"Picture {picture.id} has just been changed. Try again.")
            stored = {picture.id: _stored(replace(fitted, marks=tuple(marks)))}
            new_count = userdata.setting(connection, schema.corrections, {picture.id: kept})
            return history.record(
                connection, label, userdata.setting(connection, schema.edits, stored), new_count
            )

    def _described(self, picture: Picture, box: Box) -> Mark:
        """With their file out of reach, a person is a box alone."""
        plan = _plan(picture)
        try:
            decoded = picture.decoded(plan.side)
        except UnreadablePicture:
            return Mark(box, person=Person(box, 1, edited=True))
        with self.networks.detector(plan) as detector:
            found = detector.describe(decoded, box, picture.people)
        appearance = b"" if found.appearances is None else found.appearances[0].astype("<f2").tobytes()
        person = replace(found.people[0], box=box, edited=True)
        return Mark(box, person=person, face=found.faces[0] if found.faces else None, appearance=appearance)

    def _analyse_again(self, picture: Picture) -> None:
        """After a turn. What cannot be done now, the next scan does."""
        with self.store.read() as connection:
            degrees = userdata.read_turn(connection, picture.id)
        plan = _plan(picture)
        try:
            decoded = picture.decoded(plan.side).turned(-picture.turned % 360)
            with self.networks.detector(plan) as detector:
                hinted = replace(decoded, suggested_turn=picture.description.turn or 0)
                [found] = detector.analyse_many([hinted], turns=[degrees])
        except DetectorError:
            with self.store.write() as connection:
                analyses.set_versions(connection, {picture.id: dict.fromkeys(picture.versions)})
            return
        found, jpeg = with_thumbnail(found, decoded)
        with self.store.write() as connection:
            thumbnails.save_thumbnail(self.store, picture.hash, jpeg)
            analyses.record_analyses(connection, [as_analysis(picture.id, found)])


def _plan(picture: Picture) -> Plan:
    """The analysis that it has had. An index of the classic engine needs no download."""
    engine = Strength.CLASSIC if strength(picture.versions) is Strength.CLASSIC else Strength.NEURAL
    return Plan(engine).keeping(picture.versions)


def _fitted(edits: Edits | None, found: Findings) -> Edits:
    return edits.fitted_to(found) if edits else Edits(found.width, found.height, found.turned)


def _stored(edits: Edits) -> str | None:
    if edits.marks or edits.covers_added or edits.covers_lifted:
        return msgspec.json.encode(rounded(edits)).decode()
    return None


def _numbered(listed: Sequence[_T], number: int, picture: Picture, noun: str) -> _T:
    if not 0 < number <= len(listed):
        raise InvalidUserData(f"Picture {picture.id} has no {noun} {number}.")
    return listed[number - 1]


def _numbers(typed: Sequence[float], count: int, meaning: str) -> list[float]:
    if len(typed) != count or not all(map(math.isfinite, typed)):
        raise InvalidUserData(f"{meaning}, in pixels.")
    return list(map(float, typed))


def _box(typed: Sequence[float], picture: Picture) -> Box:
    """The part that lies in the picture."""
    x, y, width, height = _numbers(typed, 4, "A box is x, y, width and height")
    left, top = max(x, 0), max(y, 0)
    box = Box(left, top, min(x + width, picture.width) - left, min(y + height, picture.height) - top)
    if min(box.width, box.height) < 1:
        raise InvalidUserData("That box holds no part of the picture.")
    return box


def _with_joints(person: Person, moved: Mapping[str, Sequence[float] | None], picture: Picture) -> Person:
    """The segments' ends go with their joints."""
    joints, segments = dict(person.joints), dict(person.segments)
    for name, place in moved.items():
        if name not in JOINTS:
            raise InvalidUserData(f"There is no joint “{name}”. Choose from {', '.join(JOINTS)}.")
        old = joints.pop(name, None)
        if place is not None:
            x, y = _numbers(place[:2], 2, "A joint is x and y")
            joints[name] = Joint(min(max(x, 0), picture.width), min(max(y, 0), picture.height), 1)
        for part, segment in [*segments.items()]:
            for end in ("start", "end"):
                if old and math.dist(getattr(segment, end), old[:2]) < 1:
                    del segments[part]
                    if place is not None:
                        segments[part] = msgspec.structs.replace(segment, **{end: joints[name][:2]})
                    break
    inferred = tuple(name for name in person.inferred if name not in moved)
    return replace(person, joints=joints, segments=segments, inferred=inferred)
