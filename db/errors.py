"""What can go wrong with an index. Each message is written for the user."""


class IndexUnavailable(Exception):
    """The index is absent, damaged, from a newer version, held by another scan, or cannot be written."""


class BadBackup(Exception):
    """A file cannot be restored. The message follows the file's name."""


class InvalidUserData(ValueError):
    """A name, count, box or picture cannot be stored. The message is written for the user."""


class NameInUse(InvalidUserData):
    """Another search is saved under that name."""
