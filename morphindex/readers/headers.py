"""The rows of a corpus's table as records: which row is the header, if any is."""

import re
from collections.abc import Iterable, Iterator, Sequence

from morphindex.readers.cells import Row, column_of, is_number, is_sentence, most
from morphindex.readers.document import Document
from morphindex.readers.records import DEFAULT_COLUMNS, Fields, is_named, no_column

HEAD_ROWS = 100
_TITLE_ROWS = 20
_NAME = re.compile(r"[^\W\d][\w.-]{0,40}( \w{1,20})?|")
_TEXT_NAME = re.compile("text|sentence|body|content|message|review|title|description|tweet|comment", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> int | None:
    """The first row that names all the columns which are not given by number, and is no row of data."""
    named = [column for column in columns or DEFAULT_COLUMNS if not _is_place(column)]
    for at, row in enumerate(rows[:_TITLE_ROWS] if named else ()):
        if all(any(is_named(cell, column) for cell in row) for column in named):
            place = next(place for place, cell in enumerate(row) if is_named(cell, named[0]))
            return None if _is_data(rows, at, place) else at
    return None


def is_names(row: Sequence[str]) -> bool:
    return all(_NAME.fullmatch(cell.strip()) and not is_sentence(cell) for cell in row)


def usual_start(rows: Sequence[Sequence[str]]) -> int:
    """The first row below any titles, which fill one cell where the rows fill more."""
    sizes = [sum(bool(cell.strip()) for cell in row) for row in rows]
    return next(at for at, size in enumerate(sizes) if size > 1) if most(size > 1 for size in sizes) else 0


def has_columns(head: Sequence[Row], columns: Sequence[str]) -> bool:
    if columns and all(map(_is_place, columns)):
        return max(map(int, columns)) <= max((len(cells) for _, cells in head), default=0)
    return find_header([cells for _, cells in head], columns) is not None


def lacking_column(document: Document, head: Sequence[Row]) -> Exception:
    number, cells = head[usual_start([cells for _, cells in head])]
    columns = document.layout.column or DEFAULT_COLUMNS
    column = next((name for name in columns if not any(is_named(cell, name) for cell in cells)), None)
    if column and is_names(cells):
        return document.error(no_column(column, (cell.strip() for cell in cells if cell.strip())), number)
    wordiest = max(range(len(cells)), key=lambda at: _words(column_of((cells for _, cells in head), at)))
    problem = f"no header names the column '{column or columns[0]}'. Give the text's number: --column {wordiest + 1}"
    return document.error(f"{problem}. For plain text, give --input-format text.", number)


def named_rows(
    document: Document, head: list[Row], rest: Iterable[Row], remedy: str | None = None
) -> tuple[list[str], Iterator[tuple[int, Fields]]]:
    """The names of the chosen columns, and the records. The `head` has those columns, and no empty row.

    With a `remedy`, a row of another width is an error. In a sheet, where no cell can shift, it is none.
    """
    rows, columns = [cells for _, cells in head], document.layout.column or DEFAULT_COLUMNS
    if (at := find_header(rows, columns)) is None:
        at = usual_start(rows)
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
    if not is_names(row) or place >= len(row):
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
