"""Ultralytics' layout: a data set for detection, and one for pose under `pose/` if there are joints."""

import shutil
from pathlib import Path

from detector.findings import Person
from search.export import originals
from search.export.geometry import KEYPOINTS, centred, keypoints, share
from search.export.job import Job, require_analysis
from search.export.names import Names
from search.picture import Picture

_AS_THEY_ARE = {"JPEG": ".jpg", "PNG": ".png"}
_SETTINGS = "train: images/train\nval: images/train\nnames:\n  0: person\n"
_MIRRORED = [0, *(n + 1 if n % 2 else n - 1 for n in range(1, len(KEYPOINTS)))]
_POSE_SETTINGS = f"{_SETTINGS}kpt_shape: [{len(KEYPOINTS)}, 3]\nflip_idx: {_MIRRORED}\n"


def export_yolo(job: Job) -> None:
    names = Names()
    file = job.staging.file
    file("data.yaml").write_text(_SETTINGS)

    def write(picture: Picture) -> None:
        require_analysis(picture)
        data, container = originals.read(picture)
        stem = names.take_stem(Path(picture.path).stem)
        # Trainers differ on EXIF orientation and read few formats, so the rest are saved upright as JPEG.
        if container.format in _AS_THEY_ARE and container.orientation == 1:
            image = file(f"images/train/{stem}{_AS_THEY_ARE[container.format]}")
            image.write_bytes(data)
        else:
            image = file(f"images/train/{stem}.jpg")
            originals.full_size(data, picture).save(image, "JPEG", quality=originals.JPEG_QUALITY)
        file(f"labels/train/{stem}.txt").write_text(_labels(picture, with_joints=False))
        if any(person.joints for person in picture.people):
            _put_again(image, file(f"pose/images/train/{image.name}"))
            file(f"pose/labels/train/{stem}.txt").write_text(_labels(picture, with_joints=True))

    job.each(write)
    if (job.staging.draft / "pose").exists():
        file("pose/data.yaml").write_text(_POSE_SETTINGS)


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
