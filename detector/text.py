"""The text step: reading signs and race numbers with RapidOCR, and finding who wears them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from detector.findings import Box, Findings, Person, Text
from detector.pixels import resize_to_side
from detector.work import Work

_FINDING_SIDE = 960
_READING_SIDE = 2000
"""Lines are found in a small copy, and read from one in which their letters have more pixels."""
_LEAST_SCORE = 0.7
_PARTS = ("Det", "Cls", "Rec")


def read(work: Work) -> Findings:
    image = work.decoded.at(_READING_SIDE).image
    pixels = np.asarray(image)
    if min(image.size) * 50 < max(image.size):  # A sliver holds no line of text.
        return replace(work.found, texts=())
    lines = _reader()(resize_to_side(pixels, min(max(*image.size, _FINDING_SIDE), _READING_SIDE))[..., ::-1])
    texts = []
    for corners, text in zip(lines.boxes, lines.txts, strict=True) if lines.txts else ():
        corners = corners * (work.found.width / lines.img.shape[1])
        box = Box(*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist())
        texts.append(Text(" ".join(text.split()), box, _wearer(box, work.found.people)))
    return replace(work.found, texts=tuple(each for each in texts if any(map(str.isalnum, each.text))))


def _wearer(box: Box, people: Sequence[Person]) -> int | None:
    """Whose outline holds the middle of the text, or all but: an outline may leave a bib out."""
    middle = box.x + box.width / 2, box.y + box.height / 2
    depths = [
        (cv2.pointPolygonTest(np.reshape(polygon, (-1, 2)).astype(np.float32), middle, True), person.id)
        for person in people
        if box.width < 1.2 * person.box.width  # Wider words lie behind them, or are a caption.
        for polygon in person.outline
    ]
    depth, number = max(depths, default=(-np.inf, 0))
    return number if depth > -box.height / 2 else None


@cache
def _reader() -> Any:
    import rapidocr

    # Named, the models that its package carries are used, and it fetches none.
    models = Path(rapidocr.__file__).with_name("models")
    return rapidocr.RapidOCR(
        params={
            **{f"{part}.model_path": str(min(models.glob(f"*_{part.lower()}_*.onnx"))) for part in _PARTS},
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "Global.text_score": _LEAST_SCORE,
            "Det.limit_type": "max",
            "Det.limit_side_len": _FINDING_SIDE,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
