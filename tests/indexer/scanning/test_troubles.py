"""Bad files, files that change under the scan, and scans that are cut short."""

import io
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass

import pytest
from PIL import Image

from db.errors import IndexUnavailable
from detector.decoding import identify
from devtools.made_files import drawing, jpeg
from indexer import Scanner
from indexer.scanning.executor import Lost
from indexer.scanning.tasks import MAX_FILE_BYTES, AnalyseFiles, ReadFile


def causes(problems):
    return {os.path.basename(each.path): each.cause for each in problems}


def once_before_analysis(action):
    done = []

    def progress(report):
        if report.phase == "analysing" and not done:
            done.append(action())

    return progress


def undecodable(**options):
    """A file whose header is sound, so that only the second pass finds the fault."""
    data = io.BytesIO()
    drawing(1).save(data, "TIFF", compression="tiff_adobe_deflate", **options)
    start = Image.open(data).tag_v2[273][0]
    return data.getvalue()[:start] + b"\xff" * 20 + data.getvalue()[start + 20 :]


def test_unreadable_files_are_listed_once_read_and_cleared_when_mended(photos):
    photos.add("good.jpg")
    photos.put("empty.jpg", b"")
    photos.put("text.png", b"<html>Not found</html>")
    photos.put("damaged.tif", undecodable())
    os.truncate(photos.put("huge.jpg"), MAX_FILE_BYTES + 1)
    listed = causes(photos.scan().unreadable)
    assert listed.keys() == {"empty.jpg", "text.png", "damaged.tif", "huge.jpg"}
    assert "empty" in listed["empty.jpg"]
    assert "limit" in listed["huge.jpg"]
    assert list(photos.shown()) == ["good.jpg"]

    again = photos.scan()
    assert (again.read, again.analysed, causes(again.unreadable)) == (0, 0, listed)
    photos.add("empty.jpg", "damaged.tif")
    for name in ("text.png", "huge.jpg"):
        (photos.root / name).unlink()
    photos.scan()
    status = photos.status()
    assert (status.unreadable, status.pictures, status.not_analysed) == ([], 3, 0)


def test_a_damaged_picture_is_still_found_by_its_metadata(photos):
    photos.put("a.tif", undecodable(description="The harbour in 1932"))
    assert causes(photos.scan().unreadable).keys() == {"a.tif"}
    picture = photos.shown()["a.tif"]
    assert (picture.description.caption, picture.presence) == ("The harbour in 1932", None)


def test_a_file_out_of_reach_keeps_its_picture_and_is_tried_again(photos, tmp_path):
    original = photos.put("../drive/a.jpg")
    photos.add("b.jpg")
    (photos.root / "a.jpg").symlink_to(original)
    photos.scan()
    original.parent.rename(tmp_path / "away")
    for _ in range(2):
        summary = photos.scan()
        assert (summary.read, causes(summary.unreadable).keys()) == (1, {"a.jpg"})
        assert photos.shown()["a.jpg"].offline
    (tmp_path / "away").rename(original.parent)
    assert photos.scan().unreadable == []
    assert not photos.shown()["a.jpg"].offline


def test_what_may_not_be_read_is_offline_until_it_may(photos):
    command = [sys.executable, "-m", "indexer", "scan", "--index", photos.index]
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("Root may read anything.")
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
    photos.add("a.jpg", "b.jpg", "x/y/c.jpg")
    photos.scan()
    for path in ("a.jpg", "x"):
        (photos.root / path).chmod(0)
    subprocess.run(command, check=True)
    status = photos.status()
    for path in ("a.jpg", "x"):
        (photos.root / path).chmod(0o700)
    assert causes(status.unreadable + status.offline_folders) == dict.fromkeys(
        ["a.jpg", "x"], "permission denied"
    )
    assert (status.pictures, status.offline) == (3, 2)
    summary = photos.scan()
    assert (summary.read, summary.analysed, photos.status().offline) == (1, 0, 0)


@dataclass
class LosingOneFile:
    """An executor that gives up on a.jpg in one of the passes, as the pool does after a crash."""

    pool: object
    kind: type
    batch: int

    def prepare(self, preparation, tell):
        return self.batch

    def map(self, tasks, **settings):
        for task, outcome in self.pool.map(tasks, **settings):
            fatal = isinstance(task, self.kind) and any(each.endswith("a.jpg") for each in task.files)
            yield task, Lost("a crash") if fatal else outcome


@pytest.mark.parametrize(("kind", "batch"), [(ReadFile, 1), (AnalyseFiles, 1), (AnalyseFiles, 16)])
def test_a_file_that_costs_a_worker_is_listed_alone_and_tried_by_the_next_scan(photos, kind, batch):
    photos.add("a.jpg", "b.jpg")
    summary = photos.scan(executor=LosingOneFile(photos.executor, kind, batch))
    assert (summary.analysed, causes(summary.unreadable)) == (1, {"a.jpg": "a crash"})
    summary = photos.scan()
    assert (summary.read, summary.analysed, summary.unreadable) == (1, 1, [])


def test_a_file_replaced_between_the_passes_gets_its_own_findings(photos):
    photos.put("a.jpg", jpeg(1, size=(64, 48)))
    photos.scan(progress=once_before_analysis(lambda: photos.put("a.jpg", jpeg(2, size=(30, 90)))))
    photos.put("first.jpg", jpeg(1, size=(64, 48)))
    assert photos.scan().analysed == 1
    for path, size in {"a.jpg": (30, 90), "first.jpg": (64, 48)}.items():
        picture = photos.shown()[path]
        with Image.open(picture.thumbnail) as thumbnail:
            assert (picture.width, picture.height) == thumbnail.size == size


def test_a_file_moved_between_the_passes_is_followed(photos):
    file = photos.put("a.jpg")
    summary = photos.scan(progress=once_before_analysis(lambda: file.rename(photos.root / "b.jpg")))
    assert (summary.analysed, summary.unreadable, list(photos.shown())) == (1, [], ["b.jpg"])


def test_an_interrupted_scan_lets_go_and_is_resumed(photos):
    def interrupt():
        raise KeyboardInterrupt

    photos.add("a.jpg", "b.jpg")
    with pytest.raises(KeyboardInterrupt):
        photos.scan(progress=once_before_analysis(interrupt))
    assert (photos.status().scan, photos.status().not_analysed) == (None, 2)
    summary = photos.scan()
    assert (summary.read, summary.analysed) == (0, 2)


def test_a_killed_scan_leaves_no_lock_and_the_next_one_remembers_its_options(photos, tmp_path):
    photos.add("a.jpg", "b.jpg")
    (tmp_path / "list.csv").write_text("file,caption\na.jpg,Low tide\n")
    script = (
        "import os, indexer\n"
        "indexer.scan('photos', 'index', engine='classic', exclude='b.jpg', metadata='list.csv',\n"
        "    progress=lambda progress: progress.done and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert photos.status().scan is None
    photos.scan(engine=None)
    [picture] = photos.shown().values()
    assert (picture.description.caption, picture.steps["people"][:7]) == ("Low tide", "classic")


def test_during_a_scan_a_second_is_told_who_holds_the_index_and_corrections_are_taken(photos):
    def meanwhile():
        with pytest.raises(IndexUnavailable, match=f"Another scan .process {os.getpid()} on"):
            photos.scan()
        running = photos.status().scan.progress
        assert (running.phase, running.total) == ("analysing", 1)
        photos.correct("a.jpg", 5)

    photos.add("a.jpg")
    photos.scan(progress=once_before_analysis(meanwhile))
    assert photos.shown()["a.jpg"].correction == 5


def test_watching_follows_arrivals_deletions_and_a_drive_that_comes_back(photos, tmp_path):
    photos.add("a.jpg", "x/b.jpg")
    (photos.root / "x/loop").symlink_to(photos.root)
    odd = os.fsdecode(b"caf\xe9.jpg")

    def follow(expected):
        for _ in range(5):
            next(rounds)
            if {path: each.offline for path, each in photos.shown().items()} == expected:
                return
        pytest.fail(f"The index never showed {expected}.")

    scanner = Scanner(photos.root, photos.index, engine="classic", executor=photos.executor)
    with scanner, closing(scanner.watch()) as rounds:
        follow({"a.jpg": False, "x/b.jpg": False})
        photos.add("new/deep/c.jpg")
        (photos.root / "a.jpg").unlink()
        follow({"x/b.jpg": False, "new/deep/c.jpg": False})
        photos.add(odd)
        follow({"x/b.jpg": False, "new/deep/c.jpg": False, odd: False})
        photos.root.rename(tmp_path / "away")
        follow({"x/b.jpg": True, "new/deep/c.jpg": True, odd: True})
        (tmp_path / "away").rename(photos.root)
        follow({"x/b.jpg": False, "new/deep/c.jpg": False, odd: False})


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="No device here is always full.")
def test_a_full_disk_is_named_and_the_next_scan_resumes(photos):
    photos.add("a.jpg")
    photos.scan()
    photos.add("b.jpg")
    draft = photos.index / f"thumbnail.new{identify((photos.root / 'b.jpg').read_bytes()).hash.hex()}"
    draft.symlink_to("/dev/full")
    with pytest.raises(IndexUnavailable, match="the disk is full"):
        photos.scan()
    assert (photos.status().analysed, photos.status().not_analysed) == (1, 1)
    draft.unlink()
    summary = photos.scan()
    assert (summary.read, summary.analysed, photos.shown()["b.jpg"].thumbnail.exists()) == (0, 1, True)
