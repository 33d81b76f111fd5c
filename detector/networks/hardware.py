"""Where the networks run."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from detector.errors import DeviceUnavailable
from detector.steps import Device


class Hardware(NamedTuple):
    provider: str
    """ONNX Runtime's name for it."""
    half: bool
    """Whether it runs the float16 networks and not the int8 ones."""
    batch: int
    """How many pictures go through a network together."""


# The int8 networks scale a whole batch as one, so a picture's findings would depend on its neighbours.
CPU = Hardware("CPUExecutionProvider", half=False, batch=1)
CUDA = Hardware("CUDAExecutionProvider", half=True, batch=16)


def choose(device: Device) -> Hardware:
    if device == "cpu":
        return CPU
    fault = _cuda_fault()
    if fault and device == "cuda":
        raise DeviceUnavailable(f"Cannot run on CUDA: {fault} `--device cpu` works on any machine.")
    return CPU if fault else CUDA


@cache
def _cuda_fault() -> str | None:
    """The GPU build lists its provider with or without a GPU, so only running something tells."""
    runtime = find_spec("onnxruntime")  # Importing it would delay every scan on a CPU.
    if not (runtime and runtime.origin and any(Path(runtime.origin).parent.glob("capi/*providers_cuda*"))):
        return "the installed ONNX Runtime is built for CPUs. `make gpu` swaps it for onnxruntime-gpu."

    import numpy as np
    import onnxruntime

    from detector.networks.convert.graph import Graph

    g, ones = Graph(), np.ones((1, 1, 3, 3), np.float32)
    model = g.finish({"y": g.op("Conv", g.input("x", np.float32, [1, 3, 3]), ones)})
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    try:
        onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip has installed them.
        trial = onnxruntime.InferenceSession(model, options, [CUDA.provider], enable_fallback=False)
        trial.run(None, {"x": ones})
    except Exception as error:  # The runtime's errors share no other base.
        return f"check the GPU, its driver, CUDA and cuDNN. ONNX Runtime says: {str(error).strip()}\n"
    return None
