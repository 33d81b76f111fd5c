"""COCO's annotation file."""

import json
import shutil
import tempfile
from itertools import count
from typing import Any

from db.description import to_json
from detector.findings import Person
from search.export.geometry import KEYPOINTS, keypoints
from search.export.job import Job, require_analysis
from search.picture import Picture

_PERSON = 1
_LIMBS = [[6, 8], [8, 10], [7, 9], [9, 11], [12, 14], [14, 16], [13, 15], [15, 17]]
_TORSO = [[6, 7], [7, 13], [13, 12], [12, 6]]
_CATEGORY = {
    "id": _PERSON,
    "name": "person",
    "supercategory": "person",
    "keypoints": KEYPOINTS,
    "skeleton": _LIMBS + _TORSO,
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
    polygons = [polygon for polygon in person.outline if len(polygon) >= 6]
    return {
        "category_id": _PERSON,
        "bbox": person.box,
        "area": round(sum(map(_area, polygons)) or person.box.width * person.box.height, 1),
        "iscrowd": 0,
        "score": person.score,
        "segmentation": polygons,
        "keypoints": [value for point in points for value in point],
        "num_keypoints": sum(visibility > 0 for _, _, visibility in points),
    }


def _area(polygon: tuple[float, ...]) -> float:
    xs, ys = polygon[::2], polygon[1::2]
    return abs(sum(xs[n - 1] * ys[n] - xs[n] * ys[n - 1] for n in range(len(xs)))) / 2
