"""What the manual names exists, and what exists is in the manual."""

import re
import shlex
import subprocess

import click
import pytest

from indexer.cli import COMMANDS, main
from tests.manual.pages import PAGES, ROOT

MANUAL = "\n".join(page.text for page in PAGES)
PACKAGES = ("indexer", "web", "search", "detector", "db")
each_page = pytest.mark.parametrize("page", PAGES, ids=str)


def options(name):
    """Each option's spellings."""
    command = main.get_command(None, name)
    parameters = command.get_params(click.Context(command))
    return [{*each.opts, *each.secondary_opts} for each in parameters if isinstance(each, click.Option)]


def anchors(text):
    headings = re.findall("^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_in_the_manual(name):
    assert f"indexer {name}" in MANUAL
    named = set(re.findall(r"(?<![\w-])--?\w[\w-]*", MANUAL))
    assert [spellings for spellings in options(name) if not spellings & named] == []


@each_page
def test_the_options_that_a_page_gives_a_command_exist(page):
    for code in page.commands + page.spans:
        if call := re.match(r"indexer (\w+)(.*?)(?: \| | # |$)", code):
            assert set(re.findall(r"--\w[\w-]*", call[2])) <= set().union(*options(call[1])), code


@each_page
def test_the_scripts_and_make_targets_exist(page):
    for code in page.commands + page.spans:
        if call := re.match(r"python -m ((?:training|benchmarks|docs)[\w.]*)([^#]*)", code):
            module = ROOT / call[1].replace(".", "/")
            source = (module / "__main__.py" if module.is_dir() else module.with_suffix(".py")).read_text()
            assert "__main__" in source or module.is_dir(), code
        elif code.startswith("make "):
            dry_run = subprocess.run(["make", "-n", shlex.split(code)[1]], cwd=ROOT, capture_output=True)
            assert dry_run.returncode == 0, code


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.prose):
        target = page.path.parent / file if file else page.path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), f"{file}#{anchor}"


def test_the_source_files_that_the_manual_names_exist():
    folders = (*PACKAGES, "training", "benchmarks", "tests", "docs")
    sources = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    sources += [path.as_posix() for path in ROOT.glob("*.py")]
    named = {(str(page), span) for page in PAGES for span in page.spans if re.fullmatch(r"[\w/]+\.py", span)}
    assert named
    assert [(page, name) for page, name in named if not any(s.endswith(f"/{name}") for s in sources)] == []


def test_every_learned_file_is_listed_with_its_data():
    files = (path for package in PACKAGES for path in (ROOT / package).rglob("*"))
    learned = {
        p.relative_to(ROOT).as_posix() for p in files if p.suffix in (".npz", ".npy", ".json", ".onnx")
    }
    [page] = (page for page in PAGES if str(page) == "models.md")
    assert learned == set(re.findall(r"^\| `(\S+/\S+)` \|", page.text, re.MULTILINE))
