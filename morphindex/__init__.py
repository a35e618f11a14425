"""Word and sentence similarity, and stemmer audits, from an incremental DuckDB index."""

from morphindex.errors import MorphindexError
from morphindex.results import Table
lazy from morphindex.index import Index
lazy from morphindex.sts.api import Sts

__all__ = ["Index", "MorphindexError", "Sts", "Table"]
