"""Which folders a scan enters, and which files it takes for pictures."""

import os
import re
import stat

from detector.decoding import HEAD, holds_picture, is_picture_name
from indexer.metadata.sidecars import is_sidecar
from indexer.scanning.disk import read_head

# What systems and photo programs keep among the pictures: bins, previews and caches.
_FOLDERS = re.compile(
    r"\..*|@eaDir|#recycle|#snapshot|\$RECYCLE\.BIN|RECYCLER|@Recycle|@Recently-Snapshot"
    r"|System Volume Information|lost\+found"
    r"|.*\.lrdata|.*\.lrcat-data|CaptureOne",  # Lightroom's previews, which are JPEG and DNG files.
    re.IGNORECASE | re.DOTALL,
)
# Deleted on Android, a video's thumbnail, or ExifTool's copy from before an edit.
_FILES = re.compile(r"\.trashed-.*|.*\.thm|.*_original", re.IGNORECASE | re.DOTALL)
# Apple's libraries hold several renditions of each picture, and crops of its faces.
_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_ORIGINALS = ("originals", "masters")

_VIDEOS = re.compile(r".*\.(mov|mp4|m4v|avi|mkv|webm|3g[p2]|m2?ts|mpe?g|wmv|flv|vob|mxf|dv)", re.I | re.S)
_FOREIGN = re.compile(
    r".*\.(afphoto|ai|bpg|cin|dcm|dds|dpx|eip|emf|eps|exr|fits|flif|fpx|gpr|hdp|hdr|ico|iff|jxr|kra|mdc|ora"
    r"|p[abfgnp]m|pcd|pcx|pct|pict|procreate|psp|pspimage|pxd|qoi|ras|sgi|svgz?|tga|wdp|wmf|xcf)",
    re.IGNORECASE | re.DOTALL,
)

_IN_THE_CLOUD = 0x1000 | 0x40000 | 0x400000  # Windows: OFFLINE, RECALL_ON_OPEN, RECALL_ON_DATA_ACCESS.
_DATALESS = 0x40000000  # macOS: SF_DATALESS.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)  # In place of the file, before macOS 14.


def is_skipped(folder: str) -> bool:
    parent, name = os.path.split(folder)
    if parent.lower().endswith(_LIBRARIES):
        return name.lower() not in _ORIGINALS
    try:
        status = os.lstat(folder)
    except OSError:
        status = None
    hidden = _is_marked(status, stat.FILE_ATTRIBUTE_HIDDEN, stat.UF_HIDDEN)
    return bool(hidden or _FOLDERS.fullmatch(name))


def is_link(folder: os.DirEntry[str]) -> bool:
    """A symbolic link, or one of Windows' junctions. Python 3.11 has no name for those."""
    tag = getattr(folder.stat(follow_symlinks=False), "st_reparse_tag", 0)
    return folder.is_symlink() or tag == 0xA0000003


def placeholder_for(name: str, status: os.stat_result) -> str | None:
    """The name of the file that this one stands for, if its content is in the cloud. Opening fetches it."""
    if name[0] == "." and (stub := _ICLOUD_STUB.fullmatch(name)):
        return stub[1]
    return name if _is_marked(status, _IN_THE_CLOUD, _DATALESS) else None


def is_video(name: str) -> bool:
    return bool(_VIDEOS.fullmatch(name)) and not _FILES.fullmatch(name)


def foreign_format(name: str) -> str | None:
    """The picture format that a name promises, if it is one that cannot be read."""
    match = _FOREIGN.fullmatch(name)
    return match[1].upper() if match and not is_picture_name(name) else None


def is_named_as_picture(name: str) -> bool:
    """Foreign formats count, so that they are listed as unreadable and not passed over."""
    return (is_picture_name(name) or bool(_FOREIGN.fullmatch(name))) and not _FILES.fullmatch(name)


def holds_a_picture(folder: str, name: str) -> bool:
    """By its name, or failing that by its first bytes."""
    if is_named_as_picture(name):
        return True
    if _FILES.fullmatch(name) or is_sidecar(name) or is_video(name):
        return False
    try:
        return holds_picture(read_head(os.path.join(folder, name), HEAD))
    except OSError:
        return False


def _is_marked(status: os.stat_result | None, on_windows: int, on_macos: int) -> bool:
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & on_windows or flags & on_macos)
