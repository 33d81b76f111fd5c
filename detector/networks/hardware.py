"""Where the networks run."""

import io
from contextlib import redirect_stdout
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

_WARNING, _FATAL = 2, 4
_CPU_BUILD = "the installed ONNX Runtime is built for CPUs. `make gpu` swaps it for onnxruntime-gpu."


def choose(device: Device) -> Hardware:
    if device == "cpu":
        return CPU
    fault = _cuda_fault()
    if fault and device == "cuda":
        raise DeviceUnavailable(f"Cannot run on CUDA: {fault} `--device cpu` works on any machine.")
    return CPU if fault else CUDA


def fallback_note() -> str | None:
    """For someone who has installed the GPU build, why "auto" still takes the CPU."""
    fault = _cuda_fault()
    return None if fault in (None, _CPU_BUILD) else f"Running on the CPU, since CUDA does not work: {fault}"


@cache
def _cuda_fault() -> str | None:
    """The GPU build lists its provider with or without a GPU, so only running something tells."""
    runtime = find_spec("onnxruntime")  # Importing it would delay every scan on a CPU.
    if not (runtime and runtime.origin and any(Path(runtime.origin).parent.glob("capi/*providers_cuda*"))):
        return _CPU_BUILD

    import numpy as np
    import onnxruntime

    from detector.networks.convert.graph import Graph

    if CUDA.provider not in onnxruntime.get_available_providers():  # Installed over the GPU build.
        return _CPU_BUILD
    g, ones = Graph(), np.ones((1, 1, 3, 3), np.float32)
    model = g.finish({"y": g.op("Conv", g.input("x", np.float32, [1, 3, 3]), ones)})
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    onnxruntime.set_default_logger_severity(_FATAL)
    try:
        with redirect_stdout(io.StringIO()) as printed:
            onnxruntime.preload_dlls()  # CUDA and cuDNN, where pip has installed them.
        trial = onnxruntime.InferenceSession(model, options, [CUDA.provider], enable_fallback=False)
        trial.run(None, {"x": ones})
    except Exception as error:  # The runtime's errors share no other base.
        cause = (printed.getvalue() or str(error)).partition("\n")[0]
        return f"check the GPU, its driver, CUDA and cuDNN. ONNX Runtime says: {cause!r}."
    finally:
        onnxruntime.set_default_logger_severity(_WARNING)
    return None
