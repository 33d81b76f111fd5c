"""A picture in, findings out. This package knows nothing of SQL or the web."""

import os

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

# Both libraries report on their use unless told otherwise before they load. Only this package loads them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
