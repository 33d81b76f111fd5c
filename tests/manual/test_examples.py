"""Runs the manual's commands, Python blocks and queries."""

import json
import re
import subprocess

import pytest
from click.testing import CliRunner

from indexer.cli import main
from search import Index
from search.query.fields import FIELDS
from tests.manual.pages import PAGES
from web.server import Site

# These never end, or need other machines or a GPU. They are read, but not run.
NOT_RUN = re.compile(r"\bserve\b|\bwatch\b|\bcluster\b|\bcuda\b")
PLACEHOLDER = re.compile(r"\[--|[ :][A-Z]{3,}\b|upload-|…|\.\.\.")
QUERY = re.compile(rf"(?:^|[ (-])(?:{'|'.join(FIELDS)}):[^ ]")


def shell(line):
    run = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    assert run.returncode == 0, f"{line}\n{run.stderr}"
    return run.stdout


def commands(page, program):
    return [line for line in page.commands if line.startswith(f"{program} ") and not PLACEHOLDER.search(line)]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "indexer")], ids=str)
def test_the_commands_run(page, desk):
    for line in commands(page, "indexer"):
        if re.search(r" [|>] ", line):
            shell(line)
            continue
        # The shell splits and expands the words. The command then runs here, where its libraries are loaded.
        words = shell(f"printf '%s\\0' {line}").split("\0")[1:-1]
        if NOT_RUN.search(" ".join(words)):
            main.get_command(None, words[0]).make_context(words[0], words[1:])
        else:
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if page.blocks("python")], ids=str)
def test_the_python_runs(page, desk):
    names = {}
    for block in page.blocks("python"):
        code = compile(block, str(page), "exec")
        if not NOT_RUN.search(block):
            exec(code, names)


def test_the_queries_run(desk):
    spans = {span for page in PAGES for span in page.spans if not span.startswith("indexer ")}
    queries = sorted(span for span in spans if QUERY.search(span) and not PLACEHOLDER.search(span))
    assert len(queries) > len(FIELDS)
    with Index() as index:
        for query in queries:
            assert index.search(query).explanation


def test_the_calls_to_the_api_are_answered(desk):
    calls = [line for page in PAGES for line in commands(page, "curl")]
    assert calls
    with Site(port=0) as site:
        for line in calls:
            assert "http://127.0.0.1:8765/" in line
            assert "error" not in json.loads(shell(line.replace("http://127.0.0.1:8765", site.origin)))
