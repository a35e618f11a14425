"""Rows as JSON, CSV and TSV. They are converted a column at a time, since most columns need nothing done."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from json.encoder import encode_basestring
from types import NoneType
from typing import Any

from morphindex.results import Table

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_FORMULA_LINE = re.compile(f"\n *[{re.escape(''.join(_FORMULA_STARTS))}]")
# These start like a formula, but name no function, cell or program: a rule such as `-s` or `-a-→i +e`, or a number.
_EDIT = r"(?:[-+]L+[-+]?|L+[-+])(?:→L+)?".replace("L", r"(?:[^\W\d]|['\u200c])")
_INERT = re.compile(rf"{_EDIT}(?: {_EDIT})*|[-+]\d[\w.]*")


def columns_of(table: Table[Any]) -> list[list[Any]]:
    return [[row[at] for row in table.rows] for at in range(len(table.columns))]


def has_control(texts: Iterable[str]) -> bool:
    text = "".join(texts)
    return not text.isprintable() and CONTROL.search(text) is not None


def listed(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


def json_objects(table: Table[Any]) -> Iterable[str]:
    columns = dict(zip(table.columns, columns_of(table), strict=True))
    template = "{" + ", ".join(_json(name).replace("%", "%%") + ": %s" for name in columns) + "}"
    return map(template.__mod__, zip(*map(_json_column, columns.values()), strict=True))


def delimited(table: Table[Any], delimiter: str, *, header: bool) -> str:
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    if header:
        writer.writerow(map(_for_spreadsheet, table.columns))
    writer.writerows(zip(*map(_spreadsheet_column, columns_of(table)), strict=True))
    return text.getvalue()


def _json_column(values: Sequence[Any]) -> Iterable[Any]:
    """Each value as something whose `str` is its JSON."""
    types = set(map(type, values))
    if types == {int} or (types == {float} and all(map(math.isfinite, values))):
        return values
    if types <= {int, float, bool, NoneType}:
        return _JSON.encode(list(map(_plain, values)) if float in types else values)[1:-1].split(", ")[: len(values)]
    if types <= {str, NoneType} and not has_control(filter(None, values)):
        return ["null" if value is None else encode_basestring(value) for value in values]
    return map(_json, values)


def _json(value: Any) -> str:
    return CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", _JSON.encode(_plain(value)))


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, and a decimal from SQL is a number."""
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "__float__"):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return _plain(asdict(value)) if is_dataclass(value) and not isinstance(value, type) else value


def _spreadsheet_column(values: Sequence[Any]) -> Iterable[Any]:
    types = set(map(type, values))
    if types <= {int, float, bool, NoneType}:
        return values
    if types <= {str, NoneType}:
        texts = list(filter(None, values))
        if not has_control(texts) and not _FORMULA_LINE.search("\n" + "\n".join(texts)):
            return values
    return map(_for_spreadsheet, values)


def _for_spreadsheet(value: Any) -> Any:
    value = listed(value)
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        value = CONTROL.sub(lambda found: found[0] if found[0] in "\t\n" else " ", value)
    if not value.lstrip(" ").startswith(_FORMULA_STARTS):
        return value
    letters = "".join("a" if unicodedata.category(sign)[0] == "M" else sign for sign in value)
    return value if _INERT.fullmatch(letters) else "'" + value
