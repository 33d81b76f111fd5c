"""One file's record and drawing, without an index."""

import os
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, fromarray

from db.outcomes import Failure
from detector import Detector, UnreadablePicture, silhouette
from detector.decoding import decode
from detector.drawing import draw, draw_segments, side_by_side
from detector.findings import Findings, Segment
from detector.pixels import resize_to_side
from detector.record import Json, findings_record
from detector.scaling import scaled
from indexer.metadata import sidecars
from indexer.scanning.tasks import ReadFile
from search.picture import Picture

_DRAWING_SIDE = 1200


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
    decoded = decode(path, detector.side) if detector else decode(path, ground=silhouette.GROUND)
    rgb = np.asarray(decoded.image)
    if detector:
        findings = detector.analyse(decoded, {"colour", "people"})
    else:
        findings = scaled(silhouette.judge_silhouette(rgb), decoded.width, decoded.height)

    def drawing() -> Image:
        if not detector:
            return silhouette.draw_silhouette(rgb)
        if detector.engine == "classic":
            from detector import classic

            segments = classic.draw_segments(rgb)
            return side_by_side(draw(_at_side(path, max(segments.size)), findings), segments)
        image = _at_side(path, _DRAWING_SIDE)
        return side_by_side(draw(image, findings), _neural_segments(image, rgb, findings))

    picture = Picture(0, path, (path,), findings.width, findings.height, reading.description)
    return Inspection(picture.record() | findings_record(findings) | {"id": None}, drawing)


def _at_side(path: str, side: int) -> Image:
    return fromarray(resize_to_side(np.asarray(decode(path, side).image), side))


def _neural_segments(image: Image, rgb: NDArray[np.uint8], findings: Findings) -> Image:
    """Findings keep only the chosen segments, so the body network looks at `rgb` again for the candidates."""
    from detector.assembly.neural import candidate_segments
    from detector.bodies import sights_of
    from detector.networks.body.network import BodyNetwork

    height, width = rgb.shape[:2]
    sights = sights_of(rgb, scaled(findings, width, height).people, BodyNetwork(), findings.height / height)
    zoom = max(image.size) / max(width, height)
    candidates = (
        Segment((x * zoom, y * zoom), (to_x * zoom, to_y * zoom), thickness * zoom)
        for (x, y), (to_x, to_y), thickness in candidate_segments(list(sights.values()))
    )
    return draw_segments(image, candidates, (each.segments for each in scaled(findings, *image.size).people))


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
