"""CSV and TSV."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, islice

from morphindex.readers.cells import find_separator, is_number, is_sentence, most, sample_rows, split_rows
from morphindex.readers.document import Document, Entry, Format
from morphindex.readers.headers import HEAD_ROWS, find_header, has_columns, is_names, lacking_column, named_rows
from morphindex.readers.records import entries_of

_SEPARATORS = ",;|"
_THOUSANDS = re.compile(r"\d+,\d{3} ")


def _read(quoted: bool, document: Document) -> Iterator[Entry]:
    """Between tabs a quote is text, unless the file is said to be CSV."""
    separator, header = _dialect(document, "\t" * (not quoted) + _SEPARATORS + "\t")
    quoted |= separator != "\t"
    remedy = "Put a text that holds the separator in quotes."
    if not quoted:
        remedy = "If quoted texts hold tabs or line breaks, give --input-format csv."
    lines = dropwhile(lambda line: line[0] < header or line[1].lower().startswith("sep="), document.lines())
    rows = (row for row in split_rows(lines, separator, document.name, quoted) if any(map(str.strip, row[1])))
    if head := list(islice(rows, HEAD_ROWS)):
        if not has_columns(head, document.layout.column):
            raise lacking_column(document, head)
        columns, records = named_rows(document, head, rows, remedy)
        yield from entries_of(records, columns, document.name, document.log)


def _dialect(document: Document, separators: str) -> tuple[str, int]:
    """A header that names the text's column tells the separator. With it comes its line, since titles are no CSV."""
    lines = document.sample[:400] or [document.head]
    for separator in separators:
        rows = sample_rows(lines, separator)
        if (at := find_header(rows, document.layout.column)) is not None:
            return separator, next(
                (k for k, line in enumerate(lines, 1) if sample_rows([line], separator) == rows[at : at + 1]), 0
            )
    return find_separator(lines, _SEPARATORS), 0


def _has_tabs(document: Document) -> bool:
    """The same number in nearly every line. A tab that indents a line, or ends it, parts no cells."""
    counts = [line.count("\t") * ("\t" in line.strip()) for line in document.filled]
    return len(counts) > 1 and counts[-1] > 0 and most((count == counts[-1] for count in counts), 0.9)


def _has_separators(document: Document) -> bool:
    """Rows of one width, below a row of names or beside a column of numbers. Prose has a space after its commas."""
    for separator in _SEPARATORS:
        rows = sample_rows(document.filled, separator) if separator in document.head else []
        if len(rows) > 1 and len(rows[0]) > 1 and most((len(row) == len(rows[0]) for row in rows), 0.9):
            tight = re.search(rf'[{separator}]["\w]', first := document.filled[0]) and not _THOUSANDS.match(first)
            numbered = any(all(is_number(row[at]) for row in rows[1:]) for at in (0, -1))
            wordy = is_names(rows[0]) and most(any(map(is_sentence, row)) for row in rows[1:])
            named = find_header(rows, document.layout.column) == 0
            if (tight and (numbered or wordy or named)) or (named and numbered):
                return True
    # Otherwise only a header that has the column asked for shows a table.
    return bool(document.layout.column) and _dialect(document, _SEPARATORS + "\t")[1] > 0


FORMATS = [
    Format("tsv", ".tsv .tab", "column encoding", partial(_read, False), _has_tabs, vague=True),
    Format("csv", ".csv", "column encoding", partial(_read, True), _has_separators, vague=True),
]
