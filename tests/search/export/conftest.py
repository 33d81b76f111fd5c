import os

import pytest

from db.description import Description
from detector.findings import Box, Findings, Joint, Person
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import card, exif, save
from search import Index

DESCRIBED = Description(
    title="Tom & <Jerry>",
    caption='=1+1, "Zoë"\nat noon',
    headline="@storm",
    keywords=("Brest", "sea"),
    keyword_paths=("Places|Brest",),
    creator=("Archive", "Agency"),
    copyright="© Archive",
    credit="+credit",
    usage_terms="-none",
    city="Brest",
    state="Finistère",
    country="France",
    camera="Acme One",
    taken="2019-07-14T16:02:11",
    gps=(48.39, -4.486),
    rating=-1,
)

# In the top left quarter of a card of 96 x 64.
SITTER = Person(
    Box(8, 4, 32, 24),
    0.9,
    joints={
        "left_knee": Joint(24, 16, 0.8),
        "left_ankle": Joint(24, 24, 0.6),
        "right_ankle": Joint(12, 24, 0.3),
        "neck": Joint(20, 8, 0.9),
    },
    inferred=("left_ankle",),
    outline=((8, 4, 40, 4, 40, 28),),
    poses=("sitting", "arms-raised"),
    shot="full",
    view="front",
)
AT_THE_EDGE = Person(Box(60, 40, 50, 20), 0.8)


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def index(tmp_path, photos):
    """Pictures 1 and 2 have people and the same name, 3 has none, and 4 is not yet analysed."""
    size = {"width": 96, "height": 64}
    odd_name = os.fsdecode(b"-caf\xe9 #1%.png")
    files = {
        "one/a.jpg": save(card()),
        "two/A.jpg": save(card(orientation=6), exif=exif({274: 6})),
        odd_name: save(card(), "PNG"),
        "new.jpg": save(card((640, 480))),
    }
    for name, data in files.items():
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        (photos / name).write_bytes(data)
    entries = [
        Made("one/a.jpg", DESCRIBED, Findings(**size, presence="person", people=(SITTER, AT_THE_EDGE))),
        Made("two/A.jpg", findings=Findings(**size, presence="person", people=(Person(SITTER.box, 0.9),))),
        Made(
            odd_name, Description(taken="1930..1939", custom={"=Box": "-12"}), found(objects=["dog"], **size)
        ),
        Made("new.jpg"),
    ]
    build_index(tmp_path / "index", entries, root=photos).close()
    with Index(tmp_path / "index") as opened:
        yield opened


@pytest.fixture
def results(index):
    return index.pictures([1, 2, 3, 4])
