"""How pictures are to be analysed, in a form that travels to the workers."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from detector import Detector
from detector.steps import Device, Engine
from indexer.scanning.executor import Tell


@dataclass(frozen=True)
class Method:
    engine: Engine
    thorough: bool
    device: Device
    models: Path | None

    def detector(self) -> Detector:
        """The same one for as long as a process keeps to one method, so its networks load once."""
        return _detector(self)

    def prepare(self, tell: Tell | None = None) -> int:
        """Fetch the networks and try the device; returns how many pictures it wants at a time."""
        detector = self.detector()
        detector.prepare(tell)
        return detector.hardware.batch


@lru_cache(maxsize=1)
def _detector(method: Method) -> Detector:
    if method.engine == "classic":
        return Detector("classic", threads=1)
    return Detector(models=method.models, threads=1, thorough=method.thorough, device=method.device)
