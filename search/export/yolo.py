"""Ultralytics' layout: a data set for detection, and one for pose under `pose/` if there are joints."""

import shutil
from pathlib import Path

from detector.decoding.containers import split
from detector.findings import Person
from search.export.geometry import KEYPOINTS, centred, keypoints, share
from search.export.job import Job, require_analysis
from search.export.names import Names
from search.export.originals import as_jpeg, full_size
from search.export.outcome import LeftOut
from search.picture import Picture

_AS_THEY_ARE = {"JPEG": ".jpg", "PNG": ".png"}
_SETTINGS = "train: images/train\nval: images/train\nnames:\n  0: person\n"
_MIRRORED = [0, *(n + 1 if n % 2 else n - 1 for n in range(1, len(KEYPOINTS)))]
_POSE_SETTINGS = f"{_SETTINGS}kpt_shape: [{len(KEYPOINTS)}, 3]\nflip_idx: {_MIRRORED}\n"


def export_yolo(job: Job) -> None:
    names = Names()
    file = job.staging.file
    file("data.yaml").write_text(_SETTINGS)
    for picture, (suffix, data) in job.each(_image, in_threads=True):
        stem = names.take_stem(Path(picture.path).stem)
        image = file(f"images/train/{stem}{suffix}")
        image.write_bytes(data)
        file(f"labels/train/{stem}.txt").write_text(_labels(picture, with_joints=False))
        if any(person.joints for person in picture.people):
            _put_again(image, file(f"pose/images/train/{image.name}"))
            file(f"pose/labels/train/{stem}.txt").write_text(_labels(picture, with_joints=True))
    if (job.staging.draft / "pose").exists():
        file("pose/data.yaml").write_text(_POSE_SETTINGS)


def _image(picture: Picture) -> tuple[str, bytes]:
    """Trainers differ on EXIF orientation and read few formats, so the others become upright JPEG files."""
    require_analysis(picture)
    if picture.count and not picture.people:
        raise LeftOut("it has people by your correction, but no boxes")
    data = picture.read()
    container = split(data)
    if container.format in _AS_THEY_ARE and container.orientation == 1:
        return _AS_THEY_ARE[container.format], data
    return ".jpg", as_jpeg(full_size(data, picture))


def _put_again(image: Path, second: Path) -> None:
    """Ultralytics finds labels by their picture's folder, so each data set needs the picture in its own."""
    try:
        second.hardlink_to(image)
    except OSError:  # Memory cards and many shares have no hard links.
        shutil.copyfile(image, second)


def _labels(picture: Picture, *, with_joints: bool) -> str:
    width, height = picture.width, picture.height

    def line(person: Person) -> str:
        box = "".join(f" {value:.6f}" for value in centred(person.box, width, height))
        points = keypoints(person) if with_joints else []
        joints = "".join(f" {share(x, width):.6f} {share(y, height):.6f} {seen}" for x, y, seen in points)
        return f"0{box}{joints}\n"

    return "".join(map(line, picture.people))
