"""Drives that come and go, files in the cloud, and files that are no pictures."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from db.drives import Drives
from db.store import Store
from devtools.made_files import jpeg, wait_until, xmp
from indexer.scanning import crawl, kinds
from search import Index
from web.server import Site


def offline(photos):
    return sorted(path for path, each in photos.shown().items() if each.offline)


@pytest.mark.parametrize("before", [False, True])
def test_marks_and_status_follow_a_drive_while_the_site_runs(photos, tmp_path, monkeypatch, before):
    monkeypatch.setattr("web.server._POLL_SECONDS", 0.05)
    photos.add("a.jpg", "x/b.jpg")
    photos.scan()
    if before:
        photos.root.rename(tmp_path / "away")
    with Site(photos.index, port=0):
        if not before:
            photos.root.rename(tmp_path / "away")
        wait_until(lambda: photos.status().offline == 2 and photos.status().offline_folders)
        photos.root.mkdir()  # An empty mount point is no return.
        photos.root.rmdir()
        (tmp_path / "away").rename(photos.root)
        wait_until(lambda: photos.status().offline == 0 and not photos.status().offline_folders)
    assert photos.scan().read == 0


@pytest.fixture
def mount(tmp_path):
    """Mounts one small file system wherever it is told to."""
    drive, places = tmp_path / "drive", []
    drive.mkdir()
    if (
        sys.platform != "linux"
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "test", drive]).returncode
    ):
        pytest.skip("Mounting needs privileges.")

    def at(place):
        place.mkdir(exist_ok=True)
        subprocess.run(["mount", "--bind", drive, place], check=True)
        places.append(place)

    yield at
    for place in {drive, *places}:
        if os.path.ismount(place):
            subprocess.run(["umount", place], check=True)


@pytest.mark.parametrize("noticed_by", ["scan", "site"])
@pytest.mark.parametrize("path", ["", "card"])
def test_a_real_unmount_loses_nothing(photos, mount, noticed_by, path):
    mount(photos.root / path)
    files = sorted({"a.jpg", os.path.join(path, "x/b.jpg")})
    photos.add(*files)
    photos.scan()
    with Store(photos.index) as store:
        notice = photos.scan if noticed_by == "scan" else Drives(store).poll
        notice()
        assert offline(photos) == []
        subprocess.run(["umount", photos.root / path], check=True)
        notice()
        assert offline(photos) == [each for each in files if each.startswith(path)]
        assert [each.path for each in photos.status().offline_folders] == [str(photos.root / path)]
        mount(photos.root / path)
        notice()
    assert (offline(photos), photos.status().offline_folders, photos.scan().read) == ([], [], 0)


@pytest.mark.parametrize("marks", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_placeholders_are_counted_and_never_opened(photos, monkeypatch, marks):
    photos.add("local.jpg", "evicted.jpg", "tagged.jpg")
    photos.put("tagged.xmp", xmp("harbour"))
    photos.scan()
    remote = {"evicted.jpg", "new.jpg", "no extension", "tagged.xmp"}
    for name in remote:
        photos.put(name, b"")  # It would be listed as unreadable, or lose its keyword, if it were opened.
    photos.put("no extension", jpeg(1))
    photos.put(".older.jpg.icloud", b"bplist")
    with monkeypatch.context() as patch:
        patch.setattr(
            crawl,
            "placeholder_for",
            lambda name, status: kinds.placeholder_for(
                name, SimpleNamespace(**marks) if name in remote else status
            ),
        )
        for _ in range(2):
            summary = photos.scan()
            assert (summary.read, summary.unreadable, summary.placeholders) == (0, [], 3)
    assert (photos.status().placeholders, offline(photos)) == (3, ["evicted.jpg"])
    assert photos.shown()["tagged.jpg"].description.keywords == ("harbour",)
    photos.add("evicted.jpg", "new.jpg")
    assert (photos.scan().placeholders, offline(photos)) == (1, [])


def test_videos_are_counted_and_other_picture_formats_listed(photos):
    photos.add("a.jpg", "really a jpeg.tga")
    for path in ("a.MOV", "x/b.mp4", "layers.xcf", "notes.txt"):
        photos.put(path, b"something else")
    for _ in range(2):
        summary = photos.scan()
        assert (summary.videos, photos.status().videos, len(photos.shown())) == (2, 2, 2)
        assert [each.cause for each in summary.unreadable] == ["the XCF format is not supported"]
    shutil.rmtree(photos.root / "x")
    assert photos.scan().videos == 1


def test_a_symlink_is_no_duplicate(photos):
    photos.put("b.jpg", jpeg(1))
    (photos.root / "a.jpg").symlink_to("b.jpg")
    photos.scan()
    with Index(photos.index) as index:
        assert len(index.search("is:duplicate")) == 0
        photos.put("c.jpg", jpeg(1))
        photos.scan()
        assert len(index.search("is:duplicate")) == 1
