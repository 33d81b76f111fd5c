"""A worker's answer made up without any analysis, for benchmarks of what happens to it afterwards."""

import random
from dataclasses import replace
from functools import cache

from db.outcomes import Analysis
from detector.steps import Plan
from detector.thumbnail import THUMBNAIL_VERSION
from devtools.made_index import found
from indexer.scanning.tasks import Analysed
from search.storing import as_analysis


def ready_analysis(picture_id: int, thumbnail: bytes = b"thumbnail") -> Analysed:
    """0 to 4 people, 4 other objects and an embedding."""
    embedding = random.Random(picture_id).randbytes(768 * 2)
    return Analysed(replace(_kind(picture_id % 5), picture_id=picture_id, embedding=embedding), thumbnail)


@cache
def _kind(people: int) -> Analysis:
    versions = {**Plan().versions, "thumbnail": THUMBNAIL_VERSION}
    findings = found(people, objects=["dog", "chair", "cup", "car"], versions=versions, fingerprint=2**60)
    return as_analysis(0, findings)
