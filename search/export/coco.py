"""COCO's annotation file."""

import json
import shutil
import tempfile
from itertools import count
from typing import Any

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
    images = count(1)
    with (
        job.staging.file().open("w", encoding="ascii") as file,
        tempfile.TemporaryFile("w+", encoding="ascii") as annotations,
    ):

        def write(picture: Picture) -> None:
            require_analysis(picture)
            file.write(_member(next(images), _image(picture)))
            for person in picture.people:
                number = next(numbers)
                annotations.write(_member(number, {"id": number, "image_id": picture.id, **_person(person)}))

        info = json.dumps({"description": job.results.query})
        file.write(f'{{"info": {info}, "licenses": [], "categories": [{json.dumps(_CATEGORY)}], "images": [')
        job.each(write)
        file.write('\n], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("\n]}\n")


def _member(number: int, value: object) -> str:
    return ("\n" if number == 1 else ",\n") + json.dumps(value)


def _image(picture: Picture) -> dict[str, Any]:
    return {
        "id": picture.id,
        "file_name": picture.relative_files[0],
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
    return abs(sum(xs[n - 1] * ys[n] - xs[n] * ys[n - 1] for n in range(len(xs)))) / 2
