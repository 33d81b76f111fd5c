"""Every field of the query language, declared once.

The parser, the help, the completions, the facets and the manual's table all come from `FIELDS`.
"""

from collections.abc import Collection
from dataclasses import dataclass

from detector.networks.labels import OBJECT_NAMES
from detector.posture.words import POSES, SHOTS, VIEWS
from search.query import readers
from search.query.readers import Reader, words_in
from search.query.values import MONTHS


@dataclass(frozen=True)
class Field:
    name: str
    read: Reader
    help: str
    samples: tuple[str, ...]
    choices: Collection[str] = ()
    """Values to offer. A field that the index keeps tags for offers the collection's own instead."""
    facet: str | None = None
    """The heading, if results are counted by this field."""
    mistaken_as: tuple[str, ...] = ()
    """Other names that people try for it."""

    @property
    def examples(self) -> tuple[str, ...]:
        return tuple(f"{self.name}:{sample}" for sample in self.samples)


# fmt: off
_DECLARED = (
    Field("people", readers.people,
          "How many people are counted. A count never matches an unsure or unanalysed picture",
          ("any", "none", "unsure", "unanalysed", "2", ">=3", "2..4"),
          readers.PEOPLE, facet="People", mistaken_as=("count", "person", "presence")),
    Field("pose", readers.body_word, f"Someone is {', '.join(POSES[:-1])} or {POSES[-1]}",
          ("sitting", "arms-raised"), POSES, facet="Pose", mistaken_as=("posture",)),
    Field("shot", readers.body_word,
          "How someone is framed: nothing below the chest, cut above the ankles, head to feet, or under a "
          "quarter of the picture's height",
          SHOTS, SHOTS, facet="Shot", mistaken_as=("framing",)),
    Field("view", readers.body_word, "The side from which someone is seen", VIEWS, VIEWS,
          mistaken_as=("facing",)),
    Field("body-skin", readers.body_skin, "The share of someone's outline that is bare skin", (">30%",)),
    Field("bodies", readers.bodies,
          "So many people fit the terms in the brackets; with no count, at least one",
          ("(>=2 pose:sitting)", "(pose:lying view:side)")),
    Field("taken", readers.taken,
          "The date. It stands for its whole decade, year, month or day",
          ("2019", "2019-06..2020", "<1950", "1930s"),
          facet="Year", mistaken_as=("date", "year")),
    Field("month", readers.month, "The month, in any year", ("july", "12"), MONTHS),
    Field("keyword", words_in("keyword"),
          "Words in a keyword. A parent in a keyword tree finds its children",
          ("beach", '"new york"', "sun*", "=Beach"),
          facet="Keywords", mistaken_as=("tag", "tags", "subject")),
    Field("has", readers.has,
          f"One of {len(OBJECT_NAMES)} everyday objects, as the detector found it",
          ("dog", "traffic-light"), OBJECT_NAMES, facet="Objects", mistaken_as=("object", "objects")),
    Field("looks", readers.looks, "What the picture shows, in any words", ('"red umbrella"',)),
    Field("about", readers.about,
          "The metadata or what the picture shows: bare words, but with no filter read into them",
          ('"Sitting Bull"',)),
    Field("like", readers.like,
          "Pictures that resemble one given by its id or path, or one of its people",
          ("41", "41#2", "~/example.jpg"), mistaken_as=("similar",)),
    Field("pose-like", readers.pose_like,
          "Someone posed like the person in a picture, or like the joints given. With = it is not mirrored",
          ("41#2", "~/example.jpg", '"left_shoulder=0,0 left_elbow=10,-8 left_wrist=12,-20"', "=41")),
    Field("shape-like", readers.shape_like,
          "Someone with an outline like the person in a picture, or like a two-colour drawing",
          ("41#2", "shape.png"), mistaken_as=("outline", "silhouette")),
    Field("skin", readers.skin,
          "The share of the picture that is skin-coloured. It never matches a monochrome picture",
          (">30%", "5%..20%")),
    Field("space", readers.space,
          "That third of the picture holds no person or object, and little detail",
          ("left", "right", "top"), readers.THIRDS),
    Field("colour", readers.colour,
          "Black-and-white and toned pictures, or the others; also spelt color:",
          ("mono", "colour"), readers.COLOURS),
    Field("orientation", readers.orientation, "The shape of the upright picture",
          ("portrait", "landscape", "square"), readers.ORIENTATIONS),
    Field("title", words_in("title"), "Words in the title", ('"low tide"',)),
    Field("caption", words_in("caption"), "Words in the caption", ("harbour",), mistaken_as=("description",)),
    Field("headline", words_in("headline"), "Words in the headline", ("election",)),
    Field("text", words_in("keyword", "title", "caption", "headline", "file"),
          "Words in a keyword, the title, caption or headline, or the file's name",
          ("harbour", "IMG_12*"), mistaken_as=("file", "filename")),
    Field("name", words_in("name"), "A person whom the metadata names", ('"Ada Lovelace"',)),
    Field("creator", words_in("creator"), "The photographer", ("lange",),
          mistaken_as=("author", "artist", "photographer", "by")),
    Field("rights", words_in("rights"), "Words in the copyright, credit or usage terms",
          ('"public domain"',), mistaken_as=("copyright", "credit", "licence", "license")),
    Field("place", words_in("place"), "The city, state or country", ("cornwall",),
          mistaken_as=("city", "state", "country", "location")),
    Field("near", readers.near, "Latitude, longitude and a radius in m, km or mi (1 km if left out)",
          ("50.1,-5.5,10km",), mistaken_as=("gps",)),
    Field("camera", words_in("camera"), "Words in the camera's make and model", ("nikon",), facet="Camera"),
    Field("folder", readers.folder,
          "A folder and all below it, by whole names or by its path. With = it is that folder alone",
          ("holidays", "2019/cornwall", "/photos/2019", "*wedding*"),
          facet="Folder", mistaken_as=("path", "dir", "in")),
    Field("type", readers.file_type, "The format of any of the picture's files, whatever their extension",
          ("jpeg", "raw", "dng"), readers.TYPES, mistaken_as=("format", "ext")),
    Field("rating", readers.rating, "Stars. A comparison never matches a picture that has no rating",
          (">=4", "none", "rejected"), ("5", ">=4", ">=3", "none", "rejected"), mistaken_as=("stars",)),
    Field("width", readers.number, "The upright picture's width in pixels", (">3000",)),
    Field("height", readers.number, "The upright picture's height in pixels", ("1000..2000",)),
    Field("is", readers.state, "Stored more than once, corrected by you, or with no file in reach",
          readers.STATES, readers.STATES),
    Field("set", readers.named_set, "A set that you have made", ("shortlist",), mistaken_as=("album",)),
    Field("id", readers.number, "The picture's id", ("41",)),
)
# fmt: on

FIELDS = {field.name: field for field in _DECLARED}
SPELLINGS = {"color": "colour"}

COLUMN = "column."
"""Before a catalogue column's name where that is also a field's, as in `column.type:`."""


def catalogue_field(column: str) -> Field:
    name = COLUMN + column if column in FIELDS or column in SPELLINGS else column
    return Field(name, words_in(custom=column), "A column of your catalogue", ())
