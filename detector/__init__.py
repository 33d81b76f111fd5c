"""A picture in, findings out. This package knows nothing of SQL or the web."""

from detector.detector import Detector
from detector.errors import DetectorError, DeviceUnavailable, ModelsUnavailable, UnreadablePicture
from detector.findings import Findings, Person

__all__ = [
    "Detector",
    "DetectorError",
    "DeviceUnavailable",
    "Findings",
    "ModelsUnavailable",
    "Person",
    "UnreadablePicture",
]
