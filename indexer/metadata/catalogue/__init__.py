"""Reads an archive's spreadsheet of captions, a workbook or CSV."""

from indexer.metadata.catalogue.rows import Row, read_catalogue
from indexer.metadata.catalogue.table import CatalogueError

__all__ = ["CatalogueError", "Row", "read_catalogue"]
