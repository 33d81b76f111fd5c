"""Takes results out of the index, as tables, labels, sidecars or pictures."""

from search.export.exporting import FORMATS, Format, export
from search.export.names import Names
from search.export.outcome import ExportError, Outcome

__all__ = ["FORMATS", "ExportError", "Format", "Names", "Outcome", "export"]
