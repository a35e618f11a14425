"""Columns to and from DuckDB, as Arrow buffers. Arrow's own converters would import pandas."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from morphindex.arrays import Array, bounds_of

# DuckDB gives a record batch to one thread, and writes it as one row group.
ROW_GROUP_SIZE = 16_384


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
