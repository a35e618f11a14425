"""Lines, and the sheets of an Excel workbook, as rows of cells, for tables of any size."""

import csv
import datetime
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any
lazy import zipfile

lazy import openpyxl

from morphindex.errors import InputError, MorphindexError
from morphindex.files.reading import MAX_RECORD_CHARACTERS, TOO_LONG
lazy from morphindex.files.document import Document

TableRow = tuple[int, list[str]]  # the number of its first line, and its cells

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_SENTENCE = re.compile(r"\w[.!?؟。]$|^\S+(\s+\S+){3}")

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))

_FIRST_PART = re.compile(rb"PK\x03\x04.{26}(\[Content_Types]|_rels/|docProps/|xl/)", re.DOTALL)
_MAX_ROWS = 1 << 20  # Excel's own


def split_rows(lines: Iterable[tuple[int, str]], separator: str, name: str, quoted: bool = True) -> Iterator[TableRow]:
    """By the rules of CSV if `quoted`, where a cell may hold separators and line breaks. Else between tabs."""
    if not quoted:
        yield from ((number, split_tabs(line)) for number, line in lines)
        return
    starts: list[int] = []

    def texts() -> Iterator[str]:
        for number, line in lines:
            starts.append(number)
            yield line

    try:
        for cells in csv.reader(texts(), delimiter=separator, skipinitialspace=separator != "\t", strict=True):
            yield starts[0], cells
            starts.clear()
    except csv.Error as error:
        problem = f"broken CSV ({error}). Close each quoted text, and double the quotes inside it."
        raise InputError(name, TOO_LONG if "field limit" in str(error) else problem, starts[0]) from error


def split_tabs(line: str) -> list[str]:
    """Between tabs a quote is text, unless it wraps the whole cell as spreadsheets write it."""
    cells = line.rstrip("\n").split("\t")
    if '"' not in line:
        return cells
    return [whole[1].replace('""', '"') if (whole := _QUOTED.fullmatch(cell)) else cell for cell in cells]


def sample_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    """The rows that are not empty, whatever their faults."""
    if separator == "\t":
        rows: Iterable[list[str]] = map(split_tabs, lines)
    else:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [row for row in rows if any(map(str.strip, row))]


def find_separator(lines: Sequence[str], separators: str) -> str:
    """A tab if half the lines have one. Else that which cuts the most lines alike, or the earliest of equals."""
    filled = [line for line in lines if line.strip()]
    if 2 * sum("\t" in line for line in filled) >= len(filled):
        return "\t"

    def regular_rows(separator: str) -> tuple[int, bool, int]:
        widths = Counter(map(len, sample_rows(filled, separator)))
        decimal = separator == "," and not any(re.search(r"\D,|,\D", line) for line in filled)
        tight = sum(bool(re.search(rf"[{separator}]\S", line)) for line in filled) * (
            separator != " "
        )  # unlike punctuation
        return max((count for width, count in widths.items() if width > 1), default=0), not decimal, tight

    return max(chain("\t", separators), key=regular_rows)


def as_number(cell: str) -> float | None:
    """A cell's number, written with a decimal point or a decimal comma."""
    cell = cell.strip() if cell.isascii() else unicodedata.normalize("NFKC", cell).strip().replace("\u066b", ".")
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return as_number(cell) is not None


def is_sentence(cell: str) -> bool:
    """Whether it is too long for a column's name, or ends as none does."""
    return _SENTENCE.search(cell.strip()) is not None


def column_of(rows: Iterable[Sequence[str]], at: int) -> list[str]:
    """The cells that are not empty."""
    return [row[at].strip() for row in rows if at < len(row) and row[at].strip()]


def most(tests: Iterable[object], share: float = 0.5) -> bool:
    passed = list(map(bool, tests))
    return sum(passed) > share * len(passed)


def is_workbook(start: bytes) -> bool:
    """By the first part of its zip file, since an archive may also hold a workbook whole."""
    return _FIRST_PART.match(start) is not None and b"xl/" in start


def sheets_of(document: Document) -> Iterator[tuple[str, Iterator[TableRow]]]:
    """Each sheet's name, and its rows that are not empty. A formula gives the value that was last worked out."""

    def rows(sheet: Any) -> Iterator[TableRow]:
        sheet.reset_dimensions()  # some programs state a wrong size
        values = sheet.iter_rows(values_only=True)
        for number in range(1, _MAX_ROWS + 1):
            if (row := call(next, values, None)) is None:
                return
            if row.count(None) < len(row) and any(map(str.strip, cells := list(map(_text, row)))):
                yield number, cells

    def call(function: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except MorphindexError:
            raise
        except Exception as error:  # openpyxl has no error of its own for a damaged part
            raise document.error(f"not a whole Excel workbook ({error}). Save it again as .xlsx.") from error

    warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which hold no text
    with document.seekable() as raw:
        document.expand(sum(part.file_size for part in call(zipfile.ZipFile, raw).infolist()))
        workbook = call(openpyxl.load_workbook, raw, read_only=True, data_only=True, keep_links=False)
        yield from ((sheet.title, rows(sheet)) for sheet in workbook.worksheets)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("_x000D_", "")  # how Excel stores a carriage return
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None else str(value)
