"""Scanning folders of pictures into an index, and the `indexer` command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from db.progress import Progress
    from indexer.scanning.errors import ScanError
    from indexer.scanning.scanner import Scanner, scan
    from indexer.scanning.summary import Summary

__all__ = ["Progress", "ScanError", "Scanner", "Summary", "scan"]


def __getattr__(name: str) -> Any:
    """Keeps the scan's imports out of the other commands and out of the workers."""
    if name in __all__:
        module = "errors" if name == "ScanError" else "scanner"
        return getattr(import_module(f"{__name__}.scanning.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
