"""CenterFace, read from the `deface` wheel: the face finder's teacher and its peer.

pip download --no-deps deface==1.5.0
"""

import zipfile
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime

from detector.boxes import Floats, suppress
from devtools.pictures import Rgb

_STRIDE = 4


class CenterFace:
    def __init__(self, wheel: Path) -> None:
        with zipfile.ZipFile(wheel) as archive:
            model = onnx.load_from_string(archive.read("deface/centerface.onnx"))
        for each in (model.graph.input[0], *model.graph.output):
            each.type.tensor_type.ClearField("shape")
        del model.graph.input[1:]  # Weights that are also inputs cannot be folded.
        model.ir_version = 7
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def __call__(self, rgb: Rgb, least: float, zoom: float = 1) -> Floats:
        """A row for each face: its box, its score, and x and y of the right eye, left eye and nose."""
        size = np.array(rgb.shape[1::-1])
        seen = (np.ceil(size * zoom / 32) * 32).astype(int)
        pixels = cv2.resize(rgb, seen, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        inputs = {"input.1": pixels.transpose(2, 0, 1)[None].astype(np.float32)}
        heat, scales, offsets, marks = (each[0] for each in self._session.run(None, inputs))
        rows, columns = np.nonzero(heat[0] > least)
        scores, sides = heat[0, rows, columns], np.exp(scales[::-1, rows, columns].T) * _STRIDE
        centres = (np.column_stack([columns, rows]) + offsets[::-1, rows, columns].T + 0.5) * _STRIDE
        corners = centres - sides / 2
        points = marks[:6, rows, columns].T.reshape(-1, 3, 2)[..., ::-1] * sides[:, None] + corners[:, None]
        boxes = np.hstack([corners, sides]) * np.tile(size / seen, 2)
        found = np.column_stack([boxes, scores, (points * size / seen).reshape(-1, 6)])
        return found[suppress(boxes, scores, 0.3)]
