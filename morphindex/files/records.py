"""Records with named fields, from a file or a data frame: the chosen columns are the text, and the others metadata."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

lazy import pyarrow as pa

from morphindex.errors import InputError
from morphindex.files.document import Entry, Log, to_json
from morphindex.files.reading import MAX_RECORD_CHARACTERS, TOO_LONG
from morphindex.settings import Default, refuse_idle

Fields = dict[str, Any]
DEFAULT_COLUMNS = (Default.column,)
NO_LEMMA = "where a form stands in for its lemma"
# A column that none of this many first records has is a mistake, not a gap.
_SOUGHT_IN = 1000
_ABSENT: Any = object()

_ROWS_AT_ONCE = 256


def entries_of(records: Iterable[tuple[int, Fields]], columns: Sequence[str], name: str, log: Log) -> Iterator[Entry]:
    """Several columns make one snippet, with a blank line between them."""
    columns, records = columns or DEFAULT_COLUMNS, iter(records)
    try:
        for number, fields in chain(_checked_start(records, columns, name), records):
            values = [_take(fields, column) for column in columns]
            text = values[0] if len(values) == 1 and type(values[0]) is str else _joined(values)
            if len(text) > MAX_RECORD_CHARACTERS:
                raise InputError(name, TOO_LONG, number)
            if not text or text.isspace():
                log.skip(name, number)
            yield number, text, to_json(fields) if fields else ""
    except RecursionError as error:
        raise InputError(name, "a record is nested too deeply. Flatten it.") from error


def has_column(fields: Any, column: str) -> bool:
    return _take(fields, column, keep=True) is not _ABSENT


def is_named(cell: str, column: str) -> bool:
    return cell.strip().lower() == column.strip().lower()


def no_column(column: str, names: Iterable[str]) -> str:
    return f"no column '{column}' among: {', '.join(names)[:200]}. Name the text's column with --column."


def _checked_start(
    records: Iterator[tuple[int, Fields]], columns: Sequence[str], name: str
) -> list[tuple[int, Fields]]:
    """The records up to one that shows each column to hold text."""
    held, unseen = [], list(columns)
    for record in islice(records, _SOUGHT_IN):
        held.append(record)
        if not (unseen := [column for column in unseen if not _is_text(_take(record[1], column, keep=True))]):
            break
    for column in unseen if held else ():
        values = [value for _, fields in held if (value := _take(fields, column, keep=True)) is not _ABSENT]
        names = dict.fromkeys(path for _, fields in held[:20] for path in _paths(fields))
        if not values:
            raise InputError(name, no_column(column, names), held[0][0])
        if any(value is not None and value == value and value != [] for value in values):
            problem = f"'{column}' is not text. Name one of these with --column: {', '.join(names)[:200]}."
            raise InputError(name, problem, held[0][0])
    return held


def _is_text(value: Any) -> bool:
    return any(map(_is_text, value)) if isinstance(value, list) else isinstance(value, str)


def _take(value: Any, path: str, keep: bool = False) -> Any:
    """Take a field out, by its name in any case, or by a dotted path. A list on the way gives a list."""
    if isinstance(value, list):
        return [found for item in value if (found := _take(item, path, keep)) is not _ABSENT] or _ABSENT
    if not isinstance(value, dict):
        return _ABSENT
    key = path if path in value else next((key for key in value if is_named(key, path)), None)
    if key is not None:
        return value[key] if keep else value.pop(key)
    for key, inner in value.items() if "." in path else ():
        leads = path.lower().startswith(f"{key.lower()}.")
        if leads and (found := _take(inner, path[len(key) + 1 :], keep)) is not _ABSENT:
            return found
    return _ABSENT


def _joined(values: list[Any]) -> str:
    return "\n\n".join(filter(None, (text.strip() for value in values for text in _texts(value))))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list) and all(isinstance(item, str) and " " not in item for item in value):
        yield " ".join(value)  # the tokens of a sentence
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value
    elif value is not None and value is not _ABSENT and value == value:  # NaN is how pandas writes a gap
        yield str(value)


def _paths(value: Any, above: str = "") -> Iterator[str]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = value[0]
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _paths(inner, f"{above}.{key}" if above else key)
    else:
        yield above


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
    except ValueError, OverflowError, LookupError:
        return list(map(_value, column))


def _value(scalar: Any) -> Any:
    """A time that Python's types cannot hold, for being infinite or in nanoseconds, becomes text."""
    try:
        return scalar.as_py()
    except ValueError, OverflowError, LookupError:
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
