"""What systems and photo programs keep among the pictures: bins, previews and caches."""

import re

_FOLDERS = re.compile(
    r"\..*|@eaDir|#recycle|#snapshot|\$RECYCLE\.BIN|RECYCLER|@Recycle|@Recently-Snapshot"
    r"|System Volume Information|lost\+found"
    r"|.*\.lrdata|.*\.lrcat-data|CaptureOne",  # Lightroom's previews, which are JPEG and DNG files.
    re.IGNORECASE | re.DOTALL,
)
# Apple's libraries hold several renditions of each picture, and crops of its faces.
_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_ORIGINALS = ("originals", "masters")


def is_skipped(parent: str, folder: str) -> bool:
    """By the names of a folder and of the one that it lies in."""
    if parent.lower().endswith(_LIBRARIES):
        return folder.lower() not in _ORIGINALS
    return _FOLDERS.fullmatch(folder) is not None


def is_leftover(file: str) -> bool:
    """A picture that was deleted on Android, a video's thumbnail, or ExifTool's copy from before an edit."""
    return file.startswith(".trashed-") or file.lower().endswith((".thm", "_original"))
