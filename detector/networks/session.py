"""Running a converted network in ONNX Runtime."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from detector.errors import DeviceUnavailable, ModelsUnavailable
from detector.networks.hardware import CPU, CUDA, Hardware

Arrays = dict[str, NDArray[Any]]
Reading = TypeVar("Reading")

_PROVIDER_OPTIONS = {
    # Several workers share the GPU's memory, and pictures come in too many shapes to tune for each.
    CUDA.provider: {"arena_extend_strategy": "kSameAsRequested", "cudnn_conv_algo_search": "HEURISTIC"}
}
_MOST_SHAPES = 12
_PACKAGE = Path(__file__).parents[1]
_FILE_FAULTS = ("NO_SUCHFILE", "INVALID_PROTOBUF", "INVALID_GRAPH", "does not have a graph")


class Session:
    """On a GPU each shape of the first input gets a session, or its convolutions would be replanned.

    With an `arena` it keeps the memory of its largest input.
    """

    def __init__(
        self, model: Path, threads: int | None = None, hardware: Hardware = CPU, *, arena: bool = True
    ) -> None:
        self._is_per_shape = hardware.provider == CUDA.provider
        self._name = name = f"{model.name} on the {'GPU' if self._is_per_shape else 'CPU'}"
        self._session = lru_cache(_MOST_SHAPES)(lambda shape: _start(name, model, threads, hardware, arena))

    def __call__(self, **inputs: NDArray[Any]) -> Arrays:
        """A network takes whatever a picture shows, so a failure is never the picture's."""
        session = self._session(next(iter(inputs.values())).shape[1:] if self._is_per_shape else None)
        try:
            results = session.run(None, inputs)
        except Exception as error:  # The runtime's errors share no other base.
            raise DeviceUnavailable(f"Running {self._name} failed: {error}") from error
        return {output.name: result for output, result in zip(session.get_outputs(), results, strict=True)}


def _start(name: str, model: Path, threads: int | None, hardware: Hardware, arena: bool) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For a program that loaded the runtime before this package.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.log_severity_level = 4  # Its errors are raised too.
    # A plan kept for each input shape would grow with the collection's variety of sizes.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = arena
    # An idle network's threads must not take the cores from the one that runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(
            model,
            options,
            providers=[(hardware.provider, _PROVIDER_OPTIONS.get(hardware.provider, {}))],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower.
            enable_fallback=False,  # Or a fault on the GPU would move float16 onto the CPU for good.
        )
    except Exception as error:
        if any(fault in str(error) for fault in _FILE_FAULTS):
            raise damaged(model.parent, error) from error
        raise DeviceUnavailable(f"Could not start {name}: {error}") from error


def run_batched(
    network: Session, inputs: Sequence[Mapping[str, NDArray[Any]]], batch: int, read: Callable[..., Reading]
) -> list[Reading]:
    """What `read` makes of each one's outputs, given by name. Up to `batch` of one shape go together.

    Neither `inputs` nor what `read` gets has a batch axis.
    """
    alike = defaultdict(list)
    for number, each in enumerate(inputs):
        alike[tuple(array.shape for array in each.values())].append(number)
    results = {}
    for numbers in alike.values():
        for start in range(0, len(numbers), batch):
            some = numbers[start : start + batch]
            outputs = network(**{name: np.stack([inputs[n][name] for n in some]) for name in inputs[some[0]]})
            for row, number in enumerate(some):
                results[number] = read(**{name: rows[row] for name, rows in outputs.items()})
    return [results[number] for number in range(len(inputs))]


def damaged(folder: Path, error: Exception) -> ModelsUnavailable:
    is_shipped = folder.is_relative_to(_PACKAGE)
    remedy = "Install the package again." if is_shipped else "Delete that folder to have them made again."
    return ModelsUnavailable(f"The networks in {folder} do not load: {error}\n{remedy}")
