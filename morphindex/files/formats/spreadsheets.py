"""CSV, TSV and Excel: rows as records, and which row is the header, if any is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice

from morphindex.files.cells import (
    TableRow,
    column_of,
    find_separator,
    is_number,
    is_sentence,
    is_workbook,
    most,
    sample_rows,
    sheets_of,
    split_rows,
)
from morphindex.files.document import Document, Entry, Format
from morphindex.files.records import DEFAULT_COLUMNS, Fields, entries_of, is_named, no_column

_SEPARATORS = ",;|"
_THOUSANDS = re.compile(r"\d+,\d{3} ")

_HEAD_ROWS = 100
_TITLE_ROWS = 20
_NAME = re.compile(r"[^\W\d][\w.-]{0,40}( \w{1,20})?|")
_TEXT_NAME = re.compile("text|sentence|body|content|message|review|title|description|tweet|comment", re.IGNORECASE)


def _read_delimited(quoted: bool, document: Document) -> Iterator[Entry]:
    """Between tabs a quote is text, unless the file is said to be CSV."""
    separator, header = _dialect(document, "\t" * (not quoted) + _SEPARATORS + "\t")
    quoted |= separator != "\t"
    remedy = "Put a text that holds the separator in quotes."
    if not quoted:
        remedy = "If quoted texts hold tabs or line breaks, give --input-format csv."
    lines = dropwhile(lambda line: line[0] < header or line[1].lower().startswith("sep="), document.lines())
    rows = (row for row in split_rows(lines, separator, document.name, quoted) if any(map(str.strip, row[1])))
    if head := list(islice(rows, _HEAD_ROWS)):
        if not _has_columns(head, document.layout.column):
            raise _lacking_column(document, head)
        columns, records = _named_rows(document, head, rows, remedy)
        yield from entries_of(records, columns, document.name, document.log)


def _dialect(document: Document, separators: str) -> tuple[str, int]:
    """A header that names the text's column tells the separator. With it comes its line, since titles are no CSV."""
    lines = document.sample[:400] or [document.head]
    for separator in separators:
        rows = sample_rows(lines, separator)
        if (at := _find_header(rows, document.layout.column)) is not None:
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
            wordy = _is_names(rows[0]) and most(any(map(is_sentence, row)) for row in rows[1:])
            named = _find_header(rows, document.layout.column) == 0
            if (tight and (numbered or wordy or named)) or (named and numbered):
                return True
    # Otherwise only a header that has the column asked for shows a table.
    return bool(document.layout.column) and _dialect(document, _SEPARATORS + "\t")[1] > 0


def _read_workbook(document: Document) -> Iterator[Entry]:
    """Every sheet that has the text's column."""
    others, found = {}, False
    for title, rows in sheets_of(document):
        head, name = list(islice(rows, _HEAD_ROWS)), f"{document.name}, sheet '{title}'"
        if _has_columns(head, document.layout.column):
            found = True
            columns, records = _named_rows(document, head, rows)
            sheet = ((number, {"sheet": title} | fields) for number, fields in records)
            yield from entries_of(sheet, columns, name, document.log)
        elif head:
            others[name] = head
    if others and not found:
        raise _lacking_column(document, max(others.values(), key=len))
    for name in others:
        document.log.add("Passed over sheets without the text's column", name)


def _find_header(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> int | None:
    """The first row that names all the columns which are not given by number, and is no row of data."""
    named = [column for column in columns or DEFAULT_COLUMNS if not _is_place(column)]
    for at, row in enumerate(rows[:_TITLE_ROWS] if named else ()):
        if all(any(is_named(cell, column) for cell in row) for column in named):
            place = next(place for place, cell in enumerate(row) if is_named(cell, named[0]))
            return None if _is_data(rows, at, place) else at
    return None


def _is_names(row: Sequence[str]) -> bool:
    return all(_NAME.fullmatch(cell.strip()) and not is_sentence(cell) for cell in row)


def _usual_start(rows: Sequence[Sequence[str]]) -> int:
    """The first row below any titles, which fill one cell where the rows fill more."""
    sizes = [sum(bool(cell.strip()) for cell in row) for row in rows]
    return next(at for at, size in enumerate(sizes) if size > 1) if most(size > 1 for size in sizes) else 0


def _has_columns(head: Sequence[TableRow], columns: Sequence[str]) -> bool:
    if columns and all(map(_is_place, columns)):
        return max(map(int, columns)) <= max((len(cells) for _, cells in head), default=0)
    return _find_header([cells for _, cells in head], columns) is not None


def _lacking_column(document: Document, head: Sequence[TableRow]) -> Exception:
    number, cells = head[_usual_start([cells for _, cells in head])]
    columns = document.layout.column or DEFAULT_COLUMNS
    column = next((name for name in columns if not any(is_named(cell, name) for cell in cells)), None)
    if column and _is_names(cells):
        return document.error(no_column(column, (cell.strip() for cell in cells if cell.strip())), number)
    wordiest = max(range(len(cells)), key=lambda at: _words(column_of((cells for _, cells in head), at)))
    problem = f"no header names the column '{column or columns[0]}'. Give the text's number: --column {wordiest + 1}"
    return document.error(f"{problem}. For plain text, give --input-format text.", number)


def _named_rows(
    document: Document, head: list[TableRow], rest: Iterable[TableRow], remedy: str | None = None
) -> tuple[list[str], Iterator[tuple[int, Fields]]]:
    """The names of the chosen columns, and the records. The `head` has those columns, and no empty row.

    With a `remedy`, a row of another width is an error. In a sheet, where no cell can shift, it is none.
    """
    rows, columns = [cells for _, cells in head], document.layout.column or DEFAULT_COLUMNS
    if (at := _find_header(rows, columns)) is None:
        at = _usual_start(rows)
        headed = _is_header(rows[at], rows[at + 1 :], int(columns[0]) - 1)
        for number, _ in head[:at]:
            document.log.add("Took for a title", document.name, number)
        if headed:
            document.log.add("Took for a header", document.name, head[at][0])
    else:
        headed = True
    header = rows[at] if headed else [""] * len(rows[at])
    names = _column_names(header, max((int(column) for column in columns if _is_place(column)), default=0))
    chosen = [names[int(column) - 1] if _is_place(column) and column not in names else column for column in columns]

    def records() -> Iterator[tuple[int, Fields]]:
        for part in head[at + headed :], rest:
            for number, cells in part:
                if headed and cells == header:
                    document.log.skip(document.name, number, "that repeat the header")
                    continue
                fields = dict(zip(names, cells, strict=False))
                if len(cells) < len(names) or any(cells[len(names) :]):
                    if remedy:
                        first = "header" if headed else "first row"
                        raise document.error(f"{len(cells)} fields, but the {first} has {len(names)}. {remedy}", number)
                    beyond = {f"column{at}": cell for at, cell in enumerate(cells, 1) if cell and at > len(names)}
                    fields = dict.fromkeys(names, "") | fields | beyond
                yield number, fields

    return chosen, records()


def _is_place(column: str) -> bool:
    return re.fullmatch("[1-9][0-9]{0,3}", column) is not None


def _words(cells: list[str]) -> float:
    return sum(len(cell.split()) for cell in cells) / max(len(cells), 1)


def _is_data(rows: Sequence[Sequence[str]], at: int, place: int) -> bool:
    """Whether the cell that seems to name a column is one of its values, as `text` is among kinds of message."""
    row, below = rows[at], [other for other in rows[at + 1 :] if other != rows[at]]
    words = [_words(column_of(below, other)) for other in range(len(row))]
    cells = column_of(below, place)
    if len(row) == 1 or _words(cells) > min(max(words), 1.5):
        return False
    like_above = any(len(other) == len(row) and all(map(str.strip, other[1:])) for other in rows[:at])
    if like_above or any(is_number(cell) or is_sentence(cell) for cell in row):
        return _words(cells) <= max(words[:place] + words[place + 1 :])
    recurs = any(is_named(cell, row[place]) for cell in cells)
    return any(size > _words(cells) and (recurs or " " in cell.strip()) for size, cell in zip(words, row, strict=False))


def _is_header(row: Sequence[str], below: Sequence[Sequence[str]], place: int) -> bool:
    """Where no column is given by name: a row of names that stands above numbers, or has a usual one for the text."""
    if [cell for cell in row if cell] == [str(at) for at in range(sum(map(bool, row)))]:
        return len(row) > 1  # pandas numbers its columns
    if not _is_names(row) or place >= len(row):
        return False
    above_numbers = any(most(map(is_number, column_of(below, at))) for at in range(len(row)))
    return above_numbers or bool(_TEXT_NAME.fullmatch(row[place].strip()))


def _column_names(header: Sequence[str], least: int) -> list[str]:
    """A column with no name, or a name already taken, is called by its number."""
    names = [cell.strip() for cell in header]
    while any(names) and not names[-1]:
        names.pop()
    names += [""] * (least - len(names))
    firsts = {name: at for at, name in reversed(list(enumerate(names)))}
    return [name if name and firsts[name] == at else f"column{at + 1}" for at, name in enumerate(names)]


FORMATS = [
    Format("tsv", ".tsv .tab", "column encoding", partial(_read_delimited, False), _has_tabs, vague=True),
    Format("csv", ".csv", "column encoding", partial(_read_delimited, True), _has_separators, vague=True),
    Format("xlsx", ".xlsx .xlsm", "column", _read_workbook, lambda document: is_workbook(document.start)),
]
