"""Excel workbooks: every sheet that has the text's column."""

from collections.abc import Iterator
from itertools import islice

from morphindex.readers.document import Document, Entry, Format
from morphindex.readers.headers import HEAD_ROWS, has_columns, lacking_column, named_rows
from morphindex.readers.records import entries_of
from morphindex.readers.workbooks import is_workbook, sheets_of


def _read(document: Document) -> Iterator[Entry]:
    others, found = {}, False
    for title, rows in sheets_of(document):
        head, name = list(islice(rows, HEAD_ROWS)), f"{document.name}, sheet '{title}'"
        if has_columns(head, document.layout.column):
            found = True
            columns, records = named_rows(document, head, rows)
            sheet = ((number, {"sheet": title} | fields) for number, fields in records)
            yield from entries_of(sheet, columns, name, document.log)
        elif head:
            others[name] = head
    if others and not found:
        raise lacking_column(document, max(others.values(), key=len))
    for name in others:
        document.log.add("Passed over sheets without the text's column", name)


FORMATS = [Format("xlsx", ".xlsx .xlsm", "column", _read, lambda document: is_workbook(document.start))]
