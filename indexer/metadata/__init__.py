"""What a file, its sidecars and a catalogue say about a picture."""

from indexer.metadata.precedence import describe

__all__ = ["METADATA_VERSION", "describe"]

METADATA_VERSION = 2
"""Raise it when `describe` reads a file differently, so that the next scan reads every file again."""
