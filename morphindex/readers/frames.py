"""What Python code has in hand, as records: strings, data frames and Arrow tables."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from morphindex.errors import InputError
from morphindex.options import refuse_idle
from morphindex.readers.document import Entry, Log
from morphindex.readers.records import Fields, entries_of

_ROWS_AT_ONCE = 256


def is_table(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def python_entries(texts: Any, columns: Sequence[str], name: str, log: Log) -> Iterator[Entry]:
    """Strings, dictionaries, or the rows of a table."""
    items = _items(texts)
    first = list(islice(items, 1))
    named = any(isinstance(item, Mapping) for item in first)
    if first and not named:
        refuse_idle("on strings", {"column": columns or None})

    def records() -> Iterator[tuple[int, Fields]]:
        for number, item in enumerate(chain(first, items), 1):
            if named and isinstance(item, Mapping):
                yield number, _copied(item)
            elif not named and (isinstance(item, str | None) or (isinstance(item, float) and item != item)):
                yield number, {"text": item}
            else:
                raise InputError(
                    name, f"expected a {'mapping' if named else 'string'}, but found {item!r:.40}.", number
                )

    return entries_of(records(), columns, name, log)


def arrow_rows(batches: Iterable[Any]) -> Iterator[Fields]:
    for batch in batches:
        for start in range(0, len(batch), _ROWS_AT_ONCE):
            columns = map(_values, batch.slice(start, _ROWS_AT_ONCE).columns)
            names = batch.schema.names
            yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _items(texts: Any) -> Iterator[Any]:
    import pyarrow as pa

    pandas = sys.modules.get("pandas")
    if pandas and isinstance(texts, pandas.DataFrame | pandas.Series):  # Arrow refuses a column of mixed types
        yield from _pandas_items(texts, isinstance(texts, pandas.Series))
    elif isinstance(texts, pa.Array | pa.ChunkedArray):
        yield from (scalar.as_py() for scalar in texts)
    elif is_table(texts) and not hasattr(texts, "dtype"):
        yield from arrow_rows(pa.RecordBatchReader.from_stream(texts))
    elif isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise InputError("texts", f"expected strings or a table, but found a {type(texts).__name__}.")
    else:
        yield from [texts] if isinstance(texts, str) else texts


def _pandas_items(table: Any, series: bool) -> Iterator[Any]:
    if not series and (names := [name for name in table.index.names if name and name not in table.columns]):
        table = table.reset_index(names)
    for start in range(0, len(table), 16 * _ROWS_AT_ONCE):
        part = table.iloc[start : start + 16 * _ROWS_AT_ONCE]
        rows = part.astype(object).where(part.notna(), None).to_numpy().tolist()
        yield from rows if series else (dict(zip(table.columns, row, strict=True)) for row in rows)


def _copied(value: Any) -> Any:
    """Taking the text out of a record must leave the caller's own whole."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): _copied(inner) for key, inner in value.items()}
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        return value.tolist()
    return list(map(_copied, value)) if isinstance(value, list | tuple) else value


def _values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (ValueError, OverflowError, LookupError):
        return list(map(_value, column))


def _value(scalar: Any) -> Any:
    """A time that Python's types cannot hold, for being infinite or in nanoseconds, becomes text."""
    import pyarrow as pa

    try:
        return scalar.as_py()
    except (ValueError, OverflowError, LookupError):
        if pa.types.is_struct(scalar.type):
            return {name: _value(field) for name, field in scalar.items()}
        if pa.types.is_nested(scalar.type):
            return list(map(_value, scalar.values))
        if not pa.types.is_temporal(scalar.type):
            raise
    if abs(scalar.value) >= 2 ** (scalar.type.bit_width - 1) - 1:
        return "infinity" if scalar.value > 0 else "-infinity"
    if pa.types.is_duration(scalar.type):
        return f"{scalar.value} {scalar.type.unit}"
    zoned = pa.types.is_timestamp(scalar.type) and scalar.type.tz
    plain = scalar.cast(pa.timestamp(scalar.type.unit)) if zoned else scalar
    return plain.cast(pa.string()).as_py() + "+00:00" * bool(zoned)
