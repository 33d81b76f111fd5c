import resource
import subprocess
import sys

import pytest
from click.testing import CliRunner

from devtools.made_pictures import card
from indexer.cli import main
from search.export import FORMATS, ExportError, export


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_is_overwritten_unless_asked(results, out, format):
    target = out / f"new/export{FORMATS[format].suffix or ''}"
    export(results, format, target)
    files = [path for path in out.rglob("*") if path.is_file()]
    files[-1].write_bytes(b"mine")
    before = snapshot(out)
    with pytest.raises(ExportError, match="exists"):
        export(results, format, target)
    assert snapshot(out) == before
    export(results, format, target, overwrite=True)
    assert snapshot(out).keys() == before.keys()
    assert files[-1].read_bytes() != b"mine"


@pytest.mark.parametrize("format", FORMATS)
def test_no_results_give_an_empty_export(results, out, format):
    target = out / f"export{FORMATS[format].suffix or ''}"
    assert export(results[:0], format, target).exported == 0
    assert target.exists()


def test_other_files_in_the_folder_stay(results, out):
    (out / "notes.txt").write_text("mine")
    export(results, "files", out, overwrite=True)
    assert (out / "notes.txt").read_text() == "mine"
    assert len(snapshot(out)) == 5


@pytest.mark.parametrize("format", FORMATS)
def test_an_interrupted_export_leaves_nothing(results, out, format):
    def interrupt(done):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(results, format, out / f"new/export{FORMATS[format].suffix or ''}", progress=interrupt)
    assert snapshot(out) == {}


def test_a_failed_write_keeps_the_old_file(results, out):
    (out / "a.jsonl").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(done):
        if done == len(results):
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))

    try:
        with pytest.raises(ExportError, match="Cannot write"):
            export(results, "jsonl", out / "a.jsonl", overwrite=True, progress=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshot(out) == {out / "a.jsonl": b"old"}


@pytest.mark.parametrize(
    ("format", "to"),
    [
        ("files", "photos/one"),
        ("crops", "photos/crops"),
        ("xmp", "photos"),
        ("xmp", "shortcut"),
        ("xmp", "out"),
        ("sheet", "photos/new.jpg"),
        ("csv", "photos/new.jpg"),
        ("csv", "out/../photos/one/a.jpg"),
        ("jsonl", "index/notes.jsonl"),
    ],
)
def test_an_export_never_writes_into_or_over_the_pictures(results, photos, out, tmp_path, format, to):
    (tmp_path / "shortcut").symlink_to(photos)
    (out / "two").symlink_to(photos / "two")
    before = snapshot(photos)
    with pytest.raises(ExportError, match=r"scanned pictures|part of the index"):
        export(results, format, tmp_path / to, overwrite=True)
    assert snapshot(photos) == before


def test_pictures_that_the_scan_reached_through_links_are_safe_too(results, photos, out, tmp_path):
    (photos / "one").rename(tmp_path / "elsewhere")
    (photos / "one").symlink_to(tmp_path / "elsewhere")
    (photos / "new.jpg").rename(out / "new.jpg")
    (photos / "new.jpg").symlink_to(out / "new.jpg")
    for folder in (tmp_path / "elsewhere", tmp_path / "elsewhere/new", out):
        with pytest.raises(ExportError, match="scanned pictures"):
            export(results, "files", folder, overwrite=True, link=True)


def test_overwriting_an_earlier_exports_link_leaves_the_picture_alone(results, photos, out):
    export(results, "files", out, link=True)
    before = snapshot(photos)
    export(results, "csv", out / "a.jpg", overwrite=True)
    assert snapshot(photos) == before


def test_a_table_may_be_put_beside_the_pictures(results, photos):
    assert export(results, "csv", photos / "list.csv").exported == 4


def test_a_file_is_not_taken_for_a_folder_nor_a_folder_for_a_file(results, out):
    (out / "file").touch()
    with pytest.raises(ExportError, match="needs a folder"):
        export(results, "files", out / "file", overwrite=True)
    with pytest.raises(ExportError, match="is a folder"):
        export(results, "csv", out, overwrite=True)


@pytest.mark.parametrize("format", ["yolo", "crops", "xmp", "files", "coco", "anonymised"])
def test_a_picture_that_is_gone_or_replaced_by_one_of_its_size_is_left_out(results, photos, out, format):
    (photos / "one/a.jpg").unlink()
    card().rotate(180).save(photos / "two/A.jpg")
    causes = [cause for _, cause in export(results[:3], format, out / "a").left_out]
    assert causes == ["its file is out of reach"] * (format not in ("xmp", "coco")) + [
        "its file has changed since the scan"
    ]
    with pytest.raises(ExportError, match="None of the pictures"):
        export(results[:1], "files", out)


def test_the_command_reports_on_standard_error_and_by_its_exit_status(index, out):
    def run(*arguments):
        return CliRunner().invoke(main, ["export", "--index", str(index.store.folder), *arguments])

    call = ["people:any", "--format", "files", "--to", str(out)]
    done = run(*call)
    assert (done.exit_code, done.stdout) == (0, "")
    assert "Exported 2 pictures" in done.stderr
    assert run(*call).exit_code == 1
    assert run(*call, "--overwrite", "--link").exit_code == 0
    assert run("people:(", *call[1:]).exit_code == 2
    assert run("--format", "csv", "--to", str(out / "a.csv"), "--link").exit_code == 2
    assert run("--format", "csv", "--to", "-").exit_code == 2


def test_a_command_that_is_told_to_end_leaves_nothing(index, out):
    after_one_copy = "shutil.copystat = lambda *_: signal.raise_signal(signal.SIGTERM)"
    script = f"import shutil, signal, indexer.cli; {after_one_copy}; indexer.cli.main()"
    call = ["export", "--index", index.store.folder, "--format", "files", "--to", out]
    ended = subprocess.run([sys.executable, "-c", script, *call], capture_output=True)
    assert (ended.stderr.strip(), snapshot(out)) == (b"Aborted!", {})
