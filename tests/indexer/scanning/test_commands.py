"""The commands as a user calls them: scan, status, forget, backup and restore."""

import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import urllib.request

import pytest
from click.testing import CliRunner
from PIL import Image
from skimage import data

from db import userdata
from db.store import Store
from devtools.made_files import Collection, dng, jpeg
from indexer.cli import main
from search import Index


def call(photos, *arguments, status=0):
    result = CliRunner().invoke(
        main, [*map(str, arguments), "--index", str(photos.index)], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def names(photos, query):
    return sorted(os.path.basename(picture.path) for picture in Index(photos.index).search(query))


def test_a_bare_script_scans_with_the_networks_and_prints_nothing(photos, tmp_path):
    for name in ("astronaut", "chelsea"):
        Image.fromarray(getattr(data, name)()).save(photos.root / f"{name}.jpg")
    photos.scan()
    script = tmp_path / "script.py"
    script.write_text(
        "from indexer import scan\nprint(scan('photos', 'index', engine='neural', workers=1).analysed)"
    )
    ran = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.returncode) == ("2\n", 0), ran.stderr
    assert names(photos, "pictures with people") == ["astronaut.jpg"]
    assert names(photos, "has:cat") == ["chelsea.jpg"]
    assert photos.scan(engine="classic").analysed == 0


def test_a_rescan_loads_no_decoder_and_no_network(photos):
    photos.add("a.jpg")
    photos.scan()
    script = (
        "import sys; from indexer.cli import main; main(sys.argv[1:], standalone_mode=False)\n"
        "print(sys.modules.keys() & {'PIL', 'numpy', 'onnxruntime', 'alembic', 'flask'} or '', end='')"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, "scan", "--index", photos.index], capture_output=True, text=True
    )
    assert (ran.stdout, ran.returncode) == ("", 0)
    assert "0 picture files new or changed" in ran.stderr


def test_scan_and_status_list_unreadable_files_safely_and_succeed(photos):
    photos.add("a.jpg")
    photos.scan()
    bad = photos.put(os.fsdecode(b"\x1b[2Jcaf\xe9.jpg"), b"")
    scanned = call(photos, "scan", photos.root)
    assert scanned.stdout == ""
    for text in (scanned.stderr, call(photos, "status").stdout):
        assert r"\x1b[2Jcaf\udce9.jpg: the file is empty" in text
    status = json.loads(call(photos, "status", "--format", "json").stdout)
    assert status["unreadable"] == [{"path": str(bad), "cause": "the file is empty"}]
    assert (status["pictures"], sum(status["presence"].values()), status["scan"]) == (1, 1, None)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["scan", "/no/such/folder"], 1, "There is no folder"),
        (["scan"], 1, "There is no index"),
        (["scan", ".", "--workers", "0"], 2, "--workers"),
        (["scan", ".", "--engine", "classic", "--thorough"], 2, "Only the neural engine"),
        (["scan", ".", "--cluster", "tcp://127.0.0.1:8786", "--workers", "2"], 2, "its own workers"),
        (["scan", ".", "--cluster", " "], 2, "address is empty"),
        (["status"], 1, "There is no index"),
        (["forget"], 2, "Name a folder"),
    ],
)
def test_a_wrong_call_gets_a_message_and_makes_no_index(photos, arguments, status, words):
    assert words in call(photos, *arguments, status=status).stderr
    assert not photos.index.exists()


def test_scan_serve_goes_on_serving_and_lets_other_scans_in(photos):
    photos.put("a.jpg", jpeg(1, "harbour"))
    photos.scan()
    command = [
        sys.executable,
        "-m",
        "indexer",
        "scan",
        photos.root,
        "--index",
        photos.index,
        "--serve",
        "--port=0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert any(line.startswith("Scanned 1 file") for line in process.stderr)
            assert re.match(r"http://(127\.0\.0\.1|localhost):", link)
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            with browser.open(link) as page:
                assert page.status == 200
            assert photos.scan().read == 0
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_forget_purges_all_that_no_other_file_holds(photos):
    photos.put("x/a.jpg", jpeg(1, "private"))
    photos.put("x/copy.jpg", jpeg(2, "private"))
    photos.put("x 2/b.jpg", jpeg(2))
    photos.scan()
    before = photos.shown()
    assert names(photos, "keyword:private") != []
    assert "2 files and 1 picture" in call(photos, "forget", f"{photos.root}/x/").stderr
    assert (list(photos.shown()), names(photos, "keyword:private")) == (["x 2/b.jpg"], [])
    assert not before["x/a.jpg"].thumbnail.exists()
    assert photos.shown()["x 2/b.jpg"].thumbnail.exists()

    assert photos.scan().analysed == 1
    assert photos.shown()["x/a.jpg"].id > max(each.id for each in before.values())
    call(photos, "forget", photos.root / "x/a.jpg")
    assert photos.scan().analysed == 1
    call(photos, "forget", photos.root)
    assert (photos.status().roots, list(photos.index.rglob("*.jpg"))) == ([], [])
    assert "knows nothing" in call(photos, "forget", photos.root, status=1).stderr


def test_forget_missing_spares_offline_pictures_and_asks_before_deleting_corrections(photos):
    photos.add("deleted.jpg", "a.jpg")
    photos.scan()
    photos.correct("deleted.jpg", 1)
    (photos.root / "deleted.jpg").unlink()
    photos.scan()
    shutil.rmtree(photos.root)
    photos.scan()
    assert "--yes" in call(photos, "forget", "--missing", status=1).stderr
    assert photos.status().missing == 1
    call(photos, "forget", "--missing", "--yes")
    assert (photos.status().missing, list(photos.shown())) == (0, ["a.jpg"])


def test_a_picture_that_was_written_over_is_forgotten_too(photos):
    photos.add("a.jpg", "b.jpg")
    photos.scan()
    photos.correct("b.jpg", 1)
    before = photos.shown()
    for name in before:
        photos.put(name, jpeg(f"new {name}"))
    photos.scan()
    assert "of 1 picture" in call(photos, "forget", photos.root, status=1).stderr
    call(photos, "forget", photos.root, "--yes")
    assert list(photos.index.rglob("*.jpg")) == []


@pytest.fixture
def saved(photos, tmp_path):
    """A backup with one of each kind of the user's data."""
    photos.put("a.jpg", jpeg(1))
    photos.put("a.dng", dng(1))
    photos.put("b.jpg", jpeg(2))
    (tmp_path / "list.csv").write_text("file,caption\nb.jpg,Low tide\n")
    photos.scan(metadata=tmp_path / "list.csv")
    photos.correct("a.jpg", 7)
    with Store(photos.index) as store, store.write() as connection:
        userdata.add_to_set(connection, "Picks", [2])
        userdata.save_search(connection, userdata.SavedSearch("Crowds", "people:>9"), {}, overwrite=False)
    call(photos, "backup", tmp_path / "backup.json")
    return tmp_path / "backup.json"


@pytest.mark.parametrize("scan_first", [True, False])
def test_a_backup_carries_the_users_data_to_another_index(saved, shared_pool, tmp_path, scan_first):
    other = Collection(tmp_path / "other", shared_pool)
    other.put("1.jpg", jpeg(2))
    other.put("2.dng", dng(1))
    if scan_first:
        other.scan()
    for _ in range(2):
        call(other, "restore", saved)
    other.scan()
    assert names(other, "people:7") == ["2.dng"]
    assert names(other, "set:picks caption:tide") == ["1.jpg"]
    with Store(other.index) as store, store.read() as connection:
        assert userdata.list_searches(connection) == [("Crowds", "people:>9", "best", False)]


def test_neither_backup_nor_restore_overwrites_unless_told(photos, saved):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    photos.correct("a.jpg", 2)
    call(photos, "backup", saved, status=1)
    assert "Kept 1 differing value" in call(photos, "restore", saved).stderr
    assert photos.shown()["a.jpg"].correction == 2
    call(photos, "restore", saved, "--overwrite")
    assert photos.shown()["a.jpg"].correction == 7


def test_a_damaged_backup_restores_nothing(photos, saved, tmp_path):
    whole = saved.read_text()
    photos.index = tmp_path / "fresh"
    edits = [('"count": 7', '"count": -7'), ('"Low tide"', "5"), ('"caption"', '"taken"'), ('"Picks"', '" "')]
    for text in (whole[:-20], "[]", *(whole.replace(*edit) for edit in edits)):
        saved.write_text(text)
        assert "damaged" in call(photos, "restore", saved, status=1).stderr
    saved.write_text(whole.replace('"version": 2', '"version": 3'))
    assert "newer version" in call(photos, "restore", saved, status=1).stderr
    assert not photos.index.exists()


@pytest.mark.parametrize("name", ["db", "search"])
def test_a_users_own_module_that_hides_ours_is_named(tmp_path, name):
    (tmp_path / f"{name}.py").write_text("raise SystemExit('It was run.')")
    script = [sys.executable, "-c", "from indexer import scan"]
    result = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert f"{tmp_path / name}.py hides" in result.stderr.splitlines()[-1]
