import hashlib
import html
import struct
import zlib

import numpy as np
import pytest
from PIL.TiffImagePlugin import IFDRational

from db.description import Description
from detector.decoding import metadata_digest
from devtools.made_pictures import bag, box, card, dng, exif, psd, save, tiff, with_chunk, with_segment, xmp
from indexer.metadata import describe
from tests.indexer.metadata.tagging import DIGITISED, JPEG, ORIGINAL, caption, iim, jpeg, windows


def test_a_file_without_metadata_has_none():
    assert describe(JPEG) == Description()


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "HEIC", "AVIF"])
def test_exif_and_xmp_are_read_from_each_format(format):
    tags = exif({271: "Acme", 272: "One"}, {ORIGINAL: "2019:07:14 16:02:11"})
    found = describe(save(card(), format, exif=tags, xmp=xmp(bag("dc:subject", "sea"))))
    assert found == Description(keywords=("sea",), camera="Acme One", taken="2019-07-14T16:02:11")


def test_tiff_and_raw_hold_xmp_and_iptc_in_tags():
    tags = [(700, "B", None, xmp(bag("dc:subject", "sea"))), (33723, "B", None, iim((25, b"quay")))]
    assert describe(tiff(np.asarray(card()), extratags=tags)).keywords == ("sea", "quay")
    assert describe(dng(tags=tags)).keywords == ("sea", "quay")


def test_png_texts_are_read_also_after_the_pixels():
    block = iim((25, b"quay"))
    profile = b"\niptc\n%8d\n%s\n" % (len(block), block.hex().encode())
    png = with_chunk(
        save(card(), "PNG"), b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp(bag("dc:subject", "sea"))
    )
    png = with_chunk(png, b"zTXt", b"Raw profile type iptc\0\0" + zlib.compress(profile))
    png = with_chunk(png, b"tEXt", b"Title\0Caf\xe9")
    assert describe(png) == Description(title="Café", keywords=("sea", "quay"))


def test_jpeg_xls_compressed_boxes_are_read():
    brotli = pytest.importorskip("brotli")
    packed = box(b"brob", b"xml " + brotli.compress(caption("Low tide")))
    assert (
        describe(box(b"JXL ", b"\r\n\x87\n") + packed + box(b"jxlc", b"\xff\x0a\x4f\x06")).caption
        == "Low tide"
    )


def test_xmp_that_is_split_over_several_segments_is_joined():
    packet, data = caption("Low tide"), JPEG
    for offset in range(0, len(packet), 400):
        header = b"http://ns.adobe.com/xmp/extension/\0" + b"A" * 32 + struct.pack(">II", len(packet), offset)
        data = with_segment(data, 0xE1, header + packet[offset : offset + 400])
    assert describe(data).caption == "Low tide"


def test_keywords_are_the_union_of_every_kind():
    packet = xmp(
        bag("dc:subject", "Sea", "Zoë")
        + bag("lr:hierarchicalSubject", "Places|Cornwall|St Ives")
        + bag("digiKam:TagsList", "Animals/Dog", kind="Seq")
    )
    data = jpeg(exif({0x9C9E: windows("猫; sea")}), packet, iim((25, b"quay"), (25, b"SEA")))
    found = describe(data)
    assert found.keywords == ("Sea", "Zoë", "St Ives", "Dog", "quay", "猫")
    assert found.keyword_paths == ("Places|Cornwall|St Ives", "Animals|Dog")


@pytest.mark.parametrize(
    ("sidecar", "keywords", "paths"),
    [
        (bag("dc:subject", "orchard"), ("orchard",), ("Places|orchard",)),
        (bag("dc:subject", "unsorted", "new"), ("unsorted", "new"), ()),
        (bag("dc:subject"), (), ()),
        (bag("dc:title", "No list"), ("orchard", "unsorted"), ("Places|orchard",)),
    ],
)
def test_a_sidecars_list_replaces_the_files(sidecar, keywords, paths):
    packet = xmp(bag("dc:subject", "orchard", "unsorted") + bag("lr:hierarchicalSubject", "Places|orchard"))
    found = describe(jpeg(packet=packet, iptc=iim((25, b"unsorted"))), [xmp(sidecar)])
    assert (found.keywords, found.keyword_paths) == (keywords, paths)


def test_an_edit_of_the_file_wins_over_an_earlier_export():
    before, after = (
        jpeg(packet=xmp(bag("dc:subject", word), f'xmp:Rating="{len(word)}"')) for word in ("sea", "quay")
    )
    basis = f'xmlns:indexer="urn:people-indexer:1.0" indexer:Basis="{metadata_digest(before)}"'
    export = xmp(bag("dc:subject", "sea", "tagged") + bag("dc:title", "Tide"), f'xmp:Rating="1" {basis}')
    assert describe(before, [export]) == Description("Tide", keywords=("sea", "tagged"), rating=1)
    assert describe(after, [export]) == Description("Tide", keywords=("quay",), rating=4)
    assert describe(after, [export], later=[export]).rating == 4, "it was only laid over the file later"
    edited = export.replace(b"<x:xmpmeta", b'<x:xmpmeta x:xmptk="An editor"')
    assert [describe(after, [edited], later=later).rating for later in ([], [edited])] == [4, 1]


def test_what_was_deleted_from_the_file_does_not_return_from_an_export():
    before, after = jpeg(packet=xmp(bag("dc:description", "Ann at home"))), jpeg(packet=xmp())
    ours = f'xmlns:indexer="urn:people-indexer:1.0" indexer:Basis="{metadata_digest(before)}"'
    values = bag("dc:description", "Ann at home") + bag("dc:title", "From a catalogue")
    export = xmp(values, f'{ours} indexer:Copied="caption"')
    assert describe(before, [export]) == Description("From a catalogue", "Ann at home")
    assert describe(after, [export]) == Description("From a catalogue")


@pytest.mark.parametrize(("year", "rating"), [(2019, 1), (2021, 4)])
def test_where_both_say_when_they_were_edited_the_later_wins(year, rating):
    data = jpeg(packet=xmp(attributes=f'xmp:Rating="4" xmp:MetadataDate="{year}-01-01"'))
    assert describe(data, [xmp(attributes='xmp:Rating="1" xmp:MetadataDate="2020-01-01"')]).rating == rating


@pytest.mark.parametrize(
    ("own", "wanted", "turn"), [(1, 6, 90), (1, 8, 270), (6, 3, 90), (6, 6, None), (6, 1, None), (1, 2, None)]
)
def test_a_sidecars_orientation_is_a_turn_beyond_the_files(own, wanted, turn):
    sidecar = xmp(attributes=f'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="{wanted}"')
    assert describe(jpeg(exif({274: own})), [sidecar]).turn == turn


CATEGORIES = (
    '<Categories><Category Assigned="0">Places<Category Assigned="1">Brest</Category>'
    '<Category Assigned="0">Paris</Category></Category></Categories>'
)


@pytest.mark.parametrize(
    "body",
    [
        f'<a:categories xmlns:a="http://ns.acdsee.com/iptc/1.0/">{html.escape(CATEGORIES)}</a:categories>',
        bag("MicrosoftPhoto:LastKeywordXMP", "Places/Brest"),
    ],
    ids=["ACDSee", "Microsoft"],
)
def test_a_tree_in_a_makers_own_field_is_read(body):
    assert describe(jpeg(packet=xmp(body))) == Description(
        keywords=("Brest",), keyword_paths=("Places|Brest",)
    )


@pytest.mark.parametrize(
    ("value", "keywords"),
    [
        ("quay,trawler,dusk", ("quay", "trawler", "dusk")),
        ("quay, trawler, dusk", ("quay", "trawler", "dusk")),
        ("Smith, John; quay", ("Smith, John", "quay")),
        ("Smith, John", ("Smith, John",)),
        ("1,000 days", ("1,000 days",)),
    ],
)
def test_a_list_in_one_value_is_taken_apart(value, keywords):
    assert describe(jpeg(iptc=iim((25, value.encode())))).keywords == keywords
    assert describe(jpeg(packet=xmp(bag("dc:subject", value)))).keywords == keywords


def test_a_photoshop_file_has_its_metadata_among_its_resources():
    resources = [(1028, iim((25, b"quay"))), (1058, exif({272: "One"})[6:]), (1060, caption("Low tide"))]
    assert describe(psd(card(), resources=resources)) == Description(
        caption="Low tide", keywords=("quay",), camera="One"
    )


def test_a_slash_in_a_keyword_is_not_a_tree():
    packet = xmp(bag("lr:hierarchicalSubject", "Bands|AC/DC") + bag("digiKam:TagsList", "Bands/AC/DC"))
    assert describe(JPEG, [packet]) == Description(keywords=("AC/DC",), keyword_paths=("Bands|AC/DC",))


def test_a_sidecar_wins_then_exif_then_xmp_then_iptc():
    tags, packet, iptc = exif({270: "exif"}), caption("xmp"), iim((120, b"iptc"))
    assert describe(jpeg(tags, packet, iptc), [xmp(), caption("first"), caption("second")]).caption == "first"
    assert describe(jpeg(tags, packet, iptc)).caption == "exif"
    assert describe(jpeg(None, packet, iptc)).caption == "xmp"
    assert describe(jpeg(None, None, iptc)).caption == "iptc"


def test_iptc_wins_where_its_digest_shows_that_it_was_edited_alone():
    iptc = iim((120, b"iptc"))
    assert describe(jpeg(None, caption("xmp"), iptc, hashlib.md5(iptc).digest())).caption == "xmp"
    assert describe(jpeg(None, caption("xmp"), iptc, hashlib.md5(b"older").digest())).caption == "iptc"


def test_a_keyword_that_iptc_cut_short_is_not_a_second_keyword():
    keyword = "a" + "é" * 40
    assert describe(
        jpeg(None, xmp(bag("dc:subject", keyword)), iim((25, keyword.encode()[:64])))
    ).keywords == (keyword,)


@pytest.mark.parametrize("filler", ["        ", "OLYMPUS DIGITAL CAMERA  ", "SONY DSC"])
def test_a_cameras_filler_does_not_hide_a_real_caption(filler):
    assert describe(jpeg(exif({270: filler}), caption("Low tide"))).caption == "Low tide"


def test_rights_places_and_headline_come_from_xmp_or_iptc():
    expected = {
        "headline": "Storm",
        "credit": "Agency",
        "city": "Brest",
        "state": "Finistère",
        "country": "France",
    }
    attributes = " ".join(f'photoshop:{name.title()}="{text}"' for name, text in expected.items())
    body = bag("dc:rights", "© Archive", kind="Alt") + bag("xmpRights:UsageTerms", "Editorial", kind="Alt")
    assert describe(jpeg(packet=xmp(body, attributes))) == Description(
        **expected, copyright="© Archive", usage_terms="Editorial"
    )
    texts = [text.encode() for text in (*expected.values(), "© Archive")]
    iptc = iim(*zip((105, 110, 90, 95, 101, 116), texts, strict=True))
    assert describe(jpeg(iptc=iptc)) == Description(**expected, copyright="© Archive")


def test_names_come_from_face_regions_of_both_kinds():
    packet = xmp(
        '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>'
        '<rdf:li><rdf:Description mwg-rs:Name="Marie Curie" mwg-rs:Type="Face"/></rdf:li>'
        '<rdf:li mwg-rs:Name="Centre" mwg-rs:Type="Focus"/>'
        "</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"
        "<MP:RegionInfo><rdf:Description><MPRI:Regions><rdf:Bag>"
        '<rdf:li rdf:parseType="Resource">'
        "<MPReg:PersonDisplayName>Pierre Curie</MPReg:PersonDisplayName></rdf:li>"
        "</rdf:Bag></MPRI:Regions></rdf:Description></MP:RegionInfo>"
        + bag("Iptc4xmpExt:PersonInImage", "Paul Langevin")
    )
    found = describe(jpeg(packet=packet))
    assert found.names == ("Marie Curie", "Pierre Curie")
    assert found.custom == {"Person shown": "Paul Langevin"}


@pytest.mark.parametrize(
    ("attributes", "rating"),
    [
        ('MicrosoftPhoto:Rating="75" xmp:Rating="3"', 3),
        ('MicrosoftPhoto:Rating="75"', 4),
        ('xmp:Rating="-1"', -1),
        ('xmp:Rating="4.0"', 4),
        ('xmp:Rating="75"', None),
        ('xmp:Rating="nan"', None),
        ('xmlns:xap="http://ns.adobe.com/xap/1.0/" xap:Rating="2"', 2),
        ('xmlns:other="urn:other" other:Rating="2"', None),
    ],
)
def test_a_rating_is_read_by_its_namespace(attributes, rating):
    assert describe(jpeg(packet=xmp(attributes=attributes))).rating == rating


def test_a_sidecar_can_take_the_stars_away():
    assert describe(jpeg(exif({0x4746: 4})), [xmp(attributes='xmp:Rating="0"')]).rating == 0


def test_the_default_language_is_chosen():
    items = '<rdf:li xml:lang="de">Ebbe</rdf:li><rdf:li xml:lang="x-default">Low tide</rdf:li>'
    assert describe(JPEG, [xmp(f"<dc:title><rdf:Alt>{items}</rdf:Alt></dc:title>")]).title == "Low tide"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_and_exif_text_with_no_declared_encoding_reads_right(encoding):
    text = "Dänemark’s gâteau"
    found = describe(jpeg(exif({315: text.encode(encoding)}), iptc=iim((25, text.encode(encoding)))))
    assert found.keywords == found.creator == (text,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sidecar_may_begin_with_a_byte_order_mark(encoding):
    assert describe(JPEG, [caption("Café").decode().encode(encoding)]).caption == "Café"


@pytest.mark.parametrize(
    ("written", "taken"),
    [
        ("2019:07:14 16:02:11", "2019-07-14T16:02:11"),
        ("2019-07-14T23:59:59.5-11:00", "2019-07-14T23:59:59"),
        ("2019-07-14T00:10+13:00", "2019-07-14T00:10:00"),
        ("2019-07-14+02:00", "2019-07-14"),
        ("2019:07:14 24:61:00", "2019-07-14"),
        ("1851:00:00 00:00:00", "1851"),
        ("1932-07", "1932-07"),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
        ("yesterday", None),
    ],
)
def test_a_date_is_the_wall_clock_time_as_far_as_it_is_known(written, taken):
    assert describe(jpeg(exif(photo={ORIGINAL: written, 0x9011: "-11:00"}))).taken == taken
    assert describe(JPEG, [xmp(attributes=f'photoshop:DateCreated="{written}"')]).taken == taken


def test_iptcs_date_and_time_are_joined():
    assert describe(jpeg(iptc=iim((55, b"19320714"), (60, b"233000-0800")))).taken == "1932-07-14T23:30:00"
    assert describe(jpeg(iptc=iim((55, b"19320000")))).taken == "1932"


def test_a_scans_date_counts_only_where_the_original_has_none_and_an_edits_never():
    scanned = exif(
        {306: "2021:01:01 10:00:00"}, {ORIGINAL: "0000:00:00 00:00:00", DIGITISED: "2020:05:06 07:08:09"}
    )
    assert describe(jpeg(scanned, xmp(attributes='photoshop:DateCreated="1932"'))).taken == "1932"
    assert describe(jpeg(scanned)).taken == "2020-05-06T07:08:09"
    assert describe(jpeg(exif({306: "2021:01:01 10:00:00"}))).taken is None


def test_a_sidecars_day_keeps_the_cameras_time_only_if_they_agree():
    data = jpeg(exif(photo={ORIGINAL: "2019:07:14 16:02:11"}))
    assert (
        describe(data, [xmp(attributes='photoshop:DateCreated="2019-07-14"')]).taken == "2019-07-14T16:02:11"
    )
    assert describe(data, [xmp(attributes='photoshop:DateCreated="2019-07-15"')]).taken == "2019-07-15"


@pytest.mark.parametrize(
    ("latitude", "longitude", "gps"),
    [
        ((33, 51, 36), (70, 30, 0), (-33.86, -70.5)),
        ((0, 0, 0), (70, 30, 0), (0, -70.5)),
        ((0, 0, 0), (0, 0, 0), None),
        ((IFDRational(0, 0),) * 3, (IFDRational(0, 0),) * 3, None),
        ((95, 0, 0), (70, 30, 0), None),
    ],
)
def test_gps_has_its_signs_and_no_placeholders(latitude, longitude, gps):
    assert describe(jpeg(exif(gps={1: "S", 2: latitude, 3: "W", 4: longitude}))).gps == gps


@pytest.mark.parametrize("written", [("50,6N", "5,30,0W"), ("50.1", "-5.5")])
def test_xmp_gives_gps_too(written):
    packet = xmp(attributes='exif:GPSLatitude="{}" exif:GPSLongitude="{}"'.format(*written))
    assert describe(JPEG, [packet]).gps == (50.1, -5.5)
