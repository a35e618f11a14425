"""Rows on stdout, notes and progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from shutil import get_terminal_size
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from morphindex.cli.layout import GAP, Block, Column, Screen
from morphindex.cli.wrapping import flowed, isolated, words_of, wrapped
from morphindex.files.serialising import CONTROL, columns_of, delimited, has_control, json_objects, listed
from morphindex.results import Table
from morphindex.runtime import interrupt
from morphindex.text.number_styles import COLUMN_STYLES, NumberStyle, count, plain, two_decimals
lazy from morphindex.cli.kwic import OWN_COLUMNS, arranged

# In a summary, every other whole number is a count.
_SUMMARY_STYLES: dict[str, NumberStyle] = {
    "format_version": plain,
    "corpus_version": plain,
    "seconds": two_decimals,
    "seconds_if_slow": two_decimals,
}
# Titles for a table that is too wide with the whole ones.
_SHORT_TITLES = {
    "snippet_id": "id",
    "frequency": "freq",
    "frequency1": "freq1",
    "frequency2": "freq2",
    "confidence": "conf",
    "difference": "diff",
    "significant": "sig",
} | {f"{name}_{end}": end for name in ("pearson", "spearman") for end in ("low", "high")}
# Columns that the table format leaves out while they have nothing to say.
_QUIET = ("via", "stale")


class OutputFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    tsv = "tsv"


def show(
    table: Table[Any],
    form: OutputFormat,
    *,
    right: tuple[str, ...] = (),
    hide: tuple[str, ...] = (),
    styles: Mapping[str, NumberStyle] | None = None,
) -> None:
    """Print a table, then its notes. In the `table` format, `right` names text columns to align to the right,
    `hide` columns to leave out, and `styles` those whose numbers print otherwise than `COLUMN_STYLES` says."""
    if form is not OutputFormat.table:
        show_batches([table], form)
        return
    columns, chosen = [], COLUMN_STYLES | dict(styles or {})
    style: NumberStyle = plain
    for name, values in zip(table.columns, columns_of(table), strict=True):
        style = chosen.get(name, style if name in ("low", "high") else plain)
        if name not in hide and (name not in _QUIET or any(values)):
            columns.append(_column(name, values, style, _SHORT_TITLES.get(name), right=name in right))
    _print_blocks(_screen().table(columns))
    note(*table.notes)


def show_lines(table: Table[Any], form: OutputFormat, fit: bool) -> None:
    """Print a concordance: `snippet_id`, `left`, `word`, `right`, and any metadata. In the `table` format,
    `fit` cuts each row to one line. Without it, a long row wraps around its keyword."""
    if form is not OutputFormat.table:
        show(table, form)
        return
    screen, named = _screen(), enumerate(zip(table.columns, columns_of(table), strict=True))
    columns = [_column(name, values, plain, None if at else _SHORT_TITLES.get(name)) for at, (name, values) in named]
    _print_blocks(screen.table(arranged(columns, screen.width if fit else None), OWN_COLUMNS))
    note(*table.notes)


def show_sections(table: Table[Any], form: OutputFormat, titles: dict[str, str]) -> None:
    """In the `table` format, print a table for each value of the first column, without its empty columns."""
    if form is not OutputFormat.table:
        show(table, form)
        return
    for section, rows in groupby(table, itemgetter(0)):
        names = [section.upper(), *(titles.get(name, "") for name in table.columns[2:])]
        columns = [
            _column(name, values, _count_or_score)
            for name, values in zip(names, columns_of(Table(table.columns, tuple(rows)))[1:], strict=True)
            if any(value is not None for value in values)
        ]
        _print_blocks(_screen().table(columns, len(columns)))
        print(flush=True)
    note(*table.notes)


def show_batches(tables: Iterable[Table[Any]], form: OutputFormat) -> None:
    """Print tables with the same columns as one, without holding them all. No column's name styles its numbers."""
    notes: list[str] = []
    head = None
    for at, table in enumerate(tables):
        if form is OutputFormat.json:
            print(",\n " if at else "[", ",\n ".join(json_objects(table)), sep="", end="")
        elif form is OutputFormat.table:
            columns = [_column(*named, plain) for named in zip(table.columns, columns_of(table), strict=True)]
            head = _print_blocks(_screen().table(columns), head)
        else:
            print(delimited(table, "," if form is OutputFormat.csv else "\t", header=not at), end="")
        notes += table.notes
    print("]\n" if form is OutputFormat.json else "", end="", flush=True)
    note(*notes)


def show_summary(summary: Any, form: OutputFormat, *, styles: Mapping[str, NumberStyle] | None = None) -> None:
    """Print a NamedTuple as one row, or as a line for each field and for each dataclass in a field.
    Its `notes` go to stderr."""
    fields = summary._asdict()
    notes = fields.pop("notes", ())
    if form is not OutputFormat.table:
        show(Table(tuple(fields), (tuple(fields.values()),), notes), form)
        return
    width, chosen = get_terminal_size().columns, _SUMMARY_STYLES | dict(styles or {})
    indent = min(max(map(len, fields)) + GAP, width // 2)
    for name, value in fields.items():
        *lines, label = flowed(name.split("_"), width)
        label = f"{label + ' ' * GAP:{indent}}"
        if not isinstance(value, tuple) or not value:
            lines += flowed([_readable(value, chosen.get(name, _count_or_score))], width, label, indent)
        elif is_dataclass(value[0]):
            for item in value:
                lines += flowed(words_of(_readable(item, plain)), width, label, indent + GAP)
                label = " " * indent
        else:
            items = [_readable(item, plain) for item in value]
            lines += flowed([item + "," for item in items[:-1]] + items[-1:], width, label, indent)
        print(*lines, sep="\n")
    sys.stdout.flush()
    note(*notes)


def show_title(text: str) -> None:
    print(*flowed([_readable(text, plain)], get_terminal_size().columns), sep="\n")


def show_text(text: str) -> None:
    print(*(CONTROL.sub(" ", line) for line in text.splitlines()), sep="\n", flush=True)


def note(*texts: str, wrap: bool = True) -> None:
    """On a terminal, long lines break between words. Text that is there to be copied needs `wrap=False`."""
    for line in (CONTROL.sub(" ", line) for text in texts for line in text.split("\n")):
        lines = wrapped(line, get_terminal_size().columns) if wrap and sys.stderr.isatty() else [line]
        print(*lines, sep="\n", file=sys.stderr)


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


def _screen() -> Screen:
    return Screen(get_terminal_size().columns, isolated if sys.stdout.isatty() else None)


def _print_blocks(blocks: list[Block], last: list[str] | None = None) -> list[str] | None:
    """A head with the same words as the `last` one is left out. Returns the words of the last."""
    for head, body in blocks:
        if (words := " ".join(head).split()) != last:
            body = [""] * (last is not None) + head + body
        print("\n".join(body), flush=True)
        last = words
    return last


def _column(
    title: str, values: Sequence[Any], style: NumberStyle, short_title: str | None = None, *, right: bool = False
) -> Column:
    types = set(map(type, values))
    if types <= {int, float}:
        cells: Sequence[str] = list(map(style, values))
    else:
        cells = values if types == {str} and not has_control(values) else [_readable(each, style) for each in values]
    return Column(_readable(title, style), cells, right or not types.isdisjoint((int, float)), short_title)


def _count_or_score(value: float) -> str:
    return count(value) if isinstance(value, int) else plain(value)


def _readable(value: Any, style: NumberStyle) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return style(value)
    return CONTROL.sub(" ", str(listed(value)))
