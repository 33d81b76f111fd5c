"""What a scan did."""

from dataclasses import dataclass, field

from db.status import Problem


@dataclass
class Summary:
    files: int = 0
    """Files of any kind in the folders that were listed."""
    read: int = 0
    """Pictures' files that were new or changed, and so were read."""
    analysed: int = 0
    """Pictures on which at least one step ran."""
    thumbnails: int = 0
    vanished: int = 0
    """Files that were deleted, moved away or newly excluded."""
    catalogued: int = 0
    """Pictures that took values from a catalogue."""
    videos: int = 0
    """In the scanned folders. They are not indexed."""
    placeholders: int = 0
    """Pictures in the scanned folders whose content is in the cloud. They are not opened."""
    orphaned: list[Problem] = field(default_factory=list)
    """Files whose pictures this scan has hidden, although they carry the user's own data."""
    unreadable: list[Problem] = field(default_factory=list)
    """Every unreadable file in the scanned folders, whichever scan found it so."""
    offline: list[Problem] = field(default_factory=list)
    """Folders that were out of reach."""
    unmatched: list[Problem] = field(default_factory=list)
    """A catalogue's rows that were not used: the file as the row names it, and why."""
    seconds: float = 0.0
