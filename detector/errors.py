"""What can go wrong in the detector. Each message is written for the user."""


class DetectorError(Exception):
    """The base of the detector's errors."""


class UnreadablePicture(DetectorError):
    """The input holds no picture that can be decoded; the message gives the cause."""


class ModelsUnavailable(DetectorError):
    """The networks' weights are not at hand and could not be fetched or converted."""


class DeviceUnavailable(ModelsUnavailable):
    """The networks cannot run on the device that was asked for, or it failed while they ran."""
