import os
import pty
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from devtools.made_index import Made, build_index, found
from indexer.cli import main

INDEXER = Path(sys.executable).with_name("indexer")


@pytest.fixture
def _index():
    build_index(os.environ["INDEXER_INDEX"], [Made("a.jpg", findings=found(1))]).close()


def test_the_version_is_the_packages():
    assert version("people-indexer") in CliRunner().invoke(main, ["--version"]).stdout


def test_completing_a_command_does_not_wait_for_the_databases_libraries():
    script = "import sys, indexer.cli.export, indexer.cli.inspect, indexer.cli.search; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"sqlalchemy", "numpy"} & set(loaded.stdout.split())


def test_a_query_that_starts_with_a_dash_is_refused_with_the_fix():
    result = CliRunner().invoke(main, ["search", "-people:any"])
    assert result.exit_code == 2
    assert "Put -- before" in result.stderr


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["ex"], ["export"]),
        (["export", "--over"], ["--overwrite"]),
        (["export", "--format", "c"], ["csv", "coco", "crops", "cutouts"]),
        (["export", "beach", "people:no"], ["people:none"]),
        (["search", "spa"], ["space:left", "space:right", "space:top"]),
        (["search", "space", ":"], ["left", "right", "top"]),
        (["search", "beach", "space", ":", "r"], ["right"]),
        (["search", "rating", ":"], ["5", "none", "rejected"]),
    ],
)
def test_the_shell_completes_commands_options_and_terms(words, offered):
    completions = ShellComplete(main, {}, "indexer", "").get_completions(words[:-1], words[-1])
    assert [each.value for each in completions] == offered


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
def test_the_completion_script_works_in_bash():
    script = """eval "$(_INDEXER_COMPLETE=bash_source "$0")"
        COMP_WORDS=(indexer export pose : sit) COMP_CWORD=4; _indexer_completion "$0"; echo $COMPREPLY"""
    assert subprocess.run(["bash", "-c", script, INDEXER], capture_output=True).stdout == b"sitting\n"


@pytest.mark.usefixtures("_index")
@pytest.mark.parametrize(("no_color", "is_styled"), [("", True), ("1", False)])
def test_no_color_keeps_a_terminal_free_of_escape_codes(no_color, is_styled):
    screen, terminal = pty.openpty()
    subprocess.run([INDEXER, "search"], stdout=terminal, env=os.environ | {"NO_COLOR": no_color}, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"path" in shown
    assert (b"\x1b" in shown) == is_styled


@pytest.mark.usefixtures("_index")
@pytest.mark.parametrize("call", ["status", "search --format csv"])
def test_a_pipe_that_nobody_reads_ends_a_command_quietly(call):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([INDEXER, *call.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.stderr == b""


def test_an_error_about_the_index_cannot_drive_the_terminal(tmp_path):
    result = CliRunner().invoke(main, ["status", "--index", str(tmp_path / "a\x1b]0;b\x07")])
    assert r"a\x1b]0;b\x07" in result.stderr
