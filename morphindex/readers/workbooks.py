"""The sheets of an Excel workbook, as rows of text."""

import datetime
import re
import warnings
from collections.abc import Iterator
from typing import Any

from morphindex.errors import MorphindexError
from morphindex.readers.cells import Row
from morphindex.readers.document import Document

_FIRST_PART = re.compile(rb"PK\x03\x04.{26}(\[Content_Types]|_rels/|docProps/|xl/)", re.DOTALL)
_MAX_ROWS = 1 << 20  # Excel's own


def is_workbook(start: bytes) -> bool:
    """By the first part of its zip file, since an archive may also hold a workbook whole."""
    return _FIRST_PART.match(start) is not None and b"xl/" in start


def sheets_of(document: Document) -> Iterator[tuple[str, Iterator[Row]]]:
    """Each sheet's name, and its rows that are not empty. A formula gives the value that was last worked out."""
    import zipfile

    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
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
