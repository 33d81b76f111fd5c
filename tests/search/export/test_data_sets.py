import io
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from db.description import Description
from db.schema import pictures
from detector.findings import Box, Candidate, Face, Findings, Joint, Person
from devtools.made_index import Made, build_index, found
from devtools.made_pictures import QUARTERS, card, dng, exif, save, shows
from search import Index
from search.export import ExportError, export
from tests.search.export.conftest import SITTER, listing

PRIVATE = exif({315: "Ann Secret"}, {42033: "SERIAL-77"}, {1: "N", 2: (48.0, 23.0, 24.0)})


@pytest.fixture
def one(tmp_path, photos):
    """Makes an index of one card with these findings, and gives its results."""
    opened = []

    def build(data=None, description=Description(), **findings):  # noqa: B008
        photos.mkdir()
        (photos / "a.jpg").write_bytes(data or save(card()))
        made = Made(
            "a.jpg", description, Findings(96, 64, **{"presence": "person", "people": (SITTER,), **findings})
        )
        build_index(tmp_path / "index", [made], root=photos).close()
        opened.append(Index(tmp_path / "index"))
        return opened[0].search()

    yield build
    opened[0].close()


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
    assert "segmentation" not in other, "a person with no outline has no false one"


@pytest.mark.parametrize("kind", ["bbox", "segm", "keypoints"])
def test_pycocotools_scores_a_coco_export(results, tmp_path, kind):
    export(results, "coco", tmp_path / "out.json")
    coco = COCO(tmp_path / "out.json")
    truth = coco.loadRes([dict(each) for each in coco.anns.values()])
    scoring = COCOeval(truth, truth.loadRes(list(coco.anns.values())), kind)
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


@pytest.mark.parametrize("format", ["coco", "yolo"])
def test_unsure_and_miscounted_pictures_are_left_out_and_named(tmp_path, photos, format):
    findings = [found(presence="unsure"), found(2), found(2), found(), found(2), found(2)]
    photos.mkdir()
    for n in range(6):
        (photos / f"{n}.png").write_bytes(save(card((640, 480), colours=[(n, 0, 0)] * 4), "PNG"))
    build_index(
        tmp_path / "index", [Made(f"{n}.png", findings=f) for n, f in enumerate(findings)], root=photos
    ).close()
    with Index(tmp_path / "index") as index:
        index.correct({2: 1, 3: 3, 4: 1, 5: 2, 6: 0})
        outcome = export(index.search(sort="path"), format, tmp_path / "out")
    assert outcome.exported == 2
    assert [cause for _, cause in outcome.left_out] == [
        "it is unsure whether anyone is in it",
        *(f"you counted {n} in it, and it has boxes for {boxes}" for n, boxes in [(1, 2), (3, 2), (1, 0)]),
    ]


@pytest.mark.parametrize("format", ["coco", "yolo", "crops", "cutouts"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_data_set_holds_nothing_private_unless_asked(one, tmp_path, format, keep):
    described = Description(creator=("Ann Secret",), gps=(48.39, -4.486), custom={"Donor": "Lady Grey"})
    export(one(save(card(), exif=PRIVATE), described), format, tmp_path / "out/set", keep_metadata=keep)
    everything = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    private = [b"Ann Secret", b"SERIAL-77", b"48.39", b"Lady Grey", b"Exif", bytes(tmp_path)]
    assert b"Ann Secret" in everything if keep else not any(each in everything for each in private)


def test_stripped_files_keep_their_pixels_and_their_orientation(one, tmp_path):
    data = save(card(orientation=6), exif=exif({274: 6, 315: "Ann Secret"}))
    export(results := one(data), "files", tmp_path / "out", strip_metadata=True)
    assert b"Ann Secret" not in (tmp_path / "out/a.jpg").read_bytes()
    with Image.open(tmp_path / "out/a.jpg") as copy, Image.open(results[0].path) as original:
        assert (copy.tobytes(), dict(copy.getexif())) == (original.tobytes(), {274: 6})


def test_coco_has_the_faces_points_and_marks_doubtful_people_as_crowds(one, tmp_path):
    face = Face(Box(16, 4, 8, 8), 0.9, 1, {"nose": Joint(20, 8, 0.9), "right_ear": Joint(16, 7, 0.4)})
    doubtful = (Candidate(Box(70, 10, 10, 30), 0.3), Candidate(SITTER.box, 0.2))
    export(one(faces=(face,), candidates=doubtful), "coco", tmp_path / "out.json")
    sitter, crowd = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert sitter["keypoints"][:15] == [20, 8, 2, *[0] * 9, 16, 7, 1]
    assert (sitter["iscrowd"], crowd["iscrowd"], crowd["bbox"]) == (0, 1, [70, 10, 10, 30])


def test_labels_lie_on_the_person_in_a_turned_picture(one, tmp_path):
    results = one(save(card(orientation=6)), turned=90)
    for format in ("coco", "yolo", "crops"):
        export(results, format, tmp_path / format)
    coco = json.loads((tmp_path / "coco").read_text())
    x, y, width, height = coco["annotations"][0]["bbox"]
    with Image.open(results[0].path) as file:
        assert file.size == (coco["images"][0]["width"], coco["images"][0]["height"])
        assert shows(file.crop((x, y, x + width, y + height)), [QUARTERS[0]] * 4)
    assert shows(Image.open(tmp_path / "yolo/images/train/a.jpg"))
    assert shows(Image.open(tmp_path / "crops/a_person1.jpg"), [QUARTERS[0]] * 4)


def test_yolo_joins_a_persons_polygons_and_not_the_gap_between_them(one, tmp_path):
    parts = ((8, 4, 28, 4, 28, 24, 8, 24), (60, 30, 80, 30, 80, 50, 60, 50))
    export(one(people=(replace(SITTER, outline=parts),)), "yolo", tmp_path / "out")
    kind, *ring = np.loadtxt(tmp_path / "out/segment/labels/train/a.txt")
    assert (kind, cv2.contourArea((np.reshape(ring, (-1, 2)) * (96, 64)).astype("f4"))) == (
        0,
        pytest.approx(800, 1e-3),
    )


def test_a_cutout_has_a_soft_edge_and_hides_nothing_behind_it(one, tmp_path):
    export(one(), "cutouts", tmp_path / "out")
    pixels = np.asarray(Image.open(tmp_path / "out/a_person1.png"))
    alpha = pixels[..., 3]
    assert alpha.sum() / 255 == pytest.approx(384, rel=0.15)
    assert ((alpha > 20) & (alpha < 235)).sum() > 50
    assert np.abs(pixels[alpha == 255][:, :3].astype(int) - QUARTERS[0]).max() < 20
    assert not pixels[alpha == 0].any()


def test_crops_are_of_the_people_who_matched(one, tmp_path):
    stander = Person(Box(60, 40, 20, 20), 0.9, poses=("standing",))
    one(people=(stander, SITTER))
    with Index(tmp_path / "index") as index:
        export(index.search("pose:sitting"), "crops", tmp_path / "out")
    assert listing(tmp_path / "out") == ["a_person2.jpg"]


@pytest.mark.parametrize("format", ["crops", "cutouts", "yolo"])
def test_nothing_is_made_of_the_small_preview_of_a_dng_that_cannot_be_developed(one, tmp_path, format):
    with tifffile.TiffFile(file := io.BytesIO(dng(preview=card((24, 16))))) as lossy:
        lossy.pages[0].pages[0].tags["Compression"].overwrite(tifffile.COMPRESSION.JPEGXL_DNG)
    with pytest.raises(ExportError, match="only its preview of 24 × 16"):
        export(one(file.getvalue()), format, tmp_path / "out")


@pytest.mark.parametrize("seed", range(4))
def test_a_split_keeps_copies_and_stacks_together_and_its_share(tmp_path, seed):
    random = np.random.default_rng(seed)
    prints = random.integers(2**62, size=100)
    prints[1:30:3] = prints[0:30:3] ^ 1  # Pictures 1 and 2 are near copies, and 2 and 3 are a stack.
    store = build_index(
        tmp_path / "index",
        [Made(f"{n}.jpg", findings=found(1, fingerprint=int(p))) for n, p in enumerate(prints)],
    )
    with store.write() as connection:
        for n in range(2, 30, 3):
            connection.execute(pictures.update().where(pictures.c.id.in_([n, n + 1])).values(stack=n))
    store.close()
    with Index(tmp_path / "index") as index:
        export(index.pictures(random.permutation(100) + 1), "coco", tmp_path / "a.json", split=0.2)
    train, val = (set(COCO(tmp_path / f"a_{part}.json").imgs) for part in ("train", "val"))
    assert sorted([*train, *val]) == list(range(1, 101))
    assert 18 <= len(val) <= 22
    assert all(len({n in val, n + 1 in val, n + 2 in val}) == 1 for n in range(1, 30, 3))


def test_a_small_split_has_both_parts_and_never_mixes_with_an_earlier_one(results, tmp_path):
    export(results[1:3], "yolo", out := tmp_path / "out", split=0.1)
    assert [len(list((out / "images" / part).iterdir())) for part in ("train", "val")] == [1, 1]
    assert "val: images/val" in (out / "data.yaml").read_text()
    with pytest.raises(ExportError, match="another split"):
        export(results[2:0:-1], "yolo", out, split=0.1, overwrite=True)


@pytest.mark.parametrize(
    ("format", "options"),
    [
        *(("yolo", {"split": share}) for share in (0, 1, 20, float("nan"))),
        *(("csv", {name: True}) for name in ("strip_metadata", "link")),
        ("files", {"link": True, "strip_metadata": True}),
        ("files", {"cover": "heads"}),
        ("xmp", {"split": 0.2}),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(results, tmp_path, format, options):
    with pytest.raises(ExportError, match=r"^--"):
        export(results, format, tmp_path / "out", **options)
