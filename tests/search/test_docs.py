import re
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(("examples", "meant"), rows("## Plain English"))
def test_plain_english_means_what_the_manual_says(examples, meant):
    for typed in examples:
        parts = conjuncts(parse(typed, places=lambda: {"paris"}))
        nodes = [node.meaning if isinstance(node, Inferred) else node for node in parts]
        assert [" ".join(map(str, nodes))] == meant


def test_the_manuals_examples_of_logic_run(album):
    for examples, _ in rows("## Logic"):
        for example in examples:
            assert album.search(example).explanation
