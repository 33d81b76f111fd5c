"""Running a converted network in ONNX Runtime."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from detector.errors import ModelsUnavailable


class Session:
    def __init__(self, model: Path, threads: int | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = 3
        # A plan kept for each input shape would grow with the collection's variety of sizes.
        options.enable_mem_pattern = False
        # An idle network's threads must not take the cores from the one that runs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                model,
                options,
                providers=["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is several times slower.
            )
        except Exception as error:  # The runtime's errors share no other base.
            raise damaged(model.parent, error) from error
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, NDArray[Any]]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


def damaged(folder: Path, error: Exception) -> ModelsUnavailable:
    return ModelsUnavailable(
        f"The converted networks in {folder} do not load: {error}\n"
        "Delete that folder to have them made again."
    )
