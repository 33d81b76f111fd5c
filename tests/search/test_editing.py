"""The user's own changes, on a real scan: each shows everywhere, lasts, and can be undone."""

import csv
import json
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from db.analyses import set_versions
from db.errors import InvalidUserData
from devtools.made_files import xmp
from indexer import scan
from indexer.cli import main
from indexer.scanning.pool import LocalPool
from search import Index
from search.export import ExportError, export

ASTRONAUT, COFFEE, PAIR = 1, 2, 3
CAMERAMAN = (0, 60, 330, 450)
NAMES = {"astronaut": ASTRONAUT, "coffee": COFFEE, "pair": PAIR}


@pytest.fixture(scope="module")
def pool():
    with closing(LocalPool(1, timeout=120)) as pool:
        yield pool


@pytest.fixture(scope="module")
def photos(tmp_path_factory, pool):
    folder = tmp_path_factory.mktemp("editing") / "photos"
    folder.mkdir()
    Image.fromarray(data.astronaut()).save(folder / "astronaut.jpg", xmp=xmp("Space", "unsorted"))
    Image.fromarray(data.coffee()).save(folder / "coffee.jpg")
    Image.fromarray(np.hstack([np.dstack([data.camera()] * 3), data.astronaut()])).save(folder / "pair.jpg")
    scan(folder, folder.with_name("index"), executor=pool)
    return folder


@pytest.fixture
def index(photos, tmp_path):
    with Index(shutil.copytree(photos.with_name("index"), tmp_path / "index")) as opened:
        assert {Path(each.path).stem: each.id for each in opened.search()} == NAMES
        yield opened


def ids(index, query):
    return sorted(index.search(query).ids.tolist())


def call(index, command, *arguments, status=0):
    result = CliRunner().invoke(main, [command, "--index", str(index.store.folder), *map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


def cameraman(index):
    return next(each for each in index.picture(PAIR).people if each.box.x < 200)


def analyse_anew(index, photos, pool):
    """As a new model would."""
    with index.store.write() as connection:
        set_versions(connection, {each: {"people": None} for each in NAMES.values()})
    scan(photos, index.store.folder, executor=pool)


def test_a_drawn_person_gets_a_body_at_once_and_is_found(index):
    index.remove_person(PAIR, cameraman(index).id)
    assert (ids(index, "people:2"), ids(index, "people:1")) == ([], [ASTRONAUT, PAIR])
    index.add_person(PAIR, CAMERAMAN)
    drawn = cameraman(index)
    assert drawn.edited
    assert drawn.box == CAMERAMAN
    assert drawn.outline
    assert 150 < drawn.joints["head_top"].x < 280
    assert drawn.id in [face.person for face in index.picture(PAIR).findings.faces]
    assert ids(index, "people:2 is:corrected") == [PAIR]
    assert index.search('someone:"a man in a black coat"', loose=True)[0].matched_people[0] == drawn.id


def test_a_moved_joint_stays_through_a_new_analysis(index, photos, pool):
    index.move_person(ASTRONAUT, 1, joints={"left_wrist": (400, 20), "neck": None})
    analyse_anew(index, photos, pool)
    [person] = index.picture(ASTRONAUT).people
    assert person.joints["left_wrist"] == (400, 20, 1)
    assert "neck" not in person.joints


def test_a_turn_changes_the_size_thumbnail_and_edits_and_can_be_undone(index):
    index.move_person(PAIR, cameraman(index).id, box=CAMERAMAN)
    before = index.picture(PAIR).record()
    index.turn(PAIR, 90)
    turned = index.picture(PAIR)
    assert (turned.width, turned.height, turned.turned) == (512, 1024, 90)
    assert (2, 0, 450, 330) in [each.box for each in turned.people]
    with Image.open(turned.thumbnail) as thumbnail:
        assert thumbnail.height > thumbnail.width
    index.undo()
    assert [each.box for each in index.picture(PAIR).people if each.edited] == [CAMERAMAN]
    assert (index.picture(PAIR).turned, index.picture(PAIR).count) == (0, before["count"])


def test_a_picture_whose_file_is_away_is_not_turned_and_keeps_its_thumbnail(index, photos, tmp_path):
    before = index.picture(PAIR)
    shutil.move(photos / "pair.jpg", tmp_path)
    try:
        with pytest.raises(InvalidUserData, match="out of reach"):
            index.turn(PAIR, 90)
    finally:
        shutil.move(tmp_path / "pair.jpg", photos)
    assert index.picture(PAIR) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda index: index.add_person(PAIR, (5000, 0, 10, 10)), "no part"),
        (lambda index: index.add_person(PAIR, (0, 0, float("nan"), 10)), "A box is"),
        (lambda index: index.remove_person(PAIR, 0), "no person 0"),
        (lambda index: index.accept(COFFEE, 99), "no candidate"),
        (lambda index: index.move_person(PAIR, 1, joints={"tail": (1, 1)}), "no joint"),
        (lambda index: index.turn(PAIR, 45), "90, 180 or 270"),
        (lambda index: index.tag("*", rating=6), "1 to 5"),
        (lambda index: index.tag("*", add="a", remove="A"), "both"),
        (lambda index: index.teach("x", yes=[PAIR], no=[PAIR]), "both"),
        (lambda index: index.teach("x", no=[PAIR]), "right example"),
    ],
)
def test_a_change_that_makes_no_sense_changes_nothing(index, change, message):
    with pytest.raises(InvalidUserData, match=message):
        change(index)
    with pytest.raises(InvalidUserData, match="nothing to undo"):
        index.undo()


def test_tags_search_like_any_other_and_leave_the_files_alone(index, photos, pool):
    files = {each: each.read_bytes() for each in photos.iterdir()}
    call(index, "tag", "people:any", "--add", "Crew|Zoë", "--remove", "UNSORTED", "--rating", 4)
    scan(photos, index.store.folder, executor=pool)
    assert ids(index, "keyword:zoe rating:>=4") == ids(index, "keyword:crew") == [ASTRONAUT, PAIR]
    assert ids(index, "keyword:unsorted") == []
    assert ids(index, "keyword:space") == [ASTRONAUT]
    assert "Undone" in call(index, "undo")
    assert (ids(index, "keyword:zoe OR rating:4"), ids(index, "keyword:unsorted")) == ([], [ASTRONAUT])
    assert files == {each: each.read_bytes() for each in photos.iterdir()}


def test_an_empty_query_tags_nothing(index):
    call(index, "tag", "", "--add", "oops", status=2)
    assert ids(index, "keyword:oops") == []


def test_the_commands_edit_and_teach(index):
    assert "count 1" in call(index, "edit", PAIR, "remove", 1)
    assert "count 2" in call(index, "edit", PAIR, "add", *CAMERAMAN)
    assert "no person 7" in call(index, "edit", PAIR, "remove", 7, status=1)
    call(index, "teach", "x1", "--yes", f"id:{COFFEE}", "--no", f"id:{PAIR}")
    assert ids(index, "taught:x1") == [COFFEE]
    assert "finds no example" in call(index, "teach", "x1", "--yes", "keyword:absent", status=1)


def users_data(index):
    records = [each.record() for each in index.search(sort="path")]
    return (
        [{key: value for key, value in each.items() if key not in ("id", "stack")} for each in records],
        index.sets(),
        index.categories(),
        index.searches(),
        [each.covers for each in index.search(sort="path")],
    )


@pytest.mark.parametrize("scan_first", [False, True])
def test_a_backup_holds_every_kind_of_change(index, photos, pool, tmp_path, scan_first):
    index.add_person(COFFEE, (100, 50, 300, 300))
    index.turn(ASTRONAUT, 180)
    index.correct({PAIR: 9})
    index.mark_covers(PAIR, added=[(1, 2, 30, 40)])
    index.check([PAIR])
    index.tag([ASTRONAUT], add=["Crew|Eileen"], remove=["unsorted"], rating=-1)
    index.teach("suits", yes=[(PAIR, 1)], no=[COFFEE])
    index.add_to_set("shortlist", [COFFEE])
    upload = index.add_example((photos / "coffee.jpg").read_bytes())
    index.save_search("Cups", f"like:{upload}", sort="path", loose=True)
    call(index, "backup", tmp_path / "backup.json")

    if scan_first:
        scan(photos, tmp_path / "new", executor=pool)
    CliRunner().invoke(main, ["restore", str(tmp_path / "backup.json"), "--index", str(tmp_path / "new")])
    scan(photos, tmp_path / "new", executor=pool)
    with Index(tmp_path / "new") as restored:
        assert users_data(restored) == users_data(index)
        assert Path(restored.search(f"like:{upload}")[0].path).stem == "coffee"


def exported(index, format, folder):
    """None if every picture is left out."""
    try:
        export(index.search(), format, folder / format, overwrite=True)
    except ExportError:
        return None
    return folder / format


def assert_all_agree(index, folder):
    pictures = {Path(each.path).stem: each for each in index.search()}
    counts = {name: each.count for name, each in pictures.items()}
    boxes = {name: len(each.people) for name, each in pictures.items()}
    for name, each in pictures.items():
        assert each.id in ids(index, "people:unsure" if each.presence == "unsure" else f"people:{each.count}")
        assert (each.id in ids(index, "at:left OR at:centre OR at:right")) == bool(boxes[name])
        assert (each.id in ids(index, "faces:any")) == bool(each.findings.faces)
    results = index.search()
    for value in (value for facet in results.facets() for value in facet.values):
        assert len(index.search(results.narrowed(value.term))) == value.count, value
    assert len(results.boxes()) == sum(boxes.values())

    lines = map(json.loads, exported(index, "jsonl", folder).read_text().splitlines())
    assert {each["id"]: each for each in lines} == {each.id: each.record() for each in pictures.values()}
    with exported(index, "csv", folder).open(encoding="utf-8-sig") as table:
        assert {Path(row["path"]).stem: int(row["count"]) for row in csv.DictReader(table)} == counts
    sidecars = exported(index, "xmp", folder)
    assert {name: (sidecars / f"{name}.jpg.xmp").read_text().count("mwg-rs:Area ") for name in boxes} == boxes
    crops = exported(index, "crops", folder)
    assert {name: len([*crops.rglob(f"{name}_*.jpg")]) if crops else 0 for name in boxes} == boxes

    labelled = {n: boxes[n] for n in boxes if boxes[n] == counts[n] and pictures[n].presence != "unsure"}
    coco = exported(index, "coco", folder)
    coco = json.loads(coco.read_text()) if coco else {"images": [], "annotations": []}
    owners = [each["image_id"] for each in coco["annotations"] if not each["iscrowd"]]
    assert {Path(each["file_name"]).stem: owners.count(each["id"]) for each in coco["images"]} == labelled
    yolo = exported(index, "yolo", folder)
    labels = (yolo / "labels").rglob("*.txt") if yolo else ()
    assert {each.stem: len(each.read_text().splitlines()) for each in labels} == labelled


_picture, _number = st.sampled_from([*NAMES.values()]), st.integers(1, 2)
_box = st.tuples(st.integers(0, 300), st.integers(0, 200), st.integers(40, 200), st.integers(80, 200))
_STEPS = st.one_of(
    st.tuples(st.just("add_person"), _picture, _box),
    st.tuples(st.sampled_from(["remove_person", "accept"]), _picture, _number),
    st.tuples(st.just("move"), _picture, _number, _box),
    st.tuples(st.just("correct"), st.dictionaries(_picture, st.none() | st.integers(0, 3), min_size=1)),
    st.tuples(st.just("turn"), _picture, st.sampled_from([90, 180])),
    st.tuples(st.sampled_from(["undo", "rescan"])),
)


@settings(max_examples=8)
@given(steps=st.lists(_STEPS, min_size=4, max_size=8))
def test_search_facets_and_exports_agree_after_any_changes(photos, pool, tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("steps")
    with Index(shutil.copytree(photos.with_name("index"), folder / "index")) as index:
        own = {
            "move": lambda picture, number, box: index.move_person(picture, number, box=box),
            "rescan": lambda: analyse_anew(index, photos, pool),
        }
        for name, *arguments in steps:
            try:
                (own.get(name) or getattr(index, name))(*arguments)
            except InvalidUserData:
                continue
            index.search("people:any").facets()  # So that the caches follow each step.
        assert_all_agree(index, folder)

        call(index, "backup", folder / "backup.json")
        with Index(shutil.copytree(photos.with_name("index"), folder / "other")) as other:
            call(other, "restore", folder / "backup.json")
            scan(photos, other.store.folder, executor=pool)
            assert users_data(other) == users_data(index)
            assert_all_agree(other, tmp_path_factory.mktemp("exports"))
