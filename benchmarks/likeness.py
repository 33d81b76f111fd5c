"""How well `pose-like:` and `shape-like:` rank.

    python -m benchmarks.likeness DATA WORK [--only poses shapes] [--copies N]

WORK keeps the indexes, as for benchmarks.accuracy. Each copy is analysed as a user's example is, which takes
as long as scanning it; --copies takes the first N of the 500. Exits with status 1 if a goal is missed.
"""

import argparse
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from detector.findings import Box, Person
from detector.skeleton import JOINTS, MIRRORED
from devtools import datasets
from devtools.body_figures import reported_for
from devtools.figures import Pairs, percent
from devtools.made_index import Made, build_index, found
from devtools.scans import paired, scanned
from search import Index, Picture, QueryError
from search.content.external import drawn_outline

NEAREST = 5
_COPY_SCALE = 0.75


def copies_found(pairs: Pairs, index: Index) -> float:
    """The query is the copy's most prominent person. A copy in which nobody is found is a miss."""
    hits = []
    for scene, record in pairs:
        with Image.open(scene.path) as image:
            copy = ImageOps.scale(ImageOps.mirror(image.convert("RGB")), _COPY_SCALE)
        copy.save(stream := io.BytesIO(), "JPEG", quality=90)
        try:
            hits.append(
                record["id"] in index.search(f"pose-like:{index.add_example(stream.getvalue())}").ids[:3]
            )
        except QueryError:
            hits.append(False)
    return percent(hits)


def labelled_distances(pairs: Pairs, names: Sequence[str]) -> np.ndarray:
    """Root-mean-square, between poses of one centre and size, mirrored if that is nearer."""
    labels = [datasets.keypoints(scene.people[0], names) for scene, _ in pairs]
    poses = np.array([[complex(*each[name]) for name in JOINTS] for each in labels])
    poses -= poses.mean(axis=1, keepdims=True)
    poses /= np.linalg.norm(poses, axis=1, keepdims=True)
    cosines = [(side @ poses.conj().T).real for side in (poses, -poses[:, list(MIRRORED)].conj())]
    return np.sqrt(np.clip(2 - 2 * np.maximum(*cosines), 0, None))


def nearest_ratios(pairs: Pairs, names: Sequence[str], index: Index) -> tuple[float, float, int]:
    """How much farther the first five are than the true nearest five, and the number of queries.

    One person a picture is labelled. The first ratio passes over a picture that matched by someone else. The
    second takes it all the same, and judges it by the person who did not match.
    """
    distances = labelled_distances(pairs, names)
    places = {record["id"]: place for place, (_, record) in enumerate(pairs)}
    labelled = {record["id"]: reported_for(scene.people[0], scene, record) for scene, record in pairs}
    means = []
    for own, person in labelled.items():
        if person and len(person["joints"]) > 1:
            results = index.search(f"pose-like:{own}#{person['id']} -id:{own}", loose=True)[: 6 * NEAREST]
            right = [each.id for each in results if (labelled[each.id] or {}).get("id") == _matched(each)]
            row = distances[places[own]]
            rankings = (
                right,
                results.ids,
                sorted(places.keys() - {own}, key=lambda other: row[places[other]]),
            )
            means.append([np.mean([row[places[other]] for other in ids[:NEAREST]]) for ids in rankings])
    by_person, by_picture, best = np.mean(means, axis=0)
    return by_person / best, by_picture / best, len(means)


def _matched(picture: Picture) -> int:
    return next(reason.people[0] for reason in picture.why if reason.people)


def poses(folder: Path, index: Index, copies: int | None) -> bool:
    pairs = paired(datasets.load(folder), index)
    by_person, by_picture, queries = nearest_ratios(pairs, datasets.keypoint_names(folder), index)
    print(
        f"the first five are {by_person:.2f} times as far as the true nearest five (goal: 1.3), "
        f"for {queries} of {len(pairs)} people; {by_picture:.2f} if matches by a bystander count"
    )
    top = copies_found(pairs[:copies], index)
    print(f"{top:.1f}% of {len(pairs[:copies])} mirrored copies have their original in the top 3 (goal: 90)")
    return by_person <= 1.3 and top >= 90


def shapes(folder: Path) -> bool:
    """Each silhouette is indexed as one person's outline."""
    paths = sorted(folder.glob("*/*"))
    people = (Person(Box(0, 0, 1, 1), 1, outline=drawn_outline(path)) for path in paths)
    entries = [Made(f"{n}.png", findings=found([person])) for n, person in enumerate(people)]
    with tempfile.TemporaryDirectory() as scratch:
        build_index(scratch, entries).close()
        with Index(scratch) as index:
            same = percent(
                paths[other - 1].parent == path.parent
                for own, path in enumerate(paths, 1)
                for other in index.search(f"shape-like:{own} -id:{own}").ids[:NEAREST]
            )
    print(f"{same:.1f}% of the five nearest of {len(paths)} silhouettes have the query's posture (goal: 88)")
    return same >= 88


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=("poses", "shapes"), default=("poses", "shapes"))
    parser.add_argument("--copies", type=int)
    given = parser.parse_args()
    met = [shapes(given.data / "silhouettes" / "postures")] if "shapes" in given.only else []
    if "poses" in given.only:
        folder = given.data / "poses-test"
        met.append(poses(folder, scanned(folder / "images", given.work / "poses-test.index"), given.copies))
    sys.exit(0 if all(met) else 1)
