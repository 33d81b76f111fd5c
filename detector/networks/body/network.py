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
from detector.skeleton import MIRRORED

MODEL = DATA / "body.onnx"
_DOUBTFUL = 2.5
"""If the network expects so many joints to lie off their best peaks, it also looks at the mirror image."""

Grid = NDArray[np.float32]


class BodyNetwork:
    def __init__(self, threads: int | None = None, model: Path = MODEL, hardware: Hardware = CPU) -> None:
        self._session = Session(model, threads, hardware)

    def sight(self, rgb: NDArray[np.uint8], box: Box, detail: NDArray[np.uint8] | None = None) -> BodySight:
        """`detail` is the same picture with more pixels, from which to crop."""
        frame = Frame.around(box)
        source = rgb if detail is None else detail
        reduction = np.divide(rgb.shape[1::-1], source.shape[1::-1])
        pixels = warp(source, frame.matrix * (*reduction, 1), frame.size)
        mark = frame.mark(box)
        maps, absent, masks = self._look(pixels, mark)
        peaks = find_peaks(maps)
        if (1 - absent - peaks[:, 0, 2]).sum() > _DOUBTFUL:
            mirror_maps, mirror_absent, mirror_masks = self._look(pixels[:, ::-1], mark[:, ::-1])
            peaks = find_peaks((maps + mirror_maps[list(MIRRORED), :, ::-1]) / 2)
            absent = (absent + mirror_absent[list(MIRRORED)]) / 2
            masks = (masks + mirror_masks[..., ::-1]) / 2

        size = rgb.shape[1], rgb.shape[0]
        peaks[..., :2] = frame.to_picture((peaks[..., :2] + 0.5) * JOINT_STRIDE).clip(0, size)
        corners = np.array([(0, 0), size]) * frame.scale + frame.shift
        (left, top), (right, bottom) = np.rint(corners / MASK_STRIDE).clip(min=0).astype(int)
        person = np.zeros_like(masks[0])
        person[top:bottom, left:right] = masks[0, top:bottom, left:right]
        return BodySight(box, frame, size, peaks, absent, person, masks[1])

    def _look(self, pixels: NDArray[np.uint8], mark: Grid) -> tuple[Grid, Grid, Grid]:
        """Each joint's map, its chance of being out of view, and the masks of person and skin."""
        outputs = self._session(pixels=pixels[None].copy(), mark=mark[None].copy())
        places, cells = outputs["places"][0], np.array(pixels.shape[:2]) // JOINT_STRIDE
        return places[:, :-1].reshape(-1, *cells), places[:, -1], outputs["masks"][0]
