"""The manual's pages, and the code in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


class Page(NamedTuple):
    path: Path
    text: str

    def __str__(self):
        return self.path.name

    @property
    def prose(self):
        return _FENCED.sub("", self.text)

    @property
    def spans(self):
        """The code inside sentences and tables."""
        return [" ".join(span.replace(r"\|", "|").split()) for span in re.findall("`([^`]+)`", self.prose)]

    def blocks(self, *languages):
        return [code for language, code in _FENCED.findall(self.text) if language in languages]

    @property
    def commands(self):
        """The lines of the shell blocks, and those after a prompt in blocks that also show the output."""
        script = "".join(self.blocks("", "sh", "bash", "console")).replace("\\\n", " ")
        outputs = {line for block in self.blocks("console") for line in re.findall(r"(?m)^(?!\$ ).*", block)}
        lines = (line for line in script.splitlines() if line.strip() and line not in outputs)
        return [line.strip().removeprefix("$ ") for line in lines]


PAGES = [
    Page(path, path.read_text(encoding="utf-8"))
    for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
]
