"""Which files a scan takes, and under which root."""

import ctypes
import os
import shutil
import stat

import pytest

from db.errors import IndexUnavailable
from devtools.made_files import jpeg
from indexer import ScanError

posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs links, pipes, modes or odd names.")


@posix_only
def test_system_folders_hidden_ones_pipes_and_the_index_are_skipped(photos):
    photos.index = photos.root / "index"
    photos.add("a.jpg", "@eaDir/b.jpg", "#recycle/c.jpg", "x/$RECYCLE.BIN/d.jpg", ".git/e.jpg", "._a.jpg")
    os.mkfifo(photos.root / "pipe.jpg")
    (photos.root / "device.jpg").symlink_to(os.devnull)
    photos.scan()
    assert photos.scan().unreadable == []
    assert list(photos.shown()) == ["a.jpg"]


@pytest.mark.skipif(os.name != "nt", reason="The attribute is Windows' own.")
def test_a_folder_that_windows_hides_is_skipped(photos):
    photos.add("a.jpg", "x/b.jpg")
    ctypes.windll.kernel32.SetFileAttributesW(str(photos.root / "x"), stat.FILE_ATTRIBUTE_HIDDEN)
    photos.scan()
    assert list(photos.shown()) == ["a.jpg"]


def test_a_photo_programs_previews_are_not_taken_for_pictures(photos):
    originals = ["Old.photolibrary/Masters/b.jpg", "P.photoslibrary/originals/4/a.jpeg", "Previews/c.jpg"]
    photos.add(
        *originals,
        "P.photoslibrary/resources/derivatives/4/a_1_105_c.jpeg",
        "Old.photolibrary/Thumbnails/b_face0.jpg",
        "Lightroom/Catalog Previews.lrdata/4/4A1F/4A1F-9c2e_1920",
        "Shoot/CaptureOne/Cache/Thumbnails/d.cot",
        "Previews/c.jpg_original",
        "DCIM/MVI_0001.THM",
        "DCIM/.trashed-1700000000-IMG_1.jpg",
    )
    photos.scan()
    assert sorted(photos.shown()) == originals


def test_a_skipped_folder_is_scanned_when_named_beside_the_one_around_it(photos):
    photos.add("a.jpg", "P.photoslibrary/resources/b.jpg")
    photos.scan(photos.root, photos.root / "P.photoslibrary/resources")
    assert len(photos.shown()) == 2


def test_content_decides_what_is_a_picture(photos):
    photos.add("no extension", "wrong.png", "scan.dat")
    photos.put("notes.txt", b"no picture")
    assert photos.scan().unreadable == []
    assert sorted(photos.shown()) == ["no extension", "scan.dat", "wrong.png"]


@posix_only
def test_awkward_names_work(photos):
    photos.root = photos.root.rename(photos.root.with_name(os.fsdecode(b"100% [caf\xe9]?")))
    photos.index = photos.index.with_name(os.fsdecode(b"a%20b?#\xff"))
    names = [
        os.fsdecode(b"\xff\xfe/caf\xe9.jpg"),
        'it\'s "so".jpg',
        "-50% #1.jpg",
        "new\nline.jpg",
        "a\\b.jpg",
    ]
    photos.add(*names, "skipped.jpg")
    assert photos.scan(exclude="skip*").analysed == len(names)
    assert photos.scan().read == 0
    assert sorted(photos.shown()) == sorted(names)


@posix_only
def test_links_are_followed_once_and_loops_end(photos, tmp_path):
    photos.add("x/a.jpg", "../outside/y/b.jpg", "../beside.jpg")
    links = {
        "x/up": photos.root,
        "above": tmp_path,
        "again": "x",
        "self": "self",
        "one": tmp_path / "outside",
    }
    links |= {"two": tmp_path / "outside/y", "../outside/y/back": tmp_path / "outside"}
    for path, target in links.items():
        (photos.root / path).symlink_to(target)
    assert photos.scan().unreadable == []
    assert sorted(each.files for each in photos.shown().values()) == [["one/y/b.jpg"], ["x/a.jpg"]]


@posix_only
def test_a_root_is_the_same_however_it_is_spelt(photos, tmp_path, monkeypatch):
    photos.add("a.jpg")
    (tmp_path / "link").symlink_to(photos.root)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for spelling in (f"{photos.root}/", "~/photos", "link", "./photos/../photos"):
        photos.scan(spelling)
    assert [(root.path, root.files) for root in photos.status().roots] == [(str(photos.root), 1)]


@pytest.mark.parametrize("scans", [[["x"], [""]], [[""], ["x"]], [["x/y", "", "x"]], [["x/y"], ["x"], [""]]])
def test_nested_roots_share_their_files(photos, scans):
    paths = ["a.jpg", "x/b.jpg", "x/y/c.jpg", "x 2/d.jpg"]
    photos.add(*paths)
    assert sum(photos.scan(*(photos.root / each for each in folders)).read for folders in scans) == 4
    assert sorted(each.files for each in photos.shown().values()) == sorted([path] for path in paths)
    assert [root.path for root in photos.status().roots] == [str(photos.root)]


@posix_only
def test_a_linked_folder_that_becomes_a_root_is_not_listed_twice(photos, tmp_path):
    photos.add("a.jpg", "../outside/b.jpg")
    (photos.root / "link").symlink_to(tmp_path / "outside")
    photos.scan()
    for folder in (photos.root / "link", photos.root):
        photos.scan(folder)
        assert sorted(each.files for each in photos.shown().values()) == [["../outside/b.jpg"], ["a.jpg"]]


def test_a_scan_touches_only_the_folders_it_is_given(photos):
    photos.add("x/a.jpg", "x 2/b.jpg", "x0/c.jpg", "../other/d.jpg")
    photos.scan(photos.root, photos.root.parent / "other")
    for path in ("x 2", "x0", "../other"):
        shutil.rmtree(photos.root / path)
    photos.add("x/new.jpg", "unseen.jpg")
    photos.scan(photos.root / "x")
    assert sorted(photos.shown()) == ["../other/d.jpg", "x 2/b.jpg", "x/a.jpg", "x/new.jpg", "x0/c.jpg"]


def test_a_hidden_folder_that_was_asked_for_stays(photos):
    photos.add("a.jpg", ".kept/b.jpg")
    photos.scan(photos.root / ".kept")
    photos.scan()
    assert sorted(photos.shown()) == [".kept/b.jpg", "a.jpg"]


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("drafts", {"drafts/a.jpg", "x/drafts/b.jpg"}),
        ("drafts/", {"drafts/a.jpg", "x/drafts/b.jpg"}),
        ("x/drafts", {"x/drafts/b.jpg"}),
        ("photos/x/drafts", {"x/drafts/b.jpg"}),
        ("~/photos/drafts", {"drafts/a.jpg"}),
        ("*.jpeg", {"x/C.JPEG"}),
        ("[old]", {"[old]/e.jpg"}),
    ],
)
def test_patterns_exclude(photos, tmp_path, monkeypatch, pattern, left_out):
    monkeypatch.setenv("HOME" if os.name == "posix" else "USERPROFILE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    paths = {"drafts/a.jpg", "x/drafts/b.jpg", "x/C.JPEG", "x/drafts.jpg", "[old]/e.jpg"}
    photos.add(*paths)
    photos.scan(exclude=[pattern])
    assert paths - photos.shown().keys() == left_out


def test_options_are_remembered_until_they_are_reset(photos):
    photos.add("x/a.jpg", "x/secret.jpg", "secret.jpg", "b.jpg")
    photos.scan(photos.root / "x", exclude="secret*")
    photos.scan(exclude="b.jpg")
    photos.add("c.jpg")
    photos.scan(engine=None)
    shown = photos.shown()
    assert sorted(shown) == ["c.jpg", "secret.jpg", "x/a.jpg"]
    assert shown["c.jpg"].steps["people"].startswith("classic")
    photos.scan(photos.root, photos.root / "x", reset=True)
    assert len(photos.shown()) == 5


@pytest.mark.parametrize(("folder", "words"), [("typo", "no folder"), ("a.jpg", "is a file")])
def test_a_wrong_folder_is_refused_before_an_index_is_made(photos, folder, words):
    photos.add("a.jpg")
    with pytest.raises(ScanError, match=words):
        photos.scan(photos.root / folder)
    assert not photos.index.exists()


@posix_only
def test_the_index_is_its_owners_alone(photos):
    photos.index.mkdir(mode=0o755)
    photos.scan()
    assert stat.S_IMODE(photos.index.stat().st_mode) == 0o700


def test_a_folder_of_the_users_is_never_made_an_index(photos):
    photos.index = photos.put("../mine/thumbnails/a.jpg", jpeg(1)).parents[1]
    before = photos.index.stat()
    with pytest.raises(IndexUnavailable, match="holds other files"):
        photos.scan()
    assert (photos.index.stat().st_mode, os.listdir(photos.index)) == (before.st_mode, ["thumbnails"])
    photos.index = photos.root
    with pytest.raises(ScanError, match="both scanned and the index"):
        photos.scan()


@pytest.mark.parametrize("how", ["renamed", "copied to another drive", "renamed and replaced"])
@pytest.mark.parametrize(
    ("given", "pattern", "rescanned"),
    [
        ("2019", "private", ""),
        ("2019", "private", "2020"),
        ("", "2019/private", ""),
        ("", "{root}/2019/private", ""),
    ],
)
def test_an_exclusion_follows_its_folder(photos, how, given, pattern, rescanned):
    photos.add("2019/a.jpg", "2019/private/b.jpg", "c.jpg")
    photos.scan(photos.root / given, exclude=pattern.format(root=photos.root))
    for old, new in (("2019", "2020"), ("2020", "2021")):
        old, new = photos.root / old, photos.root / new
        if how == "copied to another drive":
            shutil.copytree(old, new)
            shutil.rmtree(old)
        else:
            old.rename(new)
        if how == "renamed and replaced":
            photos.add(f"{old.name}/other.jpg")
        photos.scan(new if rescanned else photos.root)
        assert [path for path in photos.shown() if path.startswith(new.name)] == [f"{new.name}/a.jpg"]


def test_an_exclusion_does_not_pass_to_a_stranger_and_can_be_dropped_where_it_went(photos):
    photos.add("2019/a.jpg", "2019/private/b.jpg", "old/d.jpg")
    photos.scan(photos.root / "2019", photos.root / "old", exclude="private")
    shutil.rmtree(photos.root / "old")
    photos.add("new/private/c.jpg")  # Likely with the inode that was just freed.
    (photos.root / "2019").rename(photos.root / "2020")
    photos.scan()
    assert {"new/private/c.jpg", "2020/private/b.jpg"} & photos.shown().keys() == {"new/private/c.jpg"}
    photos.scan(photos.root / "2020", reset=True)
    photos.scan()
    assert "2020/private/b.jpg" in photos.shown()


def test_a_root_has_the_disks_spelling_where_case_does_not_matter(photos, monkeypatch):
    photos.add("Pictures/a.jpg")
    lexists = os.path.lexists  # A Mac finds a name in any case.
    monkeypatch.setattr(os.path, "lexists", lambda path: lexists(str(path).replace("pictures", "Pictures")))
    for spelling in ("pictures", "Pictures"):
        photos.scan(photos.root / spelling)
    assert [root.path for root in photos.status().roots] == [str(photos.root / "Pictures")]
