from .scanning.errors import ScanError
from .scanning.scanner import Progress, Scanner, scan
from .scanning.summary import Summary

__all__ = ["Progress", "ScanError", "Scanner", "Summary", "scan"]
