"""Records with named fields as entries: the chosen columns are the text, and the others its metadata."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from morphindex.errors import InputError
from morphindex.readers.document import Entry, Log, to_json
from morphindex.readers.files import MAX_RECORD_CHARACTERS, TOO_LONG

Fields = dict[str, Any]
DEFAULT_COLUMNS = ("text",)
NO_LEMMA = "where a form stands in for its lemma"
# A column that none of this many first records has is a mistake, not a gap.
_SOUGHT_IN = 1000
_ABSENT: Any = object()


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
