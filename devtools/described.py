"""Pictures whose discernible people are model-labelled, from contact sheets, as in "man red jacket left"."""

import csv
import shutil
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

from devtools.scans import scanned
from search import Index

People = list[set[str]]
"""The labels of each person."""


def read_table(path: Path) -> dict[str, People]:
    with path.open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return {key: [set(person.split()) for person in people.split(";") if person] for key, people in rows}


def relevant(pictures: dict[str, People], wanted: People) -> set[str]:
    """Those that have, for each person asked for, one with all the labels but those with a minus."""

    def fits(person: set[str], asked: set[str]) -> bool:
        return all((label.lstrip("-") in person) != label.startswith("-") for label in asked)

    return {
        Path(key).name
        for key, people in pictures.items()
        if any(all(map(fits, chosen, wanted)) for chosen in permutations(people, len(wanted)))
    }


def scan(data: Path, keys: Iterable[str], work: Path) -> Index:
    """An index of just these pictures. A key is a set and a name, as in `actions/00bf2330ffeb`."""
    for folder, name in (key.split("/") for key in keys):
        copy = work / "pictures" / folder / f"{name}.webp"
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            shutil.copy(data / folder / "images" / copy.name, copy)
    return scanned(work / "pictures", work / "index")
