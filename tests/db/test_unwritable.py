"""An index on a disk that is really read-only or full."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from db.errors import IndexUnavailable
from indexer.cli import main
from search import Index


@pytest.fixture
def disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("Only root on Linux can mount a disk.")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)


def full(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(5_000_000))


@pytest.mark.parametrize("trouble", [read_only, full])
@pytest.mark.parametrize("state", ["released", "current", "with a log"])
def test_it_is_searched_and_backed_up(disk, tmp_path, trouble, state):
    shutil.unpack_archive(Path(__file__).with_name("released") / "0.1.0.zip", tmp_path)
    if state == "released":
        shutil.copytree(tmp_path / "index", disk / "index")
    else:
        with Index(tmp_path / "index") as index:
            index.add_to_set("late", [1])
            if state == "current":
                index.close()
            shutil.copytree(tmp_path / "index", disk / "index", ignore=shutil.ignore_patterns("*-shm"))
    trouble(disk)
    with Index(disk / "index") as index:
        assert len(index.search("set:shortlist people:2")) == 1
        assert ("late" in index.sets()) == (state != "released")
        with pytest.raises(IndexUnavailable):
            index.add_to_set("more", [1])
    saved = CliRunner().invoke(main, ["backup", "-", "--index", str(disk / "index")])
    assert "Pairs" in json.loads(saved.stdout)["searches"]


def test_an_emptied_database_is_damaged_and_wipes_no_backup(tmp_path):
    (tmp_path / "index").mkdir()
    (tmp_path / "index/index.sqlite").touch()
    (tmp_path / "backup").write_text("precious")
    for call in (
        ["backup", str(tmp_path / "backup"), "--overwrite"],
        ["status"],
        ["scan", str(tmp_path / "a")],
    ):
        (tmp_path / "a").mkdir(exist_ok=True)
        result = CliRunner().invoke(main, [*call, "--index", str(tmp_path / "index")])
        assert (result.exit_code, "damaged" in result.stderr) == (1, True)
    assert (tmp_path / "backup").read_text() == "precious"
