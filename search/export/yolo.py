"""Ultralytics' layout: a data set for detection, and others under `pose/` and `segment/`."""

import shutil
from collections.abc import Iterable
from functools import partial, reduce
from pathlib import Path

import numpy as np

from detector.decoding import measure, strip_metadata
from detector.findings import Person, Record
from search.export.job import Job
from search.export.labels import KEYPOINTS, centred, keypoints, polygons, require_labels, share, splitter
from search.export.names import Names
from search.export.pixels import encoded, full_size
from search.export.staging import Staging
from search.picture import Picture

_AS_THEY_ARE = {"JPEG": ".jpg", "PNG": ".png"}
_MIRRORED = [0, *(n + 1 if n % 2 else n - 1 for n in range(1, len(KEYPOINTS)))]
_SETTINGS = {"": "", "pose/": f"kpt_shape: [{len(KEYPOINTS)}, 3]\nflip_idx: {_MIRRORED}\n", "segment/": ""}


def export_yolo(job: Job, staging: Staging) -> None:
    names, part_of = Names(), splitter(job)
    for picture, (suffix, data) in job.each(partial(_image, job), in_threads=True):
        stem, part, found = (
            names.take_stem(Path(picture.path).stem),
            part_of(picture) or "train",
            picture.findings,
        )
        image = staging.file_of_part("images", part, stem + suffix)
        image.write_bytes(data)
        tasks = {"": _box}
        if any(person.joints for person in found.people):
            tasks["pose/"] = _pose
        if not all(map(polygons, found.people)):
            job.note("segment/ lacks the pictures in which someone is too small for an outline.")
        elif found.people:
            tasks["segment/"] = _outline
        for task, label in tasks.items():
            lines = (
                "0" + "".join(f" {each:.6g}" for each in label(one, found)) + "\n" for one in found.people
            )
            staging.file(f"{task}labels/{part}/{stem}.txt").write_text("".join(lines))
            if task:
                _put_again(image, staging.file(f"{task}images/{part}/{image.name}"))
    for task, settings in _SETTINGS.items():
        if not task or (staging.draft / task).exists():
            val = "val" if job.options.split else "train"
            text = f"train: images/train\nval: images/{val}\nnames:\n  0: person\n{settings}"
            staging.file(f"{task}data.yaml").write_text(text)
            if job.options.split and not (staging.draft / task / "images/val").exists():
                job.note(f"There are too few different pictures for any to be in {task}images/val.")


def _image(job: Job, picture: Picture) -> tuple[str, bytes]:
    """Trainers differ on EXIF orientation and read few formats, so the others become upright JPEG files."""
    require_labels(picture)
    data, keep = picture.read(), job.options.keep_metadata
    container = measure(data)
    if container.format in _AS_THEY_ARE and container.orientation == 1 and not picture.turned:
        return _AS_THEY_ARE[container.format], data if keep else strip_metadata(data)
    return ".jpg", encoded(full_size(picture), ".jpg", picture.description if keep else None)


def _put_again(image: Path, second: Path) -> None:
    """Ultralytics finds labels by their picture's folder, so each data set needs the picture in its own."""
    try:
        second.hardlink_to(image)
    except OSError:  # Memory cards and many shares have no hard links.
        shutil.copyfile(image, second)


def _box(person: Person, found: Record) -> Iterable[float]:
    return centred(person.box, found.width, found.height)


def _pose(person: Person, found: Record) -> Iterable[float]:
    yield from _box(person, found)
    for x, y, seen in keypoints(person, found):
        yield from (share(x, found.width), share(y, found.height), seen)


def _outline(person: Person, found: Record) -> Iterable[float]:
    ring = reduce(_bridged, (np.reshape(each, (-1, 2)) for each in polygons(person)))
    return map(float, (ring / (found.width, found.height)).clip(0, 1).flat)


def _bridged(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A label is one polygon, so two are joined, there and back, where they come closest."""
    gaps = np.linalg.norm(one[:, None] - other, axis=2)
    here, there = divmod(int(gaps.argmin()), len(other))
    return np.concatenate([one[: here + 1], other[there:], other[: there + 1], one[here:]])
