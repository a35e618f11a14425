"""A corpus as a stream of records, from text, JSON Lines, CSV, TSV or Parquet."""

import csv
import json
import os
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from morphindex.errors import InputError, OptionError, explaining_paths
from morphindex.options import refuse_idle
from morphindex.readers.files import (
    MAX_RECORD_CHARACTERS,
    STDIN,
    TOO_LONG,
    FilePath,
    decode_lines,
    name_of,
    open_bytes,
    suffix_of,
)
from morphindex.readers.parquet import parquet_rows
from morphindex.readers.tables import split_cells, split_tabs

# The options that each format takes.
_OPTIONS = {
    "text": ("unit", "encoding"),
    **dict.fromkeys(("jsonl", "csv", "tsv"), ("column", "encoding")),
    "parquet": ("column",),
}
FORMATS = tuple(_OPTIONS)
UNITS = ("line", "paragraph", "file")
_SUFFIXES = {
    **dict.fromkeys(["", ".txt", ".text", ".md", ".rst"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **{".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".parquet": "parquet", ".pq": "parquet"},
}
_HEADER_LINES = 20

Lines = Iterator[tuple[int, str]]
# Where a record starts, its text, and its other fields as JSON (or an empty string).
Entry = tuple[int, str, str]


class Record(NamedTuple):
    source: str
    position: int
    text: str
    metadata: str = ""


@dataclass(frozen=True)
class Layout:
    """How to find the snippets in a file. What is None follows from the file's name, or is the usual."""

    input_format: str | None = None
    unit: str | None = None
    column: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("--input-format", self.input_format, FORMATS),
            ("--unit", self.unit, UNITS),
        ):
            if value is not None and value not in choices:
                raise OptionError(f"{option} is '{value}'. Choose from {', '.join(choices)}.")

    def format_of(self, path: FilePath) -> str:
        return self.input_format or _SUFFIXES.get(suffix_of(path), "text")


class Corpus:
    """The records of files, folders and stdin (`-`), read one at a time."""

    def __init__(
        self, paths: Iterable[FilePath], layout: Layout, source: str | None = None, also: Iterable[str] = ()
    ) -> None:
        """Refuses an option of the layout that neither these files use, nor is `also` used by the caller."""
        self.layout, self.source = layout, source
        self.passed_over: list[str] = []  # files in folders whose ending names no format
        self.folders: list[str] = []
        with explaining_paths():
            found = {full_name(file): file for path in paths for file in self._expand(path)}
            # Those that are no pipes, by their full names.
            self.regular = {name: Path(file) for name, file in found.items() if file != STDIN and Path(file).is_file()}
            size = sum(file.stat().st_size for file in self.regular.values())
        self.files = list(found.values())
        if not self.files:
            raise OptionError("No input. Name a file, a folder, or - for stdin.")
        formats = {layout.format_of(file) for file in self.files}
        used = {option for form in formats for option in _OPTIONS[form]}.union(also)
        hint = " (--input-format names another format)" * (not layout.input_format)
        options = {"unit": layout.unit, "column": layout.column, "encoding": layout.encoding}
        refuse_idle(f"on {' or '.join(sorted(formats))} input{hint}", options, used)
        self.sources = [source] if source else list(found)
        self.total_bytes = size if len(self.regular) == len(found) else None
        self._finished_bytes = 0
        self._open: IO[bytes] | None = None

    @property
    def bytes_read(self) -> int:
        if self.total_bytes is None or self._open is None or self._open.closed:
            return self._finished_bytes
        return self._finished_bytes + self._open.tell()

    def __iter__(self) -> Iterator[Record]:
        for file in self.files:
            source = self.source or full_name(file)
            with open_bytes(file) as self._open:
                for position, text, metadata in self._entries(self._open, file):
                    yield Record(source, position, text, metadata)
            self._open = None
            self._finished_bytes += Path(file).stat().st_size if self.total_bytes else 0

    def read_first(self, sources: Container[str]) -> None:
        """Move the files of these sources to the front. Call it before reading."""
        self.files.sort(key=lambda file: full_name(file) not in sources)

    def _expand(self, path: FilePath) -> list[FilePath]:
        if path != STDIN and not Path(path).exists():
            raise InputError(path, "no such file or folder. Check the path.")
        if path == STDIN or not Path(path).is_dir():
            return [path]
        self.folders.append(full_name(path))
        files: list[FilePath] = []
        for file in sorted(Path(path).rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if hidden or not file.is_file() or ".duckdb" in file.name or file.name == "_SUCCESS":
                continue
            if self.layout.input_format or suffix_of(file) in _SUFFIXES:
                files.append(file)
            else:
                self.passed_over.append(str(file))
        if not files:
            raise InputError(path, "no corpus files in this folder. If their endings differ, give --input-format.")
        return files

    def _entries(self, raw: IO[bytes], path: FilePath) -> Iterator[Entry]:
        form, name, column = self.layout.format_of(path), name_of(path), self.layout.column or "text"
        if form == "parquet":
            return _records(parquet_rows(raw, name), column, name)
        lines = decode_lines(raw, path, self.layout.encoding)
        if form == "text":
            return _plain(lines, self.layout.unit or "line", name)
        rows = _json_lines(lines, name) if form == "jsonl" else _delimited(lines, form == "csv", column, name)
        return _records(rows, column, name)


def full_name(file: FilePath) -> str:
    """The name of a file's source."""
    return "stdin" if file == STDIN else os.fsencode(Path(file).resolve()).decode(errors="backslashreplace")


def records_of(texts: Iterable[str], source: str) -> Iterator[Record]:
    """Strings as the records of a source."""
    for position, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if not isinstance(text, str):
            raise InputError(source, f"expected a string, but found {text!r:.40}.", position)
        if len(text) > MAX_RECORD_CHARACTERS:
            raise InputError(source, TOO_LONG, position)
        yield Record(source, position, text)


def _plain(lines: Lines, unit: str, name: str) -> Iterator[Entry]:
    if unit == "line":
        yield from ((number, line, "") for number, line in lines if not line.isspace())
        return
    held: list[str] = []
    start = size = 0
    for number, line in lines:
        if line.strip() or (held and unit == "file"):
            start, size = (start, size + len(line)) if held else (number, len(line))
            if size > MAX_RECORD_CHARACTERS:
                raise InputError(name, TOO_LONG, start)
            held.append(line.strip())
        elif held:
            yield start, " ".join(held), ""
            held = []
    if held:
        yield start, ("\n" if unit == "file" else " ").join(held), ""


def _records(rows: Iterator[tuple[int, dict[str, Any]]], column: str, name: str) -> Iterator[Entry]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode
    for number, fields in rows:
        key = column if column in fields else next((key for key in fields if _is(key, column)), None)
        if key is None:
            raise InputError(name, _no_column(column, fields), number)
        text = fields.pop(key)
        if not isinstance(text, str | None):
            raise InputError(name, f"'{key}' is not text. Name the text's column with --column.", number)
        if text and len(text) > MAX_RECORD_CHARACTERS:
            raise InputError(name, TOO_LONG, number)
        yield number, text or "", encode(fields) if fields else ""


def _is(cell: str, column: str) -> bool:
    return cell.strip().lower() == column.lower()


def _no_column(column: str, names: Iterable[str]) -> str:
    return f"no column '{column}' among: {', '.join(names)[:200]}. Name the text's column with --column."


def _json_lines(lines: Lines, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines:
        if line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError) as error:
                problem = f"broken JSON ({getattr(error, 'msg', 'too large or too deep')})."
                raise InputError(name, f"{problem} Each line must hold one whole object.", number) from error
            if not isinstance(fields, dict):
                raise InputError(name, 'not a JSON object. Each line must be like {"text": "..."}.', number)
            yield number, fields


def _delimited(lines: Lines, quoted: bool, column: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    head = list(islice(lines, _HEADER_LINES))
    if not any(line.strip() for _, line in head):
        return
    # The header is the first line with the column's name in it; that also tells the separator.
    at, separator = next(
        (
            (at, mark)
            for at, (_, line) in enumerate(head)
            for mark in (",;\t|" if quoted else "\t,;|")
            if any(_is(cell, column) for cell in split_cells(line, mark))
        ),
        (-1, ""),
    )
    if at < 0:
        number, line = next(entry for entry in head if entry[1].strip())
        names = max((split_cells(line, mark) for mark in ",;\t|"), key=len)
        raise InputError(name, _no_column(column, names), number)
    body = chain(head[at:], lines)
    if quoted or separator != "\t":
        rows, remedy = _quoted_rows(body, separator, name), "Put a text that holds the separator in quotes."
    else:
        rows = ((number, split_tabs(line)) for number, line in body)
        remedy = "If quoted texts hold tabs or line breaks, give --input-format csv."
    names = _column_names(next(rows)[1])
    for number, cells in rows:
        if any(cell.strip() for cell in cells):
            if any(cells[len(names) :]) or len(cells) < len(names):
                raise InputError(name, f"{len(cells)} fields, but the header has {len(names)}. {remedy}", number)
            yield number, dict(zip(names, cells, strict=False))


def _column_names(header: list[str]) -> list[str]:
    """A column with no name, or a name already taken, is called by its number."""
    names = [cell.strip() for cell in header]
    while not names[-1]:
        names.pop()
    return [name if name and name not in names[:at] else f"column{at + 1}" for at, name in enumerate(names)]


def _quoted_rows(lines: Lines, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    first, header = next(lines)
    texts = chain([header], (line for _, line in lines))
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        problem = f"broken CSV ({error}). Close each quoted text, and double the quotes inside it."
        raise InputError(name, TOO_LONG if "field limit" in str(error) else problem, number) from error
