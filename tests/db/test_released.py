"""What a release stored opens whole.

released/0.1.0.zip holds the index, the records and the backup that 0.1.0 made of /photos, and that folder:
scikit-image's astronaut (NASA, public domain), camera (Lav Varshney, CC0) and coffee (Rachel Michetti, CC0).
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from indexer import scan
from indexer.cli import main
from search import Index


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released") / "0.1.0.zip", tmp_path)
    return tmp_path


def cut_to(new, old):
    """Without the keys that have come since."""
    if isinstance(old, dict) and old:
        return {key: cut_to(new[key], value) for key, value in old.items()}
    return list(map(cut_to, new, old)) + new[len(old) :] if isinstance(old, list) else new


def names(index, query):
    return sorted(Path(each.path).stem for each in index.search(query))


def assert_has_the_users_data(index):
    assert {Path(each.path).stem: each.count for each in index.search("is:corrected")} == {
        "camera": 0,
        "astronaut": 3,
    }
    assert names(index, "set:shortlist") == ["coffee", "pair"]
    assert index.searches() == [("Pairs", "two people", "best", False)]
    assert names(index, 'shelf-mark:"A 12" taken:1995 keyword:model-released') == ["astronaut"]


def test_an_index_opens_whole(released):
    before = json.loads((released / "records.json").read_text())
    with Index(released / "index") as index:
        assert cut_to([each.record() for each in index.search(sort="path")], before) == before
        assert_has_the_users_data(index)
        assert Path(index.search("looks:coffee", loose=True)[0].path).stem == "coffee"


def test_its_next_scan_adds_what_is_new_and_keeps_the_users_data(released):
    with Index(released / "index") as index:
        assert names(index, "faces:none -is:corrected") == []
        assert index.search("faces:none").notes
        scan(released / "photos", index=released / "index", workers=1)
        assert_has_the_users_data(index)
        assert names(index, "faces:none -is:corrected") == ["coffee"]
        assert "pair" in names(index, "prominence:main")


def test_a_backup_restores_whole(released):
    restoring = ["restore", str(released / "backup.json"), "--index", str(released / "new")]
    assert CliRunner().invoke(main, restoring).exit_code == 0
    scan(released / "photos", index=released / "new", engine="classic", workers=1)
    with Index(released / "new") as index:
        assert_has_the_users_data(index)
