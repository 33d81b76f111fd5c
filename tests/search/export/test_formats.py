import csv
import filecmp
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import PurePosixPath, PureWindowsPath
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PdfParser
from pycocotools.coco import COCO
from scipy import ndimage

from db.description import Description
from detector.findings import Box, Findings, Person
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import QUARTERS, card, exif, save, shows
from indexer.metadata import describe
from search import Index
from search.export import ExportError, export
from search.export.job import root_names
from search.export.names import Names
from tests.search.export.conftest import listing


def test_csv_opens_in_excel_and_its_text_stays_text(results, tmp_path):
    export(results, "csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,path,")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        described, _, peopleless, unanalysed = csv.DictReader(file)
    assert (
        described.items()
        >= {
            "path": results[0].path,
            "caption": '\'=1+1, "Zoë"\nat noon',
            "headline": "'@storm",
            "credit": "'+credit",
            "usage_terms": "'-none",
            "keywords": "Brest; sea",
            "longitude": "-4.486",
            "rating": "-1",
            "count": "2",
            "poses": "sitting arms-raised; ?",
            "shots": "full; ?",
            "views": "front; ?",
        }.items()
    )
    assert (peopleless["count"], peopleless["objects"], peopleless["'=Box"]) == ("0", "dog", "'-12")
    assert unanalysed["count"] == unanalysed["presence"] == ""


def test_jsonl_holds_the_records_and_names_that_are_not_utf8_survive(results, tmp_path):
    export(results, "jsonl", tmp_path / "out.jsonl")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert records == [picture.record() for picture in results]
    assert os.path.exists(records[2]["path"])


def test_equal_names_in_several_scanned_folders_still_lead_to_their_pictures(tmp_path):
    for root in ("/home/card", "/home/old/card"):
        entries = [Made(name, findings=found()) for name in ("a.jpg", "A.jpg")]
        build_index(tmp_path / "index", entries, root=root).close()
    names = ["card/A.jpg", "card/a.jpg", "old/card/A.jpg", "old/card/a.jpg"]
    with Index(tmp_path / "index") as index:
        export(index.search(sort="path"), "coco", tmp_path / "out.json")
        export(index.search(), "xmp", tmp_path / "both")
        export(index.search("folder:/home/old"), "xmp", tmp_path / "one")
    assert sorted(image["file_name"] for image in COCO(tmp_path / "out.json").imgs.values()) == names
    assert listing(tmp_path / "both") == [f"{name}.xmp" for name in names]
    assert listing(tmp_path / "one") == ["A.jpg.xmp", "a.jpg.xmp"]


@pytest.mark.parametrize(
    ("kind", "roots", "names"),
    [
        (
            PureWindowsPath,
            [r"C:\Users\ann\Pictures", r"D:\Pictures", "E:/"],
            ["Pictures", "Pictures-2", "drive"],
        ),
        (PureWindowsPath, [r"D:\old\a\b", r"d:\old\c"], ["a/b", "c"]),
        (PurePosixPath, ["/home/ann/Pictures", "/mnt/card"], ["Pictures", "card"]),
        (PurePosixPath, ["/"], ["."]),
    ],
)
def test_scanned_folders_with_nothing_in_common_go_by_their_own_names(kind, roots, names):
    assert [each.as_posix() for each in root_names(list(map(kind, roots))).values()] == names


def test_a_picture_whose_name_leaves_no_room_for_a_sidecars_is_left_out(tmp_path):
    names = [f"{'a' * length}.jpg" for length in (240, 250)]
    build_index(tmp_path / "index", map(Made, names)).close()
    with Index(tmp_path / "index") as index:
        outcome = export(index.search(), "xmp", tmp_path / "out")
    assert listing(tmp_path / "out") == [f"{names[0]}.xmp"]
    assert (outcome.exported, outcome.left_out[0][0]) == (1, f"/photos/{names[1]}")


def test_xmp_keeps_the_metadata_and_adds_keywords_for_the_people(results, tmp_path):
    export(results, "xmp", tmp_path / "out")
    read_back = describe(b"", [(tmp_path / "out/one/a.jpg.xmp").read_bytes()])
    assert read_back == replace(
        results[0].description,
        keywords=("Brest", "sea", "People: 2", "Pose: Sitting", "Pose: Arms raised", "Shot: Full"),
        keyword_paths=("Places|Brest", "People|2", "Pose|Sitting", "Pose|Arms raised", "Shot|Full"),
    )
    assert describe(b"", [(tmp_path / "out/new.jpg.xmp").read_bytes()]).keywords == ()


def test_xmp_replaces_the_keywords_of_an_earlier_export_and_keeps_the_users_own(tmp_path):
    paths = ("People|3", "Pose|Lying", "People|Family", "Pose|Arabesque")
    earlier = Description(keywords=("3", "Lying", "Family", "Arabesque"), keyword_paths=paths)
    build_index(tmp_path / "index", [Made("a.jpg", earlier, found(2))]).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    read_back = describe(b"", [(tmp_path / "out/a.jpg.xmp").read_bytes()])
    assert read_back.keywords == ("Family", "Arabesque", "People: 2")
    assert read_back.keyword_paths == ("People|Family", "Pose|Arabesque", "People|2")


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_exiftool_reads_the_sidecars_back(results, tmp_path):
    export(results, "xmp", tmp_path / "out")
    command = ["exiftool", "-j", "-n", "-validate", "-XMP:all", tmp_path / "out/one/a.jpg.xmp"]
    (tags,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert {"People|2", "Pose|Sitting"} <= set(tags["HierarchicalSubject"])
    assert (tags["RegionAreaX"], tags["RegionAppliedToDimensionsW"]) == ([0.25, 0.8125], 96)
    assert tags["Validate"] == "0 0 0"


@pytest.mark.parametrize(
    ("orientation", "said", "turned"),
    [*((n, n, 0) for n in range(1, 9)), (6, 1, 90), (1, 6, 270), (7, 2, 90), (5, 7, 180), (4, 5, 270)],
)
def test_xmp_regions_lie_on_the_person_in_the_stored_pixels(orientation, said, turned, tmp_path, photos):
    stored = card(orientation=orientation)
    photos.mkdir()
    (photos / "a.jpg").write_bytes(save(stored, exif=exif({274: said})))
    findings = Findings(96, 64, turned=turned, presence="person", people=(Person(Box(8, 4, 32, 24), 0.9),))
    build_index(tmp_path / "index", [Made("a.jpg", findings=findings)], root=photos).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    area = next(ElementTree.parse(tmp_path / "out/a.jpg.xmp").iterfind(".//{*}Area"))
    x, y, width = (float(area.get(f"{{http://ns.adobe.com/xmp/sType/Area#}}{name}")) for name in "xyw")
    assert stored.getpixel((int(x * stored.width), int(y * stored.height))) == QUARTERS[0]
    assert round(width * stored.width) == (32 if orientation < 5 else 24)
    written = ElementTree.parse(tmp_path / "out/a.jpg.xmp").findtext(".//{*}Orientation")
    assert written == (str(orientation) if turned else None)


def test_xmp_regions_leave_out_the_indexs_turn_when_the_file_is_away(tmp_path, photos):
    findings = Findings(100, 50, turned=180, presence="person", people=(Person(Box(0, 0, 20, 10), 0.9),))
    build_index(tmp_path / "index", [Made("a.jpg", findings=findings)], root=photos).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    assert 'stArea:x="0.900000" stArea:y="0.900000"' in (tmp_path / "out/a.jpg.xmp").read_text()


def test_a_caption_that_is_deleted_from_the_file_does_not_return_from_its_sidecar(tmp_path, photos):
    photos.mkdir()
    (photos / "a.jpg").write_bytes(captioned := save(card(), exif=exif({270: "At home"})))
    build_index(tmp_path / "index", [Made("a.jpg", describe(captioned))], root=photos).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    sidecar = (tmp_path / "out/a.jpg.xmp").read_bytes()
    assert describe(captioned, [sidecar]).caption == "At home"
    assert describe(save(card()), [sidecar]).caption is None


def test_a_raw_file_also_gets_the_sidecar_that_lightroom_reads(tmp_path):
    files = [*map(Made, ("a.CR2", "a.nef", "b.jpg", "c.COVER.jpg")), Made("c.RAW.dng", same_as="c.COVER.jpg")]
    build_index(tmp_path / "index", files).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    assert listing(tmp_path / "out") == [
        "a.CR2.xmp",
        "a.nef.xmp",
        "a.xmp",
        "b.jpg.xmp",
        "c.COVER.jpg.xmp",
        "c.RAW.xmp",
    ]


def test_tags_and_sets_reach_the_csv_and_the_sidecars(index, tmp_path):
    index.tag([1], add=["quay"], remove=["sea"], rating=4)
    index.add_to_set("For print", [1])
    export(index.pictures([1, 2]), "csv", tmp_path / "out.csv")
    export(index.pictures([1]), "xmp", tmp_path / "out")
    tagged, other = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines(True))
    assert (tagged["keywords"], tagged["rating"], tagged["sets"], other["sets"]) == (
        "Brest; quay",
        "4",
        "For print",
        "",
    )
    read_back = describe(b"", [(tmp_path / "out/one/a.jpg.xmp").read_bytes()])
    assert (read_back.rating, "sea" in read_back.keywords) == (4, False)
    assert {"quay", "Indexer set: For print"} <= set(read_back.keywords)


def test_a_live_photos_clip_goes_with_it_unless_metadata_is_stripped(results, photos, tmp_path):
    (photos / "two/A.MOV").write_bytes(b"a clip")
    export(results[:2], "files", tmp_path / "whole")
    assert listing(tmp_path / "whole") == ["A-2.MOV", "A-2.jpg", "a.jpg"]
    outcome = export(results[:2], "files", tmp_path / "bare", strip_metadata=True)
    assert (listing(tmp_path / "bare"), len(outcome.notes)) == (["A-2.jpg", "a.jpg"], 1)


@pytest.mark.parametrize("link", [False, True])
def test_files_with_equal_names_do_not_collide(results, tmp_path, link):
    export(results, "files", tmp_path / "out", link=link)
    names = ["a.jpg", "A-2.jpg", os.path.basename(results[2].path), "new.jpg"]
    assert listing(tmp_path / "out") == sorted(names)
    for name, picture in zip(names, results, strict=True):
        assert filecmp.cmp(tmp_path / "out" / name, picture.path, shallow=False)
        assert (tmp_path / "out" / name).is_symlink() == link


@given(st.lists(st.from_regex(r"[aA](-[23])?(\.jpg|\.JPG|\.png)?|é{120}\.jpg", fullmatch=True)))
def test_names_never_repeat_and_fit_a_file_system(wanted):
    names = Names()
    taken = [names.take(name) for name in wanted]
    assert len({name.casefold() for name in taken}) == len(wanted)
    assert all(len(name.encode()) < 230 for name in taken)


def test_crops_show_one_upright_person_each(results, tmp_path):
    export(results, "crops", tmp_path / "out")
    expected = {
        "A-2_person1.jpg": ((32, 24), 0),
        "a_person1.jpg": ((32, 24), 0),
        "a_person2.jpg": ((36, 20), 3),
    }
    assert listing(tmp_path / "out") == list(expected)
    for name, (size, quarter) in expected.items():
        with Image.open(tmp_path / "out" / name) as crop:
            assert crop.size == size
            assert shows(crop, [QUARTERS[quarter]] * 4)


def test_a_sheet_shows_every_picture(results, tmp_path):
    export(results, "sheet", tmp_path / "sheet.png")
    with Image.open(tmp_path / "sheet.png") as sheet:
        red = (np.abs(np.asarray(sheet).astype(int) - QUARTERS[0]).max(axis=2) < 20).astype(np.uint8)
    assert ndimage.label(ndimage.binary_opening(red, iterations=3))[1] == 4


def test_a_pdf_sheet_has_pages_and_needs_only_the_thumbnails(tmp_path):
    build_index(tmp_path / "index", [Made(f"{n}.jpg") for n in range(31)], thumbnails=True).close()
    with Index(tmp_path / "index") as index:
        assert export(index.search(), "sheet", tmp_path / "sheet.pdf").exported == 31
    with PdfParser.PdfParser(str(tmp_path / "sheet.pdf")) as pdf:
        assert len(pdf.pages) == 2


def test_a_sheet_of_too_many_pictures_is_refused(tmp_path):
    build_index(tmp_path / "index", [Made(f"{n}.jpg") for n in range(1001)]).close()
    with Index(tmp_path / "index") as index, pytest.raises(ExportError, match="1,000 pictures at most"):
        export(index.search(), "sheet", tmp_path / "sheet.pdf")
