"""One file's record and drawing, without an index."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image, fromarray

from db.outcomes import Failure
from detector import Detector, UnreadablePicture, silhouette
from detector.decoding import Decoded, decode
from detector.drawing import draw, draw_segments, side_by_side
from detector.findings import Findings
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
    reading = ReadFile(path, os.path.basename(path), "", _sidecars_of(path)).run()
    if isinstance(reading, Failure):
        raise UnreadablePicture(reading.cause)
    findings, drawing = (
        _analysed(path, reading.description.turn or 0, detector) if detector else _judged_as_shape(path)
    )
    picture = Picture(0, path, (path,), findings.width, findings.height, reading.description)
    return Inspection(picture.record() | findings_record(findings) | {"id": None}, drawing)


def _analysed(path: str, suggested_turn: int, detector: Detector) -> tuple[Findings, Callable[[], Image]]:
    decoded = replace(decode(path, detector.side), suggested_turn=suggested_turn)
    findings = detector.analyse(decoded)

    def drawing() -> Image:
        upright = decoded.turned(findings.turned)
        if detector.engine == "classic":
            from detector import classic

            segments = classic.draw_segments(np.asarray(upright.image))
            image = _at_side(upright, max(segments.size))
        else:
            image = _at_side(upright, _DRAWING_SIDE)
            shown = scaled(findings, *image.size)
            segments = draw_segments(
                image, shown.candidate_segments, (each.segments for each in shown.people)
            )
        return side_by_side(draw(image, findings), segments)

    return findings, drawing


def _judged_as_shape(path: str) -> tuple[Findings, Callable[[], Image]]:
    decoded = decode(path, ground=silhouette.GROUND)
    rgb = np.asarray(decoded.image)
    findings = scaled(silhouette.judge_silhouette(rgb), decoded.width, decoded.height)
    return findings, lambda: silhouette.draw_silhouette(rgb)


def _at_side(decoded: Decoded, side: int) -> Image:
    return fromarray(resize_to_side(np.asarray(decoded.at(side).image), side))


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
