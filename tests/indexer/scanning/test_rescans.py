"""A collection's life: edits, moves, copies, deletions and drives that go away."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sqlalchemy import update

from db import schema
from db.analyses import set_versions
from db.store import Store
from detector import Detector
from devtools.made_files import Collection, dng, jpeg, xmp


def work(summary):
    return summary.read, summary.analysed


def test_a_scan_stores_metadata_findings_and_a_thumbnail(photos):
    photos.put("trip/a.jpg", jpeg(1, "beach", size=(900, 600), taken="2019:07:14 16:02:11"))
    assert work(photos.scan()) == (1, 1)
    picture = photos.shown()["trip/a.jpg"]
    assert (picture.width, picture.height, picture.taken_from) == (900, 600, "2019-07-14T16:02:11")
    assert picture.description.keywords == ("beach",)
    found = Detector("classic").detect(photos.root / "trip/a.jpg")
    assert (picture.presence, picture.count, picture.fingerprint) == (
        found.presence,
        found.count,
        found.fingerprint,
    )
    with Image.open(picture.thumbnail) as thumbnail:
        assert thumbnail.size == (400, 267)


def test_names_and_metadata_are_in_before_any_analysis(photos):
    photos.put("a.jpg", jpeg(1, "beach"))
    seen = []
    photos.scan(
        progress=lambda progress: progress.phase == "analysing" and seen.append(photos.shown()["a.jpg"])
    )
    assert (seen[0].description.keywords, seen[0].presence) == (("beach",), None)


def test_a_rescan_reads_only_what_changed(photos):
    photos.add("a.jpg", "b.jpg", "x/c.jpg")
    photos.scan()
    before = photos.shown()
    assert work(photos.scan()) == (0, 0)
    assert photos.shown() == before
    photos.put("b.jpg", jpeg("other pixels"))
    assert work(photos.scan()) == (1, 1)
    assert photos.shown()["b.jpg"].id != before["b.jpg"].id


def test_a_metadata_edit_runs_no_analysis_even_if_size_and_date_are_kept(photos):
    file = photos.put("a.jpg", jpeg(1, "cat"))
    photos.scan()
    photos.correct("a.jpg", 3)
    status = file.stat()
    photos.put("a.jpg", jpeg(1, "dog"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert work(photos.scan()) == (1, 0)
    picture = photos.shown()["a.jpg"]
    assert (picture.description.keywords, picture.correction) == (("dog",), 3)


def test_a_sidecar_counts_when_added_edited_and_removed(photos):
    photos.add("a.jpg", "b.jpg")
    photos.scan()
    for keywords in [("cat",), ("dog",), ()]:
        sidecar = photos.put("a.XMP", xmp(*keywords))
        if not keywords:
            sidecar.unlink()
        assert work(photos.scan()) == (1, 0)
        assert photos.shown()["a.jpg"].description.keywords == keywords


def test_copies_are_one_picture_with_all_their_keywords(photos):
    photos.put("a.jpg", jpeg(1, "cat"))
    photos.put("x/b.jpg", jpeg(1, "dog", taken="2001:02:03 04:05:06"))
    assert work(photos.scan()) == (2, 1)
    [picture] = photos.shown().values()
    assert picture.files == ["a.jpg", "x/b.jpg"]
    assert (picture.description.keywords, picture.description.taken) == (
        ("cat", "dog"),
        "2001-02-03T04:05:06",
    )


def test_hundreds_of_copies_are_all_counted_and_all_let_go(photos):
    data = jpeg(1)
    for number in range(299):
        photos.put(f"x/{number}.jpg", data)
    photos.put("x/last.jpg", jpeg(1, "last"))
    photos.add("other.jpg")
    photos.scan()
    picture = photos.shown()["x/0.jpg"]
    assert (picture.file_count, picture.description.keywords) == (300, ("last",))
    shutil.rmtree(photos.root / "x")
    assert photos.scan().vanished == 300
    assert list(photos.shown()) == ["other.jpg"]


def test_moves_and_renames_keep_the_id_and_the_correction(photos):
    photos.add("x/a.jpg", "b.jpg")
    photos.scan()
    photos.correct("x/a.jpg", 2)
    before = photos.shown()
    (photos.root / "x").rename(photos.root / "y")
    (photos.root / "b.jpg").rename(photos.root / "y/c.jpg")
    summary = photos.scan()
    assert (summary.analysed, summary.vanished) == (0, 2)
    after = photos.shown()
    assert {path: (each.id, each.files, each.correction) for path, each in after.items()} == {
        "y/a.jpg": (before["x/a.jpg"].id, ["y/a.jpg"], 2),
        "y/c.jpg": (before["b.jpg"].id, ["y/c.jpg"], None),
    }


def test_a_library_moved_elsewhere_leaves_no_ghosts(photos, tmp_path):
    photos.add("a.jpg", "x/b.jpg")
    photos.scan()
    photos.correct("a.jpg", 2)
    old, photos.root = photos.root, photos.root.rename(tmp_path / "elsewhere")
    assert photos.scan().analysed == 0
    photos.scan(old)
    shown = photos.shown()
    assert {path: (each.files, each.offline) for path, each in shown.items()} == {
        "a.jpg": (["a.jpg"], False),
        "x/b.jpg": (["x/b.jpg"], False),
    }
    assert shown["a.jpg"].correction == 2


@pytest.mark.parametrize("noticed", [False, True])
def test_a_copy_of_a_picture_on_an_unplugged_drive_takes_nothing_from_it(photos, tmp_path, noticed):
    photos.put("../drive/2019/a.jpg", jpeg(1, "beach"))
    photos.add("other.jpg")
    photos.scan(photos.root, tmp_path / "drive")
    (tmp_path / "drive").rename(tmp_path / "away")
    if noticed:
        photos.scan(tmp_path / "drive")
    copy = photos.put("sent/a.jpg", jpeg(1))
    assert photos.scan().vanished == 0
    copy.unlink()
    photos.scan()
    assert photos.shown()["../drive/2019/a.jpg"].description.keywords == ("beach",)


def test_files_that_are_sorted_out_of_another_root_leave_it(photos, tmp_path):
    file = photos.put("../inbox/new/IMG_1.jpg")
    photos.scan(tmp_path / "inbox")
    file.rename(photos.root / "beach.jpg")
    photos.scan(tmp_path / "inbox", photos.root)
    assert [each.files for each in photos.shown().values()] == [["beach.jpg"]]


def test_a_deleted_file_leaves_and_returns_with_its_correction(photos):
    photos.add("x/a.jpg", "b.jpg")
    photos.scan()
    photos.correct("x/a.jpg", 0)
    before = photos.shown()["x/a.jpg"]
    (photos.root / "x/a.jpg").unlink()
    photos.scan()
    assert list(photos.shown()) == ["b.jpg"]
    photos.add("x/a.jpg")
    assert photos.scan().analysed == 0
    assert (photos.shown()["x/a.jpg"].id, photos.shown()["x/a.jpg"].correction) == (before.id, 0)


@pytest.mark.parametrize("left", [None, [], [".DS_Store", "not mounted.txt", "x/.keep"]])
def test_a_missing_or_empty_root_is_offline_and_loses_nothing(photos, tmp_path, left):
    photos.add("a.jpg", "x/b.jpg")
    photos.scan()
    photos.root.rename(tmp_path / "away")
    if left is not None:
        photos.root.mkdir()
    for path in left or []:
        photos.put(path, b"text")
    assert [each.path for each in photos.scan().offline] == [str(photos.root)]
    assert [(each.offline, each.thumbnail.exists()) for each in photos.shown().values()] == [(True, True)] * 2
    assert photos.status().roots[0].offline

    shutil.rmtree(photos.root, ignore_errors=True)
    (tmp_path / "away").rename(photos.root)
    summary = photos.scan()
    assert (work(summary), summary.offline) == ((0, 0), [])
    assert [each.offline for each in photos.shown().values()] == [False, False]


def test_a_linked_drive_that_is_away_is_offline_but_a_removed_link_is_gone(photos, tmp_path):
    photos.add("a.jpg", "../drive/x/b.jpg")
    (photos.root / "link").symlink_to(tmp_path / "drive")
    photos.scan()
    (tmp_path / "drive").rename(tmp_path / "away")
    assert [each.path for each in photos.scan().offline] == [str(photos.root / "link")]
    assert {path: each.offline for path, each in photos.shown().items()} == {
        "a.jpg": False,
        "link/x/b.jpg": True,
    }
    (photos.root / "link").unlink()
    assert photos.scan().offline == []
    assert list(photos.shown()) == ["a.jpg"]


def test_an_unmounted_subfolder_is_offline(photos, tmp_path):
    # Mounting needs privileges, but a link to another device looks the same to the scan.
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("No second device is at hand.")
    photos.add("a.jpg")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as drive:
        (photos.root / "drive").symlink_to(drive)
        photos.add("drive/x/b.jpg")
        photos.scan()
    (photos.root / "drive").unlink()
    (photos.root / "drive/x").mkdir(parents=True)
    for _ in range(2):
        assert [each.cause for each in photos.scan().offline] == ["nothing is mounted there"]
        assert photos.shown()["drive/x/b.jpg"].offline


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: shutil.rmtree(file.parents[1]), "empty"])
def test_a_lost_thumbnail_comes_back_without_a_new_analysis(photos, damage):
    photos.add("a.jpg")
    photos.scan()
    thumbnail = photos.shown()["a.jpg"].thumbnail
    whole = thumbnail.read_bytes()
    if damage == "empty":
        thumbnail.unlink()
        thumbnail.touch()
    else:
        damage(thumbnail)
    summary = photos.scan()
    assert (summary.analysed, summary.thumbnails, thumbnail.read_bytes()) == (0, 1, whole)


def test_only_stale_steps_are_redone_and_a_weaker_one_replaces_nothing(photos):
    photos.add("a.jpg", "b.jpg")
    photos.scan()
    fingerprint = photos.shown()["a.jpg"].fingerprint
    with Store(photos.index) as store, store.write() as connection:
        connection.execute(update(schema.pictures).where(schema.pictures.c.id == 1).values(fingerprint=0))
        set_versions(connection, {1: {"colour": "colour/0", "people": "neural/1"}})
    assert photos.status().stale == 1
    assert work(photos.scan()) == (0, 1)
    picture = photos.shown()["a.jpg"]
    assert (picture.fingerprint, picture.steps["people"]) == (fingerprint, "neural/1")


@pytest.mark.parametrize("first", [["a.dng", "A.JPG"], ["a.dng"], ["A.JPG"]])
def test_a_raw_and_its_jpeg_are_one_picture_whichever_comes_first(photos, first):
    shot = {"a.dng": dng(1), "A.JPG": jpeg(1)}
    for name in first:
        photos.put(name, shot.pop(name))
    photos.scan()
    photos.correct(first[-1], 4)
    for name, data in shot.items():
        photos.put(name, data)
    assert photos.scan().read == len(shot)
    [(path, picture)] = photos.shown().items()
    assert (path, picture.files, picture.width, picture.correction) == ("A.JPG", ["A.JPG", "a.dng"], 8, 4)

    (photos.root / "A.JPG").unlink()
    (photos.root / "a.dng").rename(photos.root / "kept.dng")
    assert photos.scan().analysed == 0
    assert {path: each.id for path, each in photos.shown().items()} == {"kept.dng": picture.id}


def test_different_shots_with_one_name_stay_apart(photos):
    photos.put("a.dng", dng(1, taken="2010:01:01 10:00:00"))
    photos.put("a.jpg", jpeg(1, taken="2015:06:06 10:00:00"))
    photos.scan()
    assert {path: each.width for path, each in photos.shown().items()} == {"a.dng": 128, "a.jpg": 8}


layouts = st.dictionaries(
    st.sampled_from(["a.jpg", "b.jpg", "x/a.jpg", "x/y/c.jpg", "x0/d.jpg"]), st.integers(0, 3)
)


@settings(max_examples=6)
@given(history=st.lists(layouts, min_size=2, max_size=4))
def test_after_any_history_the_index_shows_what_is_there_under_the_same_ids(shared_pool, history):
    with tempfile.TemporaryDirectory() as folder:
        photos = Collection(Path(folder).resolve(), shared_pool)
        before, ids = {}, {}
        for layout in ({"always.jpg": 9, **each} for each in history):
            for path in before.keys() - layout.keys():
                (photos.root / path).unlink()
            for path, seed in layout.items() - before.items():
                photos.put(path, jpeg(seed))
            assert photos.scan().analysed == len(set(layout.values()) - ids.keys())
            shown = {layout[path]: picture for path, picture in photos.shown().items()}
            assert {seed: each.files for seed, each in shown.items()} == {
                seed: sorted(path for path in layout if layout[path] == seed) for seed in layout.values()
            }
            assert all(ids.setdefault(seed, each.id) == each.id for seed, each in shown.items())
            before = layout
