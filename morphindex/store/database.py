"""The one path by which the SQL in `sql/` runs, with columns as Arrow buffers: its converters would import pandas."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

import morphindex.sql
from morphindex.errors import StoreError
from morphindex.runtime.arrays import Array, Texts, bounds_of
from morphindex.text.normalisation import TEXT_RULES, lower, normalise

# DuckDB gives a record batch to one thread, and writes it as one row group. A column of 8 bytes a row fills a block.
ROW_GROUP_SIZE = 30_720

FORMAT_VERSION = 2
# As the id of a stemmer: each word is a class of its own.
FORMS = 0


class Lists(NamedTuple):
    values: Array
    bounds: Array


Column = Array | Lists | Texts | list[str] | list[bytes]
# Blocks of rows to append, each with the name of its table.
Tables = list[tuple[str, dict[str, Column]]]


class Frame:
    """Columns that DuckDB can scan any number of times."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._table = pa.Table.from_arrays(list(map(_to_arrow, columns.values())), names=list(columns))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.to_reader(ROW_GROUP_SIZE).__arrow_c_stream__(requested_schema)


def _to_arrow(column: Column) -> Any:
    if isinstance(column, list):
        column = Texts.of(column)
    if isinstance(column, np.ndarray):
        values = np.ascontiguousarray(column)
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])
    size, buffers = len(column.bounds) - 1, [None, pa.py_buffer(column.bounds)]
    if isinstance(column, Texts):
        return pa.Array.from_buffers(pa.large_string(), size, [*buffers, pa.py_buffer(column.data)])
    child = _to_arrow(column.values)
    return pa.Array.from_buffers(pa.large_list(child.type), size, buffers, children=[child])


def _empty(kind: Any) -> Array:
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.empty(0, f"{letter}{kind.bit_width // 8}")


def numbers_from(column: Any) -> Array:
    """An Arrow column or array of numbers without nulls."""
    return np.concatenate([_empty(column.type), *map(np.from_dlpack, getattr(column, "chunks", [column]))])


def lists_in(chunk: Any) -> Lists:
    """An Arrow array of lists of numbers without nulls. The values are not copied, and cannot be changed."""
    offsets = np.from_dlpack(chunk.offsets)
    return Lists(np.from_dlpack(chunk.values)[offsets[0] : offsets[-1]], offsets - offsets[0])


def lists_from(column: Any) -> Lists:
    """An Arrow column of such lists."""
    parts = [Lists(_empty(column.type.value_type), np.zeros(1, np.int64)), *map(lists_in, column.chunks)]
    lengths = np.concatenate([np.diff(part.bounds) for part in parts])
    return Lists(np.concatenate([part.values for part in parts]), bounds_of(lengths))


class Header(NamedTuple):
    format_version: int
    language: str
    keep_duplicates: bool
    text_rules: str
    corpus_version: int
    next_word: int
    next_snippet: int
    next_sentence: int

    @property
    def has_current_text_rules(self) -> bool:
        return self.text_rules.split()[0] == TEXT_RULES  # a Unicode version may follow

    def spelling(self, word: str) -> str:
        """A typed word as this index would store it."""
        return (normalise if self.has_current_text_rules else lower)(word.strip(), self.language)


class Database(ABC):
    """A connection to an index, and its header."""

    def __init__(self, path: Path) -> None:
        self.path, self.opened = path, time.perf_counter()
        self.home = path  # the index that the user named, of which this may be a subcorpus
        self.header = self._read_header()

    @property
    @abstractmethod
    def connection(self) -> duckdb.DuckDBPyConnection: ...

    def run(self, statement: str, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Run `file.name` from `sql/`. A dict of columns is bound as a table, anything else as a value."""
        return run_statement(self.connection, statement, values)

    def run_temporary(self, statement: str) -> None:
        """Create the views of a statement for this connection alone."""
        for text in texts_of(statement):
            self.connection.execute(text.replace("CREATE OR REPLACE VIEW", "CREATE TEMP VIEW"))

    def rows(self, statement: str, /, **values: Any) -> list[tuple[Any, ...]]:
        return self.run(statement, **values).fetchall()

    def arrays(self, statement: str, /, **values: Any) -> dict[str, Array]:
        return self.run(statement, **values).fetchnumpy()

    def arrow(self, statement: str, /, **values: Any) -> Any:
        ((text, parameters),) = _bind(self.connection, statement, values)
        return self.connection.sql(text, params=parameters).to_arrow_table()

    def append(self, table: str, columns: Mapping[str, Column]) -> None:
        self.connection.from_arrow(Frame(columns)).insert_into(table)

    def advance(self, words: int = 0, snippets: int = 0, sentences: int = 0) -> None:
        """Use up ids, and begin a new version of the corpus."""
        self.run("tables.advance", words=words, snippets=snippets, sentences=sentences)
        self.header = self._read_header()

    def _read_header(self) -> Header:
        try:
            (row,) = self.rows("tables.header")
        except (duckdb.CatalogException, ValueError) as error:
            raise StoreError(f"{self.path} is a DuckDB file, but no morphindex index. Check --db.") from error
        if row[0] > FORMAT_VERSION:
            raise StoreError(
                f"{self.path} has format {row[0]}, newer than this morphindex reads ({FORMAT_VERSION}). "
                "Upgrade morphindex."
            )
        return Header(*row)


def run_statement(connection: duckdb.DuckDBPyConnection, statement: str, values: dict[str, Any]) -> Any:
    for text, parameters in _bind(connection, statement, values):
        connection.execute(text, parameters)
    return connection


def texts_of(statement: str) -> list[str]:
    file, name = statement.split(".")
    return _statements(file)[name]


@cache
def _statements(file: str) -> dict[str, list[str]]:
    text = (Path(morphindex.sql.__file__).parent / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    bodies = ([part for part in body.split(";\n") if part.strip()] for body in parts[1::2])
    return dict(zip(parts[::2], bodies, strict=True))


def _bind(
    connection: duckdb.DuckDBPyConnection, statement: str, values: dict[str, Any]
) -> list[tuple[str, dict[str, Any]]]:
    for table, columns in values.items():
        if isinstance(columns, dict):
            connection.register(table, Frame(columns))
    return [(text, {key: values[key] for key in re.findall(r"\$(\w+)", text)}) for text in texts_of(statement)]
