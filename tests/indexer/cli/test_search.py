import csv
import io
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from db.description import Description
from devtools.made_index import Made, build_index, found
from indexer.cli import main

ODD_NAME = b"-caf\xe9 \x1b[2J\n.jpg"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    entries = [Made(f"{n:04} {'x' * 100}.jpg", findings=found(2)) for n in range(1000)]
    odd = Made(os.fsdecode(ODD_NAME), Description(caption="=Café", keywords=("odd", "new york")), found(0))
    build_index(folder, [*entries, odd, Made("unsure.jpg", findings=found(presence="unsure"))]).close()
    return folder


def search(folder, *arguments):
    return CliRunner().invoke(main, ["search", "--index", str(folder), *arguments], catch_exceptions=False)


def test_only_a_table_has_a_default_limit(folder):
    table = search(folder, "two", "people")
    assert len(table.stdout.splitlines()) == 21
    assert '1,000 pictures for (people:2 OR main-people:2 OR "two people")' in table.stderr
    assert len(search(folder, "people:2", "--format", "paths").stdout.splitlines()) == 1000
    assert len(search(folder, "--format", "jsonl", "--limit", "3").stdout.splitlines()) == 3


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_no_code_that_drives_a_terminal_is_printed(folder, form):
    printed = search(folder, "keyword:odd", "--format", form).stdout_bytes
    assert b"[2J" in printed
    assert b"\x1b" not in printed


def test_notes_go_to_standard_error_and_no_match_is_no_failure(folder):
    result = search(folder, "people:7", "--format", "paths")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "1 more picture is unsure" in result.stderr


def test_a_name_that_is_not_text_comes_out_right_in_every_format(folder):
    path = b"/photos/" + ODD_NAME
    assert search(folder, "odd", "--format", "paths").stdout_bytes == path + b"\n"
    assert search(folder, "odd", "-0").stdout_bytes == path + b"\0"
    assert os.fsencode(json.loads(search(folder, "odd", "--format", "jsonl").stdout)["path"]) == path
    assert r"/photos/-caf\udce9 \x1b[2J\n.jpg" in search(folder, "odd").stdout
    [row] = csv.DictReader(
        io.StringIO(search(folder, "odd", "--format", "csv").stdout_bytes.decode("utf-8-sig"))
    )
    assert row["path"].startswith("/photos/-caf")
    assert row["caption"] == "'=Café"


def test_a_query_may_begin_with_a_dash_and_be_explained(folder):
    assert search(folder, "--explain", "--", "-has:dogs").stdout == "-has:dog\n"


@pytest.mark.parametrize(
    ("arguments", "meant", "noted"),
    [
        (["keyword:new york"], 'keyword:"new york"', True),
        (["-keyword:new york"], '-keyword:"new york"', True),
        (["keyword:los angeles", "people:2"], 'keyword:"los angeles" people:2', True),
        (["looks:red umbrella"], 'looks:"red umbrella"', True),
        (["keyword:odd sunset"], "keyword:odd about:sunset", True),
        (["keyword:odd in 2019"], 'keyword:odd (taken:2019 OR "2019")', False),
        (["looks:dog in 2019"], 'looks:dog (taken:2019 OR "2019")', False),
        (["people:2 sunset"], "people:2 about:sunset", False),
        (['keyword:"new" york'], "keyword:new about:york", False),
    ],
)
def test_a_value_whose_quotes_the_shell_took_is_never_split_in_silence(folder, arguments, meant, noted):
    result = search(folder, "--explain", "--", *arguments)
    assert (result.stdout.strip(), "Read as" in result.stderr) == (meant, noted)


def test_a_wrong_query_or_call_exits_with_2_and_a_missing_index_with_1(folder, tmp_path):
    wrong = search(folder, "peple:2")
    assert (wrong.exit_code, wrong.stdout) == (2, "")
    assert "^^^^^\nDid you mean: people:2" in wrong.stderr
    assert search(folder, "-0", "--format", "csv").exit_code == 2
    assert search(tmp_path / "none").exit_code == 1


def test_the_help_lists_the_fields(folder):
    assert "near:50.1,-5.5,10km" in search(folder, "--help").stdout


@pytest.mark.parametrize("form", ["paths", "jsonl"])
def test_a_closed_pipe_ends_the_search_quietly(folder, form):
    command = [sys.executable, "-m", "indexer", "search", "--index", folder, "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_search_by_filters_loads_nothing_heavy(folder):
    command = [sys.executable, "-X", "importtime", "-m", "indexer", "search", "--index", folder]
    run = subprocess.run(
        [*command, "two people sitting keyword:x type:raw"], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"onnxruntime", "faiss", "PIL", "cv2", "scipy", "alembic", "flask", "pandas"}
