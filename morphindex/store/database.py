"""The one path by which the SQL in `sql/` runs, with columns as Arrow buffers: its converters would import pandas."""

import re
import time
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

import morphindex.sql
from morphindex.errors import StoreError
from morphindex.runtime.arrays import Array, bounds_of
from morphindex.text.normalisation import TEXT_RULES, lower, normalise

# DuckDB gives a record batch to one thread, and writes it as one row group.
ROW_GROUP_SIZE = 16_384

FORMAT_VERSION = 1


class Lists(NamedTuple):
    values: Array
    bounds: Array


class Texts(NamedTuple):
    data: Array  # UTF-8
    bounds: Array


class Blobs(Texts):
    """Any bytes."""


Column = Array | Lists | Texts | list[str] | list[bytes]


class Frame:
    """Columns that DuckDB can scan any number of times."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._table = pa.Table.from_arrays(list(map(_to_arrow, columns.values())), names=list(columns))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.to_reader(ROW_GROUP_SIZE).__arrow_c_stream__(requested_schema)


def _to_arrow(column: Column) -> Any:
    if isinstance(column, list):
        column = _joined(column)
    if isinstance(column, np.ndarray):
        values = np.ascontiguousarray(column)
        return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])
    size, buffers = len(column.bounds) - 1, [None, pa.py_buffer(column.bounds)]
    if isinstance(column, Texts):
        kind = pa.large_binary() if isinstance(column, Blobs) else pa.large_string()
        return pa.Array.from_buffers(kind, size, [*buffers, pa.py_buffer(column.data)])
    child = _to_arrow(column.values)
    return pa.Array.from_buffers(pa.large_list(child.type), size, buffers, children=[child])


def _joined(texts: list[Any]) -> Texts:
    bounds = bounds_of(np.fromiter(map(len, texts), np.int64, len(texts)))
    if texts and isinstance(texts[0], bytes):
        return Texts(np.frombuffer(b"".join(texts), np.uint8), bounds)
    # Half of a surrogate pair, as a broken command line gives, becomes a question mark.
    data = np.frombuffer("".join(texts).encode(errors="replace"), np.uint8)
    if len(data) > bounds[-1]:
        bounds = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))[bounds]
    return Texts(data, bounds)


def _empty(kind: Any) -> Array:
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.empty(0, f"{letter}{kind.bit_width // 8}")


def numbers_from(column: Any) -> Array:
    """An Arrow column of numbers without nulls."""
    return np.concatenate([_empty(column.type), *map(np.from_dlpack, column.chunks)])


def lists_from(column: Any) -> Lists:
    """An Arrow column of lists of numbers without nulls."""
    values = [_empty(column.type.value_type)]
    lengths = [np.empty(0, np.int64)]
    for chunk in column.chunks:
        offsets = np.from_dlpack(chunk.offsets)
        values.append(np.from_dlpack(chunk.values)[offsets[0] : offsets[-1]])
        lengths.append(np.diff(offsets))
    return Lists(np.concatenate(values), bounds_of(np.concatenate(lengths)))


def blobs_from(column: Any) -> Blobs:
    """An Arrow column of blobs without nulls. Three more bytes follow the last, for `unpack`."""
    pieces, sizes = [], [np.empty(0, np.int64)]
    for chunk in filter(len, column.chunks):
        _, offsets, data = chunk.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
        pieces.append(np.frombuffer(data, np.uint8)[offsets[0] : offsets[-1]])
        sizes.append(np.diff(offsets))
    return Blobs(np.concatenate([*pieces, np.zeros(3, np.uint8)]), bounds_of(np.concatenate(sizes)))


def unpack(blobs: Blobs, chosen: Array, widths: Array) -> Lists:
    """The big-endian numbers in the chosen blobs, each of which has its own width."""
    starts, widths = blobs.bounds[chosen], widths.astype(np.int64)
    lengths = (blobs.bounds[chosen + 1] - starts) // widths
    bounds = bounds_of(lengths)
    places = np.repeat(widths, lengths)
    places *= np.arange(bounds[-1])
    places += np.repeat(starts - bounds[:-1] * widths, lengths)
    ids = np.ndarray(len(blobs.data) - 3, ">u4", blobs.data, strides=(1,))[places].astype(np.uint32)
    ids >>= np.repeat((32 - 8 * widths).astype(np.uint32), lengths)
    return Lists(ids.view(np.int32), bounds)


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


class Database:
    """A connection to an index, and its header."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, path: Path) -> None:
        self.connection, self.path, self.opened = connection, path, time.perf_counter()
        self.header = self._read_header()

    @cached_property
    def has_lineage(self) -> bool:
        """False for an index that only morphindex 0.1.0 has written to."""
        return bool(self.rows("staleness.exists")[0][0])

    def run(self, statement: str, /, **values: Any) -> duckdb.DuckDBPyConnection:
        """Run `file.name` from `sql/`. A dict of columns is bound as a table, anything else as a value."""
        return run_statement(self.connection, statement, values)

    def run_temporary(self, statement: str) -> None:
        """Create the views of a statement for this connection alone."""
        for text, _ in _bind(self.connection, statement, {}):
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


@cache
def _statements(file: str) -> dict[str, list[str]]:
    text = (Path(morphindex.sql.__file__).parent / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    bodies = ([part for part in body.split(";\n") if part.strip()] for body in parts[1::2])
    return dict(zip(parts[::2], bodies, strict=True))


def _bind(
    connection: duckdb.DuckDBPyConnection, statement: str, values: dict[str, Any]
) -> list[tuple[str, dict[str, Any]]]:
    file, name = statement.split(".")
    for table, columns in values.items():
        if isinstance(columns, dict):
            connection.register(table, Frame(columns))
    return [(text, {key: values[key] for key in re.findall(r"\$(\w+)", text)}) for text in _statements(file)[name]]
