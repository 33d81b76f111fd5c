"""Running the body network on one person."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detector.findings import Box
from detector.networks import DATA
from detector.networks.body.crops import JOINT_STRIDE, MASK_STRIDE, Frame, warp
from detector.networks.body.peaks import find_peaks
from detector.networks.body.sight import BodySight
from detector.networks.hardware import CPU, Hardware
from detector.networks.session import Session

MODEL = DATA / "body.onnx"


class BodyNetwork:
    def __init__(self, threads: int | None = None, model: Path = MODEL, hardware: Hardware = CPU) -> None:
        self._session = Session(model, threads, hardware)

    def sight(self, rgb: NDArray[np.uint8], box: Box, detail: NDArray[np.uint8] | None = None) -> BodySight:
        """`detail` is the same picture with more pixels, from which to crop."""
        frame = Frame.around(box)
        source = rgb if detail is None else detail
        reduction = np.divide(rgb.shape[1::-1], source.shape[1::-1])
        pixels = warp(source, frame.matrix * (*reduction, 1), frame.size)
        outputs = self._session(pixels=pixels[None], mark=frame.mark(box)[None])
        places, masks = outputs["places"][0], outputs["masks"][0]

        size = rgb.shape[1], rgb.shape[0]
        width, height = frame.size
        peaks = find_peaks(places[:, :-1].reshape(-1, height // JOINT_STRIDE, width // JOINT_STRIDE))
        peaks[..., :2] = frame.to_picture((peaks[..., :2] + 0.5) * JOINT_STRIDE).clip(0, size)
        corners = np.array([(0, 0), size]) * frame.scale + frame.shift
        (left, top), (right, bottom) = np.rint(corners / MASK_STRIDE).clip(min=0).astype(int)
        person = np.zeros_like(masks[0])
        person[top:bottom, left:right] = masks[0, top:bottom, left:right]
        return BodySight(box, frame, size, peaks, places[:, -1], person, masks[1])
