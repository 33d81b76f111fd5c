"""A second look at DETR's boxes, in its backbone's finer maps.

DETR sees 32-pixel cells, so on a small input its edges are rough, and lie a little too low. Moving them
afterwards costs far less than a larger input.
"""

import numpy as np
from numpy.typing import NDArray

from detector.boxes import Floats
from detector.networks import DATA
from detector.networks.detections import LEAST_OBJECT
from detector.networks.detr.predictions import WORTH_A_LOOK, Predictions
from detector.networks.hardware import CPU, Hardware
from detector.networks.labels import PERSON
from detector.networks.session import Session

MODEL = DATA / "refiner.onnx"


def worth_refining(predictions: Predictions) -> NDArray[np.intp]:
    """The rows that may end up in a record."""
    chances = predictions.probabilities[:, :-1]
    wanted = (chances[:, PERSON] >= WORTH_A_LOOK) | (chances.max(axis=1) >= LEAST_OBJECT)
    wanted[chances[:, PERSON].argmax()] = True
    return np.flatnonzero(wanted)


class Refiner:
    def __init__(self, threads: int | None = None, hardware: Hardware = CPU) -> None:
        self._session = Session(MODEL, threads, hardware)

    def __call__(self, rough: Predictions, fine: Floats, coarse: Floats) -> Predictions:
        """The maps have their channels last."""
        rows = worth_refining(rough)
        said = self._session(
            fine=fine, coarse=coarse, boxes=rough.boxes[rows], classes=rough.probabilities[rows]
        )
        boxes, fits = rough.boxes.copy(), rough.fits.copy()
        boxes[rows], fits[rows] = said["refined"], said["fits"]
        return rough._replace(boxes=boxes, fits=fits)
