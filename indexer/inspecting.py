"""One file's record and drawing, without an index."""

import os
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from db.outcomes import Failure
from detector import Detector, UnreadablePicture, silhouette
from detector.decoding import decode
from detector.drawing import draw
from detector.record import Json
from detector.scaling import scaled
from indexer.metadata import sidecars
from indexer.scanning.tasks import ReadFile
from search.picture import Picture

_DRAWING_SIDE = 1600


class Inspection(NamedTuple):
    record: Json
    drawing: Callable[[], Image]


def inspect_file(file: str, detector: Detector | None) -> Inspection:
    """With no detector, the file is judged as a two-colour shape."""
    path = os.path.abspath(file)
    name = os.path.basename(path)
    reading = ReadFile(path, name, "", _sidecars_of(path)).run()
    if isinstance(reading, Failure):
        raise UnreadablePicture(reading.cause)
    decoded = decode(path) if detector else decode(path, ground=silhouette.GROUND)
    rgb = np.asarray(decoded.image)
    if detector:
        findings = detector.analyse(decoded, {"colour", "people"})
    else:
        findings = scaled(silhouette.judge_silhouette(rgb), decoded.width, decoded.height)

    def drawing() -> Image:
        if not detector:
            return silhouette.draw_silhouette(rgb)
        if detector.engine == "classic":
            from detector.classic import draw_segments

            return draw(draw_segments(rgb), findings)
        large = decode(path, _DRAWING_SIDE).image
        large.thumbnail((_DRAWING_SIDE, _DRAWING_SIDE))
        return draw(large, findings)

    picture = Picture(
        id=0,
        path=path,
        files=(path,),
        relative_files=(name,),
        offline=False,
        hash=b"",
        thumbnail=None,
        description=reading.description,
        findings=findings,
        presence=findings.presence,
        count=findings.count,
        corrected=False,
    )
    return Inspection(picture.record() | {"id": None}, drawing)


def _sidecars_of(path: str) -> tuple[str, ...]:
    folder, name = os.path.split(path)
    return tuple(os.path.join(folder, each) for each in _sidecars_in(folder).get(name, ()))


@lru_cache(1)
def _sidecars_in(folder: str) -> dict[str, list[str]]:
    """Kept, so that a thousand files of one folder do not list it a thousand times."""
    try:
        return sidecars.match(os.listdir(folder))
    except OSError:
        return {}


def save_drawing(inspection: Inspection, folder: Path) -> Path:
    """Under the picture's name, numbered if that is taken: `folder` may be the picture's own."""
    folder.mkdir(parents=True, exist_ok=True)
    image, stem = inspection.drawing(), Path(inspection.record["path"]).stem
    names = (folder / f"{stem}{f'-{number}' * (number > 1)}.png" for number in count(1))
    path = next(name for name in names if not os.path.lexists(name))
    with path.open("xb") as file:
        image.save(file, "PNG", compress_level=3)
    return path
