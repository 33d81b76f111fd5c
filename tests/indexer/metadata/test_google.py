import json

import pytest

from db.description import Description
from devtools.made_pictures import exif
from indexer.metadata import describe
from tests.indexer.metadata.tagging import JPEG, ORIGINAL, jpeg

TAKEOUT = {
    "title": "a.jpg",
    "description": "Low tide",
    "photoTakenTime": {"timestamp": "1563112931"},
    "geoData": {"latitude": 0.0, "longitude": 0.0},
    "geoDataExif": {"latitude": 48.39, "longitude": -4.49},
    "people": [{"name": "Zoë"}],
    "favorited": True,
}
PICASA = """[Contacts2]
8e62398ebda8c1a5=Zoë Martin;;
a stray line
[A.JPG]
star=yes
caption=100% sun = joy; at last
faces=rect64(3f845bcb59418507),8e62398ebda8c1a5;rect64(9eb15e89b6b584c1),ffffffffffffffff
rotate=rotate(3)
[b.jpg]
caption=Another
"""


def test_takeout_gives_date_place_caption_names_and_favourite():
    assert describe(JPEG, [json.dumps(TAKEOUT).encode()]) == Description(
        caption="Low tide", names=("Zoë",), taken="2019-07-14T14:02:11", gps=(48.39, -4.49), rating=5
    )


@pytest.mark.parametrize(
    ("camera", "taken"),
    [("2019:07:14 16:02:11", "2019-07-14T16:02:11"), ("2000:01:01 00:00:00", "2019-07-14T14:02:11")],
)
def test_the_cameras_clock_stands_unless_the_date_was_changed_at_google(camera, taken):
    assert describe(jpeg(exif(photo={ORIGINAL: camera})), [json.dumps(TAKEOUT).encode()]).taken == taken


@pytest.mark.parametrize(
    "content",
    [b'{"description": "Another program\'s"}', b"{broken", b"[1, 2]", b'{"photoTakenTime": 5}', b"", b"\0"],
)
def test_any_other_file_of_that_name_says_nothing(content):
    assert describe(jpeg(exif({270: "Own"})), [content], "a.jpg") == Description(caption="Own")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_picasa_gives_star_caption_names_and_turn(encoding):
    content = PICASA.replace("\n", "\r\n").encode(encoding)
    assert describe(JPEG, [content], "a.jpg") == Description(
        caption="100% sun = joy; at last", names=("Zoë Martin",), rating=5, turn=270
    )
    assert describe(JPEG, [content], "c.jpg") == Description()


def test_a_broken_takeout_value_costs_that_field_alone():
    content = rb'{"description": "Quay\ud83d", "geoData": {"latitude": "n/a"}, "favorited": true}'
    assert describe(JPEG, [content]) == Description(caption="Quay", rating=5)
