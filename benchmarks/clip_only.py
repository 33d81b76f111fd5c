"""One process of the peer that makes an embedding and nothing else: a full decode, then ViT-B/32 in float32.

    python -m benchmarks.clip_only MODEL [FILE...]

Prints the seconds that the files took, with the model loaded and warm. If MODEL is absent it is first
written, with random weights, which needs the `training` extra.
"""

import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

_SIDE = 224
_BATCH = 8


def export(model: Path) -> None:
    import torch
    from transformers import CLIPVisionConfig, CLIPVisionModelWithProjection

    tower = CLIPVisionModelWithProjection(CLIPVisionConfig(patch_size=32, image_size=_SIDE)).eval()
    partial = model.with_suffix(".partial")
    example = torch.zeros(_BATCH, 3, _SIDE, _SIDE)
    torch.onnx.export(
        tower,
        (example,),
        partial,
        input_names=["pixels"],
        dynamic_axes={"pixels": {0: "batch"}},
        dynamo=False,
    )
    partial.rename(model)


def pixels(file: Path) -> np.ndarray:
    square = ImageOps.fit(Image.open(file).convert("RGB"), (_SIDE, _SIDE), Image.Resampling.BICUBIC)
    return (np.asarray(square, np.float32).transpose(2, 0, 1) / 255 - 0.45) / 0.27


def main(model: Path, *files: Path) -> None:
    if not model.exists():
        export(model)
    if files:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        session.run(None, {"pixels": np.stack([pixels(files[0])] * _BATCH)})
        start = time.perf_counter()
        for at in range(0, len(files), _BATCH):
            session.run(None, {"pixels": np.stack([pixels(each) for each in files[at : at + _BATCH]])})
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
