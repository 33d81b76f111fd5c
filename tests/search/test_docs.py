import re
from pathlib import Path

import pytest

from search.query.fields import FIELDS
from search.query.nodes import Inferred, conjuncts
from search.query.parser import parse

DOCS = Path(__file__).parents[2] / "docs"
SEARCHING = (DOCS / "searching.md").read_text(encoding="utf-8")


def rows(after):
    """The code in each cell of the first table after some text."""
    table = SEARCHING.partition(after)[2].partition("---|\n")[2].partition("\n\n")[0]
    lines = [re.split(r"(?<!\\)\|", line)[1:-1] for line in table.splitlines() if line.startswith("|")]
    assert lines
    return [[re.findall("`(.+?)`", cell) for cell in cells] for cells in lines]


def test_the_manuals_table_of_fields_is_the_declaration():
    lines = [
        f"| {', '.join(f'`{each}`' for each in field.examples)} | {field.help}. |"
        for field in FIELDS.values()
    ]
    table = "\n".join(["## Fields", "", "| Examples | Matches |", "|---|---|", *lines, "", ""])
    assert table in SEARCHING, f"docs/searching.md should have:\n{table}"


@pytest.mark.parametrize(("examples", "meant"), rows("## Plain English"))
def test_plain_english_means_what_the_manual_says(examples, meant):
    for typed in examples:
        nodes = [node.meaning if isinstance(node, Inferred) else node for node in conjuncts(parse(typed))]
        assert [" ".join(map(str, nodes))] == meant


def test_the_manuals_examples_of_logic_run(album):
    for examples, _ in rows("## Logic"):
        for example in examples:
            assert album.search(example).explanation


def test_the_manual_names_every_part_of_the_record(album):
    assert {name for names, _ in rows("## The record") for name in names} == set(album.picture(1).record())
