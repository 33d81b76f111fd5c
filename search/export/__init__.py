"""Takes results out of the index, as tables, labels, sidecars or pictures."""

from search.export.exporting import FORMATS, Format, export, format_for
from search.export.outcome import ExportError, Options, Outcome

__all__ = ["FORMATS", "ExportError", "Format", "Options", "Outcome", "export", "format_for"]
