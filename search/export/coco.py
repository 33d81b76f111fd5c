"""COCO's annotation file."""

import json
import math
import shutil
import tempfile
from itertools import count
from operator import mul
from typing import Any

import ujson

from db.description import to_json
from detector.findings import Box, Person
from detector.skeleton import BONES
from search.export.geometry import KEYPOINTS, keypoints
from search.export.job import Job, require_analysis
from search.picture import Picture

_PERSON = 1
_CATEGORY = {
    "id": _PERSON,
    "name": "person",
    "supercategory": "person",
    "keypoints": KEYPOINTS,
    "skeleton": [[KEYPOINTS.index(end) + 1 for end in bone] for bone in BONES if {*bone} <= {*KEYPOINTS}],
}


def export_coco(job: Job) -> None:
    """Written as it goes, in constant memory, and in ASCII, since pycocotools names no encoding."""
    numbers = count(1)
    with (
        job.staging.file().open("w", encoding="ascii") as file,
        tempfile.TemporaryFile("w+", encoding="ascii", dir=job.staging.draft.parent) as annotations,
    ):
        info = json.dumps({"description": job.results.query})
        file.write(f'{{"info": {info}, "licenses": [], "categories": [{json.dumps(_CATEGORY)}], "images": [')
        for place, (picture, _) in enumerate(job.each(require_analysis), 1):
            file.write(_member(place, _image(picture, job.relative_path(picture))))
            for person, number in zip(picture.people, numbers, strict=False):
                annotations.write(_member(number, {"id": number, "image_id": picture.id, **_person(person)}))
        file.write('\n], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("\n]}\n")


def _member(number: int, value: object) -> str:
    return ("\n" if number == 1 else ",\n") + ujson.dumps(value, escape_forward_slashes=False)


def _image(picture: Picture, name: str) -> dict[str, Any]:
    return {
        "id": picture.id,
        "file_name": name,
        "width": picture.width,
        "height": picture.height,
        "path": picture.path,
        "presence": picture.presence,
        "count": picture.count,
        "metadata": to_json(picture.description),
    }


def _person(person: Person) -> dict[str, Any]:
    points = keypoints(person)
    # pycocotools cannot score a file in which one annotation has no polygon.
    polygons = [polygon for polygon in person.outline if len(polygon) >= 6] or [_rectangle(person.box)]
    return {
        "category_id": _PERSON,
        "bbox": person.box,
        "area": round(sum(map(_area, polygons)), 1),
        "iscrowd": 0,
        "score": person.score,
        "segmentation": polygons,
        "keypoints": [value for point in points for value in point],
        "num_keypoints": sum(visibility > 0 for _, _, visibility in points),
    }


def _rectangle(box: Box) -> tuple[float, ...]:
    right, bottom = round(box.x + box.width, 1), round(box.y + box.height, 1)
    return box.x, box.y, right, box.y, right, bottom, box.x, bottom


def _area(polygon: tuple[float, ...]) -> float:
    xs, ys = polygon[::2], polygon[1::2]
    return abs(math.fsum(map(mul, xs, ys[1:] + ys[:1])) - math.fsum(map(mul, ys, xs[1:] + xs[:1]))) / 2
