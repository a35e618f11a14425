"""Word and sentence similarity, and stemmer audits, from an incremental DuckDB index."""

from importlib import import_module
from typing import TYPE_CHECKING

from morphindex.errors import MorphindexError
from morphindex.results import Table

if TYPE_CHECKING:
    from morphindex.index import Index
    from morphindex.sts.api import Sts
else:

    def __getattr__(name: str) -> object:
        """These load on first use, so that `morphindex --help` needs no numeric library."""
        modules = {"Index": "morphindex.index", "Sts": "morphindex.sts.api"}
        if name not in modules:
            raise AttributeError(f"module 'morphindex' has no attribute '{name}'")
        return getattr(import_module(modules[name]), name)


__all__ = ["Index", "MorphindexError", "Sts", "Table"]
