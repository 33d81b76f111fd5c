import csv
import filecmp
import json
import os
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PdfParser
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy import ndimage

from db.description import Description
from db.userdata import correct
from detector.findings import Box, Findings, Person
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import QUARTERS, card, exif, save, shows
from indexer.metadata import describe
from search import Index
from search.export import ExportError, Names, export


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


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


def test_coco_has_each_persons_box_outline_and_keypoints(results, tmp_path):
    outcome = export(results, "coco", tmp_path / "out.json")
    assert (outcome.exported, outcome.left_out) == (3, [(results[3].path, "it is not yet analysed")])
    coco = COCO(tmp_path / "out.json")
    assert [coco.imgs[n]["file_name"] for n in (1, 2)] == ["one/a.jpg", "two/A.jpg"]
    sitter, other = coco.imgToAnns[1]
    knee = 3 * coco.cats[1]["keypoints"].index("left_knee")
    assert (sitter["bbox"], sitter["area"], sitter["num_keypoints"]) == ([8, 4, 32, 24], 384, 3)
    assert sitter["keypoints"][knee : knee + 3] == [24, 16, 2]
    assert sitter["keypoints"][knee + 6 : knee + 12] == [24, 24, 1, 12, 24, 1], "inferred; unlikely"
    assert coco.annToMask(sitter).sum() == pytest.approx(384, abs=20)
    assert (other["num_keypoints"], other["area"]) == (0, 1000)
    assert coco.annToMask(other).sum() == 36 * 20, "a person with no outline has their box"


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_pycocotools_scores_a_coco_export(results, tmp_path, kind):
    export(results, "coco", tmp_path / "out.json")
    coco = COCO(tmp_path / "out.json")
    scoring = COCOeval(coco, coco.loadRes([dict(each) for each in coco.anns.values()]), kind)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_yolo_has_upright_pictures_and_boxes_inside_them(results, tmp_path):
    out = tmp_path / "out"
    export(results[:2], "yolo", out)
    assert listing(out) == [
        *(
            "data.yaml",
            "images/train/A-2.jpg",
            "images/train/a.jpg",
            "labels/train/A-2.txt",
            "labels/train/a.txt",
        ),
        *("pose/data.yaml", "pose/images/train/a.jpg", "pose/labels/train/a.txt"),
    ]
    with Image.open(out / "images/train/A-2.jpg") as turned:
        assert shows(turned)
    boxes = [[0, 24 / 96, 16 / 64, 32 / 96, 24 / 64], [0, 78 / 96, 50 / 64, 36 / 96, 20 / 64]]
    assert np.loadtxt(out / "labels/train/a.txt") == pytest.approx(np.array(boxes), abs=1e-6)
    pose = np.loadtxt(out / "pose/labels/train/a.txt")[:, 5:].reshape(2, 17, 3)
    assert pose[0, 13].tolist() == [0.25, 0.25, 2]
    assert np.count_nonzero(pose) == 9
    assert (out / "pose/images/train/a.jpg").samefile(out / "images/train/a.jpg")
    assert "flip_idx: [0, 2, 1, 4, 3, 6, 5," in (out / "pose/data.yaml").read_text()


def test_yolo_gives_a_peopleless_picture_empty_labels_and_makes_no_pose_set_without_joints(results, tmp_path):
    export(results[2:], "yolo", tmp_path / "out")
    (labels,) = (tmp_path / "out/labels/train").iterdir()
    assert labels.read_text() == ""
    assert not (tmp_path / "out/pose").exists()


def test_yolo_does_not_call_a_picture_empty_in_which_the_user_counted_people(index, results, tmp_path):
    with index.store.write() as connection:
        correct(connection, {3: 1})
    [(path, cause)] = export(results[:3], "yolo", tmp_path / "out").left_out
    assert (path, cause) == (results[2].path, "it has people by your correction, but no boxes")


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
        keywords=("Brest", "sea", "2", "Sitting", "Arms raised", "Full"),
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
    assert read_back.keywords == ("Family", "Arabesque", "2")
    assert read_back.keyword_paths == ("People|Family", "Pose|Arabesque", "People|2")


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_exiftool_reads_the_sidecars_back(results, tmp_path):
    export(results, "xmp", tmp_path / "out")
    command = ["exiftool", "-j", "-n", "-validate", "-XMP:all", tmp_path / "out/one/a.jpg.xmp"]
    (tags,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert {"People|2", "Pose|Sitting"} <= set(tags["HierarchicalSubject"])
    assert (tags["RegionAreaX"], tags["RegionAppliedToDimensionsW"]) == ([0.25, 0.8125], 96)
    assert tags["Validate"] == "0 0 0"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_xmp_regions_lie_on_the_person_in_the_stored_pixels(orientation, tmp_path, photos):
    stored = card(orientation=orientation)
    photos.mkdir()
    (photos / "a.jpg").write_bytes(save(stored, exif=exif({274: orientation})))
    findings = Findings(96, 64, presence="person", people=(Person(Box(8, 4, 32, 24), 0.9),))
    build_index(tmp_path / "index", [Made("a.jpg", findings=findings)], root=photos).close()
    with Index(tmp_path / "index") as index:
        export(index.search(), "xmp", tmp_path / "out")
    area = next(ElementTree.parse(tmp_path / "out/a.jpg.xmp").iterfind(".//{*}Area"))
    x, y, width = (float(area.get(f"{{http://ns.adobe.com/xmp/sType/Area#}}{name}")) for name in "xyw")
    assert stored.getpixel((int(x * stored.width), int(y * stored.height))) == QUARTERS[0]
    assert round(width * stored.width) == (32 if orientation < 5 else 24)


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
