"""Scans of the labelled sets, and their records beside the labels."""

from collections.abc import Sequence
from pathlib import Path

from devtools.datasets import Labelled
from devtools.figures import Pairs
from indexer import scan
from search import Index


def scanned(folder: Path, index: Path, **options: object) -> Index:
    scan(folder, index=index, **options)
    return Index(index)


def paired(scenes: Sequence[Labelled], index: Index) -> Pairs:
    records = {Path(file).stem: picture.record() for picture in index.search() for file in picture.files}
    return [(scene, records[scene.path.stem]) for scene in scenes]
