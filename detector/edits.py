"""What the user has changed about a picture's people, and the findings that result.

Edits name the detector's people by their boxes, so they hold when another model finds the people anew.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from detector.findings import Box, Candidate, Face, Findings, Framed, Person
from detector.scaling import scaled, turned_to

SAME_PERSON = 0.5
"""The overlap from which two boxes may show one person."""


@dataclass(frozen=True)
class Mark:
    """The user's word on the person at `box`. With neither `person` nor `removed`, they stay as found."""

    box: Box
    removed: bool = False
    person: Person | None = None
    face: Face | None = None
    appearance: bytes = b""
    """Little-endian float16 numbers."""


@dataclass(frozen=True)
class Edits(Framed):
    """In the picture as it was shown when the boxes were drawn."""

    marks: tuple[Mark, ...] = ()
    covers_added: tuple[Box, ...] = ()
    covers_lifted: tuple[Box, ...] = ()
    """These two are for anonymised copies."""

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or self.turned not in (0, 90, 180, 270):
            raise ValueError("Edits need a picture's size, and a turn by quarters.")

    def fitted_to(self, findings: Findings) -> "Edits":
        return scaled(turned_to(self, findings.turned), findings.width, findings.height)


def edited(findings: Findings, edits: Edits | None, count: int | None) -> Findings:
    """The one definition of who is in a picture. `count` is the user's, if they gave one."""
    if edits and edits.marks:
        findings = _with_marks(findings, roster(findings, edits))
    if count == 0:
        doubted = tuple(Candidate(each.box, each.score) for each in findings.people)
        findings = replace(_with_marks(findings, []), candidates=doubted + findings.candidates)
        return replace(findings, faces=(), face_presence="clear")
    return findings if count is None else replace(findings, presence="person")


def roster(findings: Findings, edits: Edits) -> list[tuple[Person | None, Mark]]:
    """Each person whom the detector found with a mark for them, and then the other marks."""
    marks = edits.fitted_to(findings).marks
    pairs = (
        (each.box.overlap(mark.box), each.id, m) for each in findings.people for m, mark in enumerate(marks)
    )
    unmatched, matched = dict(enumerate(marks)), {}
    for _, number, place in sorted((pair for pair in pairs if pair[0] >= SAME_PERSON), reverse=True):
        if number not in matched and place in unmatched:
            matched[number] = unmatched.pop(place)
    found = [(each, matched.get(each.id, Mark(each.box))) for each in findings.people]
    return [*found, *((None, mark) for mark in unmatched.values())]


def shown(found: Person | None, mark: Mark) -> Person | None:
    return None if mark.removed else mark.person or found


def in_shares(box: Box, findings: Findings) -> Box:
    """Of the picture as its file has it, so that it holds at any size and turn."""
    framed = Edits(findings.width, findings.height, findings.turned, covers_added=(box,))
    return scaled(turned_to(framed, 0), 1, 1).covers_added[0]


def _with_marks(findings: Findings, entries: Sequence[tuple[Person | None, Mark]]) -> Findings:
    import numpy as np

    kept = [(found, mark, person) for found, mark in entries if (person := shown(found, mark))]
    numbers = {found.id: n for n, (found, mark, _) in enumerate(kept, 1) if found}
    drawn = [mark.person.box for _, mark, _ in kept if mark.person]
    judged = drawn + [mark.box for _, mark in entries if mark.removed]

    faces, face_presence = findings.faces, findings.face_presence
    if faces is not None:
        own = [replace(mark.face, person=n) for n, (_, mark, _) in enumerate(kept, 1) if mark.face]
        faces = (
            *(
                face
                for face in _renumbered(faces, numbers)
                if not any(face.person == each.person or face.box.overlap(each.box) > 0.3 for each in own)
            ),
            *own,
        )
        face_presence = "person" if faces else "clear" if findings.faces else face_presence
        if drawn and face_presence == "clear":
            face_presence = "unsure"  # The face finder missed a whole person.

    appearances = findings.appearances
    if appearances is not None:
        rows = np.zeros((len(kept), appearances.shape[1]), np.float32)
        for row, (found, mark, _) in zip(rows, kept, strict=True):
            if len(mark.appearance) == 2 * len(row):
                row[:] = np.frombuffer(mark.appearance, "<f2")
            elif found and found.id <= len(appearances):
                row[:] = appearances[found.id - 1]
        appearances = rows

    width, height = findings.width / 3, findings.height / 3
    thirds = {
        "left": Box(0, 0, width, 3 * height),
        "right": Box(2 * width, 0, width, 3 * height),
        "top": Box(0, 0, 3 * width, height),
    }
    return replace(
        findings,
        presence="person" if kept else "clear",
        people=tuple(person for _, _, person in kept),
        candidates=tuple(
            each for each in findings.candidates if all(each.box.overlap(box) < SAME_PERSON for box in judged)
        ),
        space=tuple(third for third in findings.space if not any(map(thirds[third].overlap, drawn))),
        faces=faces,
        face_presence=face_presence,
        texts=findings.texts and tuple(replace(t, person=numbers.get(t.person or 0)) for t in findings.texts),
        appearances=appearances,
    )


def _renumbered(faces: Sequence[Face], numbers: Mapping[int, int]) -> list[Face]:
    """A false person's face goes with them."""
    return [
        replace(face, person=face.person and numbers[face.person])
        for face in faces
        if face.person is None or face.person in numbers
    ]
