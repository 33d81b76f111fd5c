"""Every field of the query language, declared once.

The parser, the caches, the help, the completions, the facets, the chips and the manual's table all come from
`FIELDS`.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from db import schema, userdata
from db.dates import MONTHS
from db.description import Description, taken_span
from db.schema import pictures
from db.tokens import field_name
from detector.clothes import COLOUR_NAMES
from detector.networks.labels import OBJECT_NAMES
from detector.posture.words import POSES, SHOTS, VIEWS
from detector.prominence import BLURRED
from search.caches.columns import (
    SKIN_STEPS,
    UNANALYSED,
    Declared,
    Described,
    Found,
    Stored,
    counted,
    date_number,
)
from search.caches.people import Trait
from search.caches.records import Brief, BriefPerson
from search.caches.registry import Layout
from search.caches.tags import FOLDERS, FORMATS, Source, described, found
from search.loading import CORRECTED
from search.query import readers
from search.query.filters import Term
from search.query.nodes import Node
from search.query.readers import Reader, free_text, words_in
from search.query.similarity import Like, Looks, OutfitLike, ShapeLike, Taught
from search.query.someone import Someone
from search.query.text import About, read_words
from search.query.values import Misread, Value, quote
from search.query.wording import DATES, Wording, compares, example, says, spaced


@dataclass(frozen=True)
class Field:
    name: str
    reader: Reader
    wording: Wording
    help: str
    samples: tuple[str, ...] = ()
    """With none, its choices are the examples."""
    choices: Collection[str] = ()
    """Values to offer. A field with `tags` or `names` offers the collection's own instead."""
    facet: str | None = None
    """The heading, if results are counted by its `bins`, `trait` or `tags`."""
    mistaken_as: tuple[str, ...] = ()
    """Other names that people try for it."""
    needs: str | None = None
    """The field of the record that it reads, where a picture may not have been examined for that."""
    columns: Declared = field(default_factory=dict)
    """Numbers of each picture."""
    trait: Trait | None = None
    """Words for each person."""
    tags: Source | None = None
    """Values that pictures share."""
    whole: bool = False
    """Whether it takes `=` to ask for one of its tags as a whole."""
    bins: Mapping[str, str] = field(default_factory=dict)
    """The values of its facet, by their labels."""
    names: Callable[[Connection], Mapping[str, int]] | None = None
    """The names that the user has made for it."""
    label: Wording | None = None
    """For a trait's words in its facet, where the heading says the rest of the `wording`."""

    @property
    def examples(self) -> tuple[str, ...]:
        return tuple(f"{self.name}:{sample}" for sample in self.samples or self.choices)

    def read(self, value: Value) -> Node:
        node = self.reader(replace(value, choices=self.choices))
        if not isinstance(node, Term) or node.wording:
            return node
        name, _, written = node.term.partition(":")
        own = FIELDS.get(name, self)  # `has:person` is `people:any`.
        return replace(node, wording=own.wording(written), needs=node.needs or own.needs)

    def term(self, label: str) -> str:
        """The term that matches just this value, spelt as a query's explanation spells it."""
        return f"{self.name}:{'=' * self.whole}{quote(label.replace(' ', '-') if self.choices else label)}"


def _words(name: str, wording: str, help: str, *samples: str, **more: Any) -> Field:
    """A field for the column of the full-text index that has its name."""
    whole = "tags" in more
    return Field(name, words_in(name, whole=whole), says(wording), help, samples, whole=whole, **more)


def _trait(name: str, trait: Trait, wording: Wording, help: str, *samples: str, **more: Any) -> Field:
    return Field(name, readers.trait, wording, help, samples, trait.words, trait=trait, **more)


def _flags(
    name: str, wording: Wording, help: str, needs: str | None, **tests: Callable[[Brief], Any]
) -> Field:
    columns = {f"{name}:{word}": Found(bool, test) for word, test in tests.items()}
    return Field(name, readers.flag, wording, help, choices=tuple(tests), needs=needs, columns=columns)


def _place_in_frame(person: BriefPerson, picture: Brief) -> list[str]:
    across = (person.box.x + person.box.width / 2) / picture.width
    return ["left" if across < 0.4 else "right" if across > 0.6 else "centre"]


def _gaze(person: BriefPerson, picture: Brief) -> list[str]:
    """A view goes by the trunk, which may have no head in the picture."""
    faces = (face.points for face in picture.faces or () if face.person == person.id)
    eyes = person.view == "front" and any("left_eye" in seen and "right_eye" in seen for seen in faces)
    return ["camera"] if eyes else []


def _main_people(picture: Brief) -> int:
    count, words = counted(picture.presence, picture.count), [each.prominence for each in picture.people]
    return count if count < 0 else words.count("main") if any(words) or not words else UNANALYSED


def _faces(picture: Brief) -> int:
    return counted(picture.face_presence, len(picture.faces or ()))


def _skin(picture: Brief) -> int | None:
    return round(picture.skin.share * SKIN_STEPS) if picture.skin else None


def _is_blurred(picture: Brief) -> bool:
    return picture.sharpness is not None and picture.sharpness < BLURRED


def _clothes(part: str) -> Trait:
    return Trait(
        COLOUR_NAMES, lambda person, picture: [] if picture.monochrome else [getattr(person.colours, part)]
    )


def _keywords(said: Description) -> Iterable[str]:
    return chain(said.keywords, *(path.split("|") for path in said.keyword_paths))


def _years(said: Description) -> Iterable[str]:
    """All that its date may mean."""
    first, last = (int(end[:4]) for end in taken_span(said.taken)) if said.taken else (1, 0)
    return (f"{year:04}" for year in range(first, last + 1))


# fmt: off
_DECLARED = (
    Field("people", readers.count,
          compares("{} people", "{} person", any="with people", none="no people", unsure="people unsure",
                   unanalysed="not yet analysed", unreadable="unreadable",
                   uncounted="people not yet counted"),
          "How many people are counted. A count never matches an unsure or unanalysed picture",
          ("any", "none", "unsure", "unanalysed", "2", ">=3", "2..4"), readers.COUNTS, "People",
          ("count", "person", "presence"),
          columns={"count": Found(np.int32, lambda picture: counted(picture.presence, picture.count))},
          bins={"No people": "none", "1": "1", "2": "2", "3 to 9": "3..9", "10 or more": ">=10",
                "Not yet counted": "uncounted", "Unsure": "unsure", "Not yet analysed": "unanalysed",
                "Unreadable": "unreadable"}),
    Field("main-people", readers.count,
          compares("{} main people", "{} main person", any="with main people", none="no main people",
                   unsure="people unsure", unanalysed="prominence not judged"),
          "How many people the picture is about", ("2", ">=1"), ("any", "none", "1", "2", ">=3"),
          needs="prominence", columns={"main-people": Found(np.int32, _main_people)}),
    Field("faces", readers.count,
          compares("{} faces", "{} face", any="with faces", none="no faces", unsure="faces unsure",
                   unanalysed="faces not examined", uncounted="faces not yet counted"),
          "How many faces are visible, with the same care", ("any", "none", "unsure", ">=3"),
          ("any", "none", "unsure", "unanalysed"), "Faces", ("face",), needs="faces",
          columns={"faces": Found(np.int32, _faces)},
          bins={"No faces": "none", "1": "1", "2": "2", "3 or more": ">=3", "Unsure": "unsure"}),
    Field("someone", free_text(Someone), says("someone: {}"), "One person who looks so",
          ('"red jacket"',), mistaken_as=("wearing", "who"), needs="appearances"),
    _trait("top-colour", _clothes("top"), says("{} top"), "Someone's clothes above the waist", "red",
           facet="Top colour", label=str, mistaken_as=("top", "shirt"), needs="colours"),
    _trait("bottom-colour", _clothes("bottom"), says("{} below the waist"),
           "Below it. Neither matches a monochrome picture", "blue",
           facet="Bottom colour", label=str, mistaken_as=("bottom", "trousers"), needs="colours"),
    _trait("at", Trait(("left", "centre", "right"), _place_in_frame),
           says("on the {}", centre="in the centre"),
           "Someone's middle lies in the left two fifths, the right two, or between",
           mistaken_as=("position",)),
    _trait("prominence", Trait(("main", "bystander"), lambda person, _: [person.prominence]),
           says(main="main person"), "Whether the picture is about someone", needs="prominence"),
    _trait("pose", Trait(POSES, lambda person, _: person.poses), spaced("{}"),
           f"Someone is {', '.join(POSES[:-1])} or {POSES[-1]}", "sitting",
           facet="Pose", mistaken_as=("posture",)),
    _trait("shot", Trait(SHOTS, lambda person, _: [person.shot]),
           says(close_up="close-ups", half="half length", full="full length"),
           "How someone is framed: nothing below the chest, cut above the ankles, head to feet, or under a "
           "quarter of the picture's height", facet="Shot", mistaken_as=("framing",)),
    _trait("view", Trait(VIEWS, lambda person, _: [person.view]), says("from the {}", back="from behind"),
           "The side from which someone is seen", mistaken_as=("facing",)),
    _trait("gaze", Trait(("camera",), _gaze), says("looking at the camera"),
           "Someone is seen from the front, with both eyes in view", needs="faces"),
    Field("body-skin", readers.body_skin, compares("{} bare skin"),
          "The share of someone's outline that is bare skin", (">30%",)),
    Field("reads", readers.reads, says("reads “{}”"),
          "Words or numbers that scan --text has read. Beside another body term, on that person",
          ("502", "exit*"), mistaken_as=("ocr", "bib", "number", "says"), needs="texts",
          tags=found(read_words)),
    Field("bodies", readers.bodies, says(),
          "So many people fit the terms in the brackets; with no count, at least one",
          ("(>=2 pose:sitting)", "(pose:lying view:side)")),
    Field("individual", readers.individual, says(),
          "Someone fits the terms in the brackets. Side by side, up to six are different people",
          ("(pose:sitting)",)),
    Field("taken", readers.taken, compares("{}", signs=DATES),
          "The date. It stands for its whole decade, year, month or day",
          ("2019", "2019-06..2020", "<1950", "1930s"), facet="Year", mistaken_as=("date", "year"),
          tags=described(_years),
          columns={"taken_from": Described(np.int64, lambda said: date_number(said.taken, 0)),
                   "taken_to": Described(np.int64, lambda said: date_number(said.taken, 1))}),
    Field("month", readers.month, lambda name: f"in {name.title()}", "The month, in any year",
          ("july", "12"), MONTHS),
    _words("keyword", "keyword {}", "Words in a keyword. A parent in a keyword tree finds its children",
           "beach", '"new york"', "sun*", "=Beach", facet="Keywords", mistaken_as=("tag", "tags", "subject"),
           tags=described(_keywords)),
    Field("has", readers.has, spaced("with {}"), f"One of {len(OBJECT_NAMES)} everyday objects",
          ("dog", "traffic-light"), OBJECT_NAMES, "Objects", ("object", "objects"), needs="objects",
          tags=found(lambda picture: [thing.name for thing in picture.objects])),
    Field("looks", free_text(Looks), says("looks like “{}”"), "What the picture shows, in any words",
          ('"red umbrella"',)),
    Field("about", free_text(About), says(), "Bare words, with no filter read into them",
          ('"Sitting Bull"',)),
    Field("taught", free_text(Taught), says("category {}"), "A category that you have taught by examples",
          ("uniform",), mistaken_as=("category",), names=userdata.list_categories),
    Field("like", readers.example(Like), example("like {}"),
          "Pictures that resemble an example or a person in it", ("41", "41#2", "~/example.jpg"),
          mistaken_as=("similar",)),
    Field("outfit-like", readers.example(OutfitLike), example("dressed like {}"),
          "Someone dressed like that person", ("41#2",), mistaken_as=("outfit",), needs="appearances"),
    Field("pose-like", readers.pose_like, example("posed like {}"),
          "Someone posed like that person, or like the joints given. With = it is not mirrored",
          ("41#2", '"left_shoulder=0,0 left_elbow=10,-8 left_wrist=12,-20"', "=41")),
    Field("shape-like", readers.example(ShapeLike, "="), example("shaped like {}"),
          "Someone with an outline like that person's, or like a two-colour drawing",
          ("41#2", "shape.png"), mistaken_as=("outline", "silhouette")),
    Field("skin", readers.skin, compares("{} skin"),
          "The share of a colour picture that is skin-coloured", (">30%", "5%..20%"), needs="skin",
          columns={"skin": Found(np.float32, _skin)}),
    _flags("space", says("space on the {}", top="space at the top"),
           "That third of the picture holds no person or object, and little detail", "space",
           left=lambda picture: "left" in picture.space, right=lambda picture: "right" in picture.space,
           top=lambda picture: "top" in picture.space),
    _flags("colour", says(mono="black and white", colour="in colour"), "Black-and-white or toned, or neither",
           "monochrome", mono=lambda picture: picture.monochrome is True,
           colour=lambda picture: picture.monochrome is False),
    _flags("orientation", says("{} format"), "The shape of the upright picture", None,
           portrait=lambda picture: picture.width < picture.height,
           landscape=lambda picture: picture.width > picture.height,
           square=lambda picture: picture.width == picture.height),
    _words("title", "title “{}”", "Words in the title", '"low tide"'),
    _words("caption", "caption “{}”", "Words in the caption", "harbour", mistaken_as=("description",)),
    _words("headline", "headline “{}”", "Words in the headline", "election"),
    Field("text", words_in("keyword", "title", "caption", "headline", "file"), says("text “{}”"),
          "Words in a keyword, the title, caption or headline, or the file's name",
          ("harbour", "IMG_12*"), mistaken_as=("file", "filename")),
    _words("name", "names {}", "A person whom the metadata names", '"Ada Lovelace"',
           tags=described(lambda said: said.names)),
    _words("creator", "by {}", "The photographer", "lange", tags=described(lambda said: said.creator),
           mistaken_as=("author", "artist", "photographer", "by")),
    _words("rights", "rights “{}”", "Words in the copyright, credit or usage terms", '"public domain"',
           mistaken_as=("copyright", "credit", "licence", "license")),
    _words("place", "in {}", "The city, state or country", "cornwall", facet="Place",
           mistaken_as=("city", "state", "country", "location"),
           tags=described(lambda said: (said.city, said.state, said.country))),
    Field("near", readers.near, lambda circle: f"near {circle.replace(',', ', ')}",
          "Latitude, longitude and a radius in m, km or mi (1 km if left out)", ("50.1,-5.5,10km",),
          mistaken_as=("gps",),
          columns={"latitude": Described(np.float64, lambda said: said.gps and said.gps[0]),
                   "longitude": Described(np.float64, lambda said: said.gps and said.gps[1])}),
    _words("camera", "camera {}", "Words in the camera's make and model", "nikon", facet="Camera",
           tags=described(lambda said: [said.camera])),
    Field("folder", readers.folder, says("folder {}"),
          "A folder and all below it, by whole names or by its path. With = it is that folder alone",
          ("holidays", "2019/cornwall", "/photos/2019", "*wedding*"),
          facet="Folder", mistaken_as=("path", "dir", "in"), tags=FOLDERS, whole=True),
    Field("type", readers.file_type, lambda kind: f"{kind.upper()} files",
          "A file's format, whatever its extension", ("jpeg", "raw", "dng"),
          ("jpeg", "png", "webp", "tiff", "gif", "bmp", "heic", "avif", "jp2", "jxl", "psd", "raw"),
          mistaken_as=("format", "ext"), tags=FORMATS),
    Field("rating", readers.rating, compares("{} stars", "{} star", none="unrated", rejected="rejected"),
          "Stars. A comparison never matches an unrated picture", (">=4", "none", "rejected"),
          ("5", ">=4", ">=3", "none", "rejected"), "Stars", ("stars",),
          bins={"★★★★★": "5", "★★★★ or more": ">=4", "★ or more": ">=1", "Rejected": "rejected"},
          columns={"rating": Described(np.float32, lambda said: said.rating)}),
    Field("width", readers.number, compares("{} px wide"), "In pixels, upright", (">3000",),
          columns={"width": Found(np.float32, lambda picture: picture.width)}),
    Field("height", readers.number, compares("{} px high"), "In pixels, upright", ("1000..2000",),
          columns={"height": Found(np.float32, lambda picture: picture.height)}),
    Field("is", readers.flag, says(duplicate="duplicates", stacked="in a stack", rough="first look only"),
          "Stored more than once; corrected by you; out of reach; not sharp; one of several frames; "
          "checked by you; given only a first look",
          choices=("duplicate", "corrected", "offline", "blurred", "stacked", "checked", "rough"),
          columns={"is:corrected": Stored(bool, CORRECTED),
                   "is:offline": Stored(bool, pictures.c.offline),
                   "is:blurred": Found(bool, _is_blurred),
                   "is:stacked": Stored(bool, pictures.c.stack.is_not(None)),
                   "is:checked": Stored(bool, pictures.c.id.in_(select(schema.checked.c.picture_id)))}),
    Field("stack", readers.number, lambda _: "frames of one stack", "The frames of one stack", ("17",),
          columns={"stack": Stored(np.int32, func.coalesce(pictures.c.stack, 0)),
                   "sharpness": Found(np.float32, lambda picture: picture.sharpness or 0)}),
    Field("set", readers.named_set, says("set {}"), "A set that you have made", ("shortlist",),
          mistaken_as=("album",), names=userdata.list_sets),
    Field("id", readers.number, compares("picture {}"), "The picture's id", ("41",),
          columns={"id": Stored(np.int32, pictures.c.id)}),
)
# fmt: on

FIELDS = {each.name: each for each in _DECLARED}
SPELLINGS = {name.replace("colour", "color"): name for name in FIELDS if "colour" in name}

COLUMN = "column."
"""Before a catalogue column's name where that is also a field's, as in `column.type:`."""

LAYOUT = Layout(
    {name: column for each in _DECLARED for name, column in each.columns.items()},
    {each.name: each.trait for each in _DECLARED if each.trait},
    {each.name: each.tags for each in _DECLARED if each.tags}
    | {"column": described(lambda said: map(field_name, said.custom))},
)


def catalogue_field(column: str) -> Field:
    name = COLUMN + column if column in FIELDS or column in SPELLINGS else column
    wording = says(f"{column.replace('-', ' ')} “{{}}”")
    return Field(name, words_in(custom=column), wording, "A column of your catalogue")


def term(name: str, written: str) -> Node:
    """The node for a field's value, which may begin with a comparison if the field takes one."""
    if bound := re.fullmatch(r"([<>]=?)(\d\S*)", written):
        with suppress(Misread):
            return FIELDS[name].read(Value(name, bound[2], bound[1]))
    return FIELDS[name].read(Value(name, written))
