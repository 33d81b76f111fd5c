"""What can stop a scan, apart from the index and the detector. Each message is written for the user."""


class ScanError(Exception):
    """The scan could not be done as asked."""


class SettingsError(ValueError):
    """A setting is out of range, or contradicts another."""
