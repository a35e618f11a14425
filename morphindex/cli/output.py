"""Rows on stdout, notes and progress on stderr."""

import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from typing import Any

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from morphindex.results import Table
from morphindex.runtime import interrupt

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# These start like a formula, but name no function, cell or program: a rule such as `-s` or `-a-→i +e`, or a number.
_EDIT = r"(?:[-+]L+[-+]?|L+[-+])(?:→L+)?".replace("L", r"(?:[^\W\d]|['\u200c])")
_INERT = re.compile(rf"{_EDIT}(?: {_EDIT})*|[-+]\d[\w.]*")
# Columns that the table format leaves out while they have nothing to say.
_QUIET = ("via", "stale")


class OutputFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    tsv = "tsv"


def show(table: Table[Any], form: OutputFormat, *, right: tuple[str, ...] = (), hide: tuple[str, ...] = ()) -> None:
    """Print a table, then its notes. In the `table` format, `right` names text columns to align to the right,
    and `hide` columns to leave out."""
    if form is OutputFormat.table:
        hide += tuple(name for at, name in enumerate(table.columns) if name in _QUIET and not any(r[at] for r in table))
        table = _with_columns(table, {name: name for name in table.columns if name not in hide})
    show_batches([table], form, right=right)


def show_sections(table: Table[Any], form: OutputFormat, titles: dict[str, str]) -> None:
    """In the `table` format, print a table for each value of the first column, without its empty columns."""
    if form is not OutputFormat.table:
        show(table, form)
        return
    for section, rows in groupby(table, itemgetter(0)):
        part = Table(table.columns, tuple(rows))
        filled = {name for row in part.to_dicts() for name, value in row.items() if value is not None}
        names = {name: titles.get(name, "") for name in table.columns[1:] if name in filled}
        print(*_aligned(_with_columns(part, names | {table.columns[1]: section.upper()}), ()), "", sep="\n", flush=True)
    note(*table.notes)


def _with_columns(table: Table[Any], titles: dict[str, str]) -> Table[Any]:
    places = [table.columns.index(name) for name in titles]
    rows = tuple(tuple(row[at] for at in places) for row in table)
    return Table(tuple(titles.values()), rows, table.notes)


def right_to_left(text: str) -> bool:
    return _RIGHT_TO_LEFT.search(text) is not None


def show_batches(tables: Iterable[Table[Any]], form: OutputFormat, *, right: tuple[str, ...] = ()) -> None:
    """Print tables with the same columns as one, without holding them all."""
    notes: list[str] = []
    for at, table in enumerate(tables):
        if form is OutputFormat.json:
            rows = (_CONTROL.sub(_escaped, _JSON.encode(_plain(row))) for row in table.to_dicts())
            print(",\n " if at else "[", ",\n ".join(rows), sep="", end="")
        elif form is OutputFormat.table:
            print("\n".join(list(_aligned(table, right))[bool(at) :]))
        else:
            writer = csv.writer(sys.stdout, delimiter="," if form is OutputFormat.csv else "\t", lineterminator="\n")
            writer.writerows(map(_for_spreadsheet, row) for row in (table.columns, *table)[bool(at) :])
        notes += table.notes
    print("]\n" if form is OutputFormat.json else "", end="", flush=True)
    note(*notes)


def show_summary(summary: Any, form: OutputFormat) -> None:
    """Print a NamedTuple as one row, or as a line for each field. Its `notes` go to stderr."""
    fields = summary._asdict()
    notes = fields.pop("notes", ())
    if form is not OutputFormat.table:
        show(Table(tuple(fields), (tuple(fields.values()),), notes), form)
        return
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name.replace('_', ' '):{width}}  {f'{value:,}' if type(value) is int else _readable(value)}")
    sys.stdout.flush()
    note(*notes)


def show_text(text: str) -> None:
    print(*(_CONTROL.sub(" ", line) for line in text.splitlines()), sep="\n", flush=True)


def note(*texts: str) -> None:
    for line in (line for text in texts for line in text.split("\n")):
        print(_CONTROL.sub(" ", line), file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float | None], None] | None]:
    """On a terminal, a bar and the function of (done, total) that moves it."""
    if not sys.stderr.isatty():
        yield None
        return
    columns = (SpinnerColumn(), *Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar, interrupt.tidying(bar.stop):
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, and a decimal from SQL is a number."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "__float__"):
        return float(value) if math.isfinite(value) else None
    return value


def _joined(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _for_spreadsheet(value: Any) -> Any:
    value = _joined(value)
    if not isinstance(value, str):
        return value
    value = _CONTROL.sub(lambda found: found[0] if found[0] in "\t\n" else " ", value)
    if not value.lstrip(" ").startswith(_FORMULA_STARTS):
        return value
    letters = "".join("a" if unicodedata.category(sign)[0] == "M" else sign for sign in value)
    return value if _INERT.fullmatch(letters) else "'" + value


def _readable(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    text = _CONTROL.sub(" ", str(_joined(value)))
    # An isolate keeps right-to-left text from swapping places with the cells beside it.
    return f"\u2068{text}\u2069" if right_to_left(text) and sys.stdout.isatty() else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return cell_len(text.strip("\u2068\u2069"))


def _aligned(table: Table[Any], right: tuple[str, ...]) -> Iterator[str]:
    columns = []
    for at, name in enumerate(table.columns):
        values = [row[at] for row in table]
        flush_right = name in right or any(type(value) in (int, float) for value in values)
        cells = [_readable(value) for value in (name, *values)]
        widths = list(map(_width, cells))
        widest = max(widths)
        columns.append(
            [
                " " * (widest - width) + cell if flush_right else cell + " " * (widest - width)
                for cell, width in zip(cells, widths, strict=True)
            ]
        )
    return ("  ".join(line).rstrip() for line in zip(*columns, strict=True))
