import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.description import Description, taken_span
from devtools.made_pictures import bag, exif, xmp
from indexer.metadata import describe
from tests.indexer.metadata.tagging import JPEG, ORIGINAL, caption, iim, jpeg


def test_a_broken_exif_tag_costs_that_field_alone():
    tags = bytearray(exif({270: "A caption that is lost", 315: "Archive"}))
    tags[24:28] = b"\x7f\xff\xff\xff"  # The first tag's offset.
    assert describe(jpeg(bytes(tags))) == Description(creator=("Archive",))


@pytest.mark.parametrize("fault", [b"Tom & Jerry", b"bell\x07", b"&#0;", b"Caf\xe9"])
def test_a_broken_xmp_text_does_not_cost_the_fields_after_it(fault):
    packet = xmp(bag("dc:title", "FAULT") + bag("dc:subject", "B&amp;B")).replace(b"FAULT", fault)
    assert describe(jpeg(packet=b"\n" + packet + b"\0\0")).keywords == ("B&B",)


def test_a_bare_ampersand_in_xmp_stays():
    packet = xmp(bag("dc:title", "R&D & more"), 'photoshop:City="Tyne &amp; Wear"')
    assert describe(JPEG, [packet]) == Description("R&D & more", city="Tyne & Wear")


def test_xmp_that_is_cut_off_keeps_what_came_before():
    packet = xmp(bag("dc:subject", "sea") + bag("dc:title", "Low tide"))
    assert describe(JPEG, [packet[: packet.index(b"tide")]]) == Description("Low", keywords=("sea",))


def test_entities_in_xmp_are_never_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    for entity in ('"private"', f'SYSTEM "{(tmp_path / "private.txt").as_uri()}"'):
        packet = f"<!DOCTYPE x [<!ENTITY e {entity}>]>".encode() + caption("&e;")
        assert describe(jpeg(exif({315: "Archive"}), packet)) == Description(creator=("Archive",))


def test_an_unreadable_file_still_has_its_sidecars_metadata():
    assert describe(b"", [caption("Low tide")]).caption == "Low tide"


FULL = jpeg(
    exif(
        {270: "Caption", 0x4746: 3}, {ORIGINAL: "2019:07:14 16:02:11"}, {1: "N", 2: (1, 2, 3), 4: (4, 5, 6)}
    ),
    xmp(bag("dc:subject", "sea"), 'xmp:Rating="3" exif:GPSLatitude="50,6N"'),
    iim((25, b"quay"), (55, b"19320714")),
)


@given(st.lists(st.tuples(st.integers(0, len(FULL) - len(JPEG)), st.integers(0, 255)), max_size=30))
def test_damage_to_the_metadata_never_raises_or_gives_impossible_values(damage):
    data = bytearray(FULL)
    for position, value in damage:
        data[position] = value
    found = describe(bytes(data))
    assert found.rating in (None, *range(-1, 6))
    assert found.gps is None or abs(found.gps[0]) <= 90
    assert found.taken is None or taken_span(found.taken)[0].startswith(found.taken)
