"""COCO's annotation file."""

import json
import math
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from operator import mul
from tempfile import TemporaryFile
from typing import Any

import msgspec

from db.description import to_json
from detector.findings import Candidate, Person, Record
from detector.scaling import turned_to
from detector.skeleton import BONES
from search.export.job import Job
from search.export.labels import KEYPOINTS, keypoints, polygons, require_labels, splitter
from search.export.staging import Staging
from search.picture import OutOfReach, Picture

_PERSON = 1
_CATEGORY = {
    "id": _PERSON,
    "name": "person",
    "supercategory": "person",
    "keypoints": KEYPOINTS,
    "skeleton": [[KEYPOINTS.index(end) + 1 for end in bone] for bone in BONES if {*bone} <= {*KEYPOINTS}],
}
_SAME_PERSON = 0.5


def export_coco(job: Job, staging: Staging) -> None:
    """Written as it goes, in constant memory, and in ASCII, since pycocotools names no encoding."""
    target, part_of, numbers = staging.target, splitter(job), count(1)
    names = {part: f"{target.stem}_{part}{target.suffix or '.json'}" for part in ("train", "val")}
    if job.options.split:
        job.note(f"The two parts are {names['train']} and {names['val']}.")
    else:
        names = {"": target.name}
    info = {"description": job.results.query if job.options.keep_metadata else "People"}
    head = json.dumps({"info": info, "licenses": [], "categories": [_CATEGORY]}).removesuffix("}")
    with ExitStack() as stack:
        images = {part: stack.enter_context(staging.file(name).open("wb")) for part, name in names.items()}
        labels = {part: stack.enter_context(TemporaryFile(dir=staging.draft)) for part in names}
        for file in images.values():
            file.write(start := f'{head}, "images": ['.encode())
        for picture, found in job.each(_as_in_the_file):
            file, later = images[part := part_of(picture)], labels[part]
            file.write(b"," * (file.tell() > len(start)) + b"\n")
            file.write(json.dumps(_image(job, picture, found)).encode())
            for annotation in _annotations(picture, found):
                numbered = {"id": next(numbers), "image_id": picture.id, **annotation}
                later.write(b"," * (later.tell() > 0) + b"\n" + msgspec.json.encode(numbered))
        for part, file in images.items():
            file.write(b'\n], "annotations": [')
            labels[part].seek(0)
            shutil.copyfileobj(labels[part], file)
            file.write(b"\n]}\n")


def _as_in_the_file(picture: Picture) -> Record:
    """The labels are for the user's own file, which no turn in the index changes."""
    require_labels(picture)
    with suppress(OutOfReach):
        picture.check()  # Raises if another picture has taken its name.
    return turned_to(picture.findings, 0)


def _image(job: Job, picture: Picture, found: Record) -> dict[str, Any]:
    image = {
        "id": picture.id,
        "file_name": job.relative_path(picture),
        "width": found.width,
        "height": found.height,
        "presence": picture.presence,
        "count": picture.count,
    }
    private = {"path": picture.path, "metadata": to_json(picture.description)}
    return image | private if job.options.keep_metadata else image


def _annotations(picture: Picture, found: Record) -> Iterator[dict[str, Any]]:
    for person in found.people:
        points, outline = keypoints(person, found), polygons(person)
        shape = {"area": round(sum(map(_area, outline)), 1), "segmentation": outline} if outline else {}
        yield _annotation(person, points, is_crowd=False) | shape
    if not (picture.corrected or picture.checked):  # Or else the user has seen that there is nobody else.
        for doubtful in found.candidates:
            if all(doubtful.box.overlap(person.box) < _SAME_PERSON for person in found.people):
                yield _annotation(doubtful, [(0, 0, 0)] * len(KEYPOINTS), is_crowd=True)


def _annotation(
    who: Person | Candidate, points: list[tuple[float, float, int]], *, is_crowd: bool
) -> dict[str, Any]:
    """With no `segmentation`: pycocotools makes do without one, but fails on one that is empty."""
    return {
        "category_id": _PERSON,
        "bbox": who.box,
        "area": round(who.box.width * who.box.height, 1),
        "iscrowd": int(is_crowd),
        "score": who.score,
        "keypoints": [value for point in points for value in point],
        "num_keypoints": sum(visibility > 0 for _, _, visibility in points),
    }


def _area(polygon: tuple[float, ...]) -> float:
    xs, ys = polygon[::2], polygon[1::2]
    return abs(math.fsum(map(mul, xs, ys[1:] + ys[:1])) - math.fsum(map(mul, ys, xs[1:] + xs[:1]))) / 2
