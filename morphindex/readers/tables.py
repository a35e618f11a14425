"""The one reader of small tables: word lists, pairs, ratings, sentence pairs and stem tables, as people save them.

A line is a row, a header, a comment, or a title that cannot be a row. Anything else is an error.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from morphindex.errors import InputError
from morphindex.readers.cells import Row, as_number, find_separator, is_number, split_rows, split_tabs
from morphindex.readers.columns import Shape, find_columns, is_header, named_columns, names_all
from morphindex.readers.files import FilePath, name_of, open_bytes, read_lines, suffix_of

_HEAD_ROWS, _SAMPLE_ROWS = 12, 500
_FRAME = re.compile("sep=|```", re.IGNORECASE)  # Excel's first line, and the fence of text copied from a page
_QUOTED_CELLS = re.compile(r'"[^\t]*"(\t"[^\t]*")+\n?')


class Sheet(NamedTuple):
    name: str
    rows: list[Row]  # each has a cell in every column below
    texts: list[int]  # the columns of the words or sentences
    numbers: list[int]  # those that could hold a score or a count
    header: list[str]
    separator: str
    notes: list[str]

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(self.name, problem, line)

    def cells(self) -> list[list[str]]:
        """Each row's texts."""
        return [[cells[at] for at in self.texts] for _, cells in self.rows]

    def score_column(self) -> int | None:
        if len(self.numbers) > 1:
            example = ",".join(str(at + 1) for at in (*self.texts, self.numbers[-1]))
            raise self.error(f"several columns could be the score. Choose with --columns, such as {example}.")
        return next(iter(self.numbers), None)


def read_table(path: FilePath, shape: Shape, columns: str | None = None, encoding: str | None = None) -> Sheet:
    """`columns` names those of the texts and of any score, by number or header: `2,3,5`."""
    rows, comments, separator = _rows(path, shape, encoding)
    sheet = Sheet(name_of(path), [], [], [], [], separator, [])
    late = [number for number, _ in comments if rows and number > rows[0][0]]
    header, rows = _below_header(sheet, shape, rows, comments, columns)
    if not rows:
        raise sheet.error(f"no {shape.plural} found. Each line needs {shape.expected}.")
    sample = [cells for _, cells in rows[:: len(rows) // _SAMPLE_ROWS + 1]]
    if header and all(len(cells) == len(header) + 1 and cells[0].isdecimal() for cells in sample):
        header = ["", *header]  # R gives its row names no heading
    width = max(len(header) or _usual_width(sample), len(shape.names) + shape.rated)
    if columns:
        texts, numbers = named_columns(shape, columns, header)
    else:
        texts, numbers = find_columns(shape, sample, header, width, separator, sheet.name)
    sheet = sheet._replace(rows=rows, texts=texts, numbers=numbers, header=header)
    # Nothing can shift a first column. The STS Benchmark names the sources of some pairs, after its seven.
    ragged = separator == "\t" and ((texts == [0] and width > 1) or (width >= 7 and not header))
    _check_rows(sheet, shape, None if columns or ragged else width)
    if _is_total(sheet):
        sheet.notes.append(f"{sheet.name}: took line {rows.pop()[0]} for a total.")
    if late:
        sheet.notes.append(f"{sheet.name}: took {len(late):,} lines that start with # for comments (first: {late[0]}).")
    return sheet


def _rows(path: FilePath, shape: Shape, encoding: str | None) -> tuple[list[Row], list[Row], str]:
    """The rows that are not empty, with trimmed cells; the comments; and the separator."""
    name, separator, comments = name_of(path), "\t", []
    if suffix_of(path) in (".xlsx", ".xlsm"):
        rows = _sheet_rows(path)
    else:
        lines = [(number, line) for number, line in read_lines(path, encoding) if not _FRAME.match(line)]
        if not shape.prose:
            comments = [(number, line) for number, line in lines if _is_comment(line)]
            lines = [(number, line) for number, line in lines if line.strip(' \t\n,;"') and not _is_comment(line)]
        filled = [line for _, line in lines if line.strip()]
        if filled and filled[0].lstrip().startswith('{"'):
            rows = list(_json_rows(lines, name))
        else:
            separator = find_separator(filled[:_SAMPLE_ROWS], ";,|" if shape.prose else ";,|: ")
            if separator == " ":
                lines = [(number, " ".join(line.split())) for number, line in lines]
            # A sentence may open or end with a quote, so between tabs only a file of quoted cells has any.
            quoted = len(filled) > 1 and all(map(_QUOTED_CELLS.fullmatch, filled))
            if shape.prose and separator == "\t" and not quoted:
                rows = [(number, line.split("\t")) for number, line in lines]
            else:
                rows = list(split_rows(lines, separator, name, quoted=separator != "\t"))
    trimmed = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    split = [(number, split_tabs(line.lstrip('# "').replace(separator, "\t"))) for number, line in comments]
    return [row for row in trimmed if any(row[1])], split, separator


def _is_comment(line: str) -> bool:
    return line.lstrip(' "').startswith("#")


def _sheet_rows(path: FilePath) -> list[Row]:
    from morphindex.readers.document import Document, Layout, Log
    from morphindex.readers.workbooks import sheets_of

    with open_bytes(path) as raw:
        sheets = {title: list(rows) for title, rows in sheets_of(Document(raw, name_of(path), Layout(), Log()))}
    if len(filled := [title for title, rows in sheets.items() if rows]) > 1:
        raise InputError(name_of(path), f"has several sheets ({', '.join(filled)[:100]}). Save the table's as CSV.")
    rows = sheets[filled[0]] if filled else []
    first = min((next(at for at, cell in enumerate(cells) if cell.strip()) for _, cells in rows), default=0)
    width = max((len(cells) for _, cells in rows), default=0)
    return [(number, (cells + [""] * width)[first:width]) for number, cells in rows]


def _json_rows(lines: list[tuple[int, str]], name: str) -> Iterator[Row]:
    keys: list[str] = []
    for number, line in lines:
        if line.strip():
            try:
                fields = {**json.loads(line)}
            except (ValueError, TypeError, RecursionError) as error:
                raise InputError(name, "expected one JSON object. Mend the line.", number) from error
            if not keys:
                yield 0, (keys := list(fields))
            yield number, ["" if fields.get(key) is None else str(fields[key]) for key in keys]


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], -width))


def _below_header(
    sheet: Sheet, shape: Shape, rows: list[Row], comments: list[Row], columns: str | None
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows below it and below any titles."""
    for at, (number, cells) in enumerate(rows[:_HEAD_ROWS]):
        if number == 0 or names_all(shape, cells, columns):
            for line, above in rows[:at]:
                if len(above) == len(cells) and all(above):
                    if line == number - 1:
                        raise sheet.error("a row stands above the header. Move it, or put an empty line between.", line)
                    sheet.notes.append(f"{sheet.name}: took line {line} for a title.")
            return [cell.strip(' #"') for cell in cells], [row for row in rows[at + 1 :] if row[1] != cells]
    sample = [cells for _, cells in rows[1:_SAMPLE_ROWS]]
    for at in range(min(len(rows) - 1, _HEAD_ROWS)):
        number, cells = rows[at]
        if is_header(shape, cells, sample[at:]):
            sheet.notes.append(f"{sheet.name}: took line {number} for the header.")
            return cells, rows[at + 1 :]
        if sheet.separator == " ":
            title = len(cells) > _usual_width(sample) and not any(map(is_number, cells[-1:]))
        else:
            title = " " in "".join(cells) and sum(map(bool, cells)) == 1
        parted = rows[at + 1][0] > number + 1 or is_header(shape, rows[at + 1][1], sample[at + 1 :])
        if not (title and parted):
            rows = rows[at:]
            break
        sheet.notes.append(f"{sheet.name}: took line {number} for a title.")
    else:
        rows = rows[min(len(rows) - 1, _HEAD_ROWS) :]
    # A header may be the last comment above the rows.
    last = next((cells for number, cells in reversed(comments) if rows and number < rows[0][0]), [])
    return last if names_all(shape, last, columns) and len(last) >= len(rows[0][1]) else [], rows


def _is_total(sheet: Sheet) -> bool:
    """Whether the last row is called so, and has the sum of the others' counts."""
    if not sheet.numbers or sheet.rows[-1][1][0].lower() not in ("total", "sum"):
        return False
    *counts, last = (as_number(cells[sheet.numbers[0]]) or 0 for _, cells in sheet.rows)
    return sum(counts) == last


def _check_rows(sheet: Sheet, shape: Shape, width: int | None) -> None:
    """Fill short rows up. A row of over `width` cells has a separator within a text, which would shift the others."""
    last, needed = max(sheet.texts + sheet.numbers), sheet.texts[: len(sheet.texts) - shape.optional]
    numbered = min(sheet.texts) > 0 and 2 * sum(cells[0].isdecimal() for _, cells in sheet.rows) > len(sheet.rows)
    bare = width == len(shape.names) and not shape.prose  # then some rows may have a count
    for number, cells in sheet.rows:
        if width and any(cell and not (bare and is_number(cell)) for cell in cells[width:]):
            hint = ", or give --columns" * (shape.rated or shape.prose)
            problem = f"expected {shape.expected}, but found more than {width} cells: {_shown(sheet, cells)}."
            raise sheet.error(f"{problem} Quote or remove the separator{hint}.", number)
        lacks_id = numbered and width and len(cells) < width and not cells[0].isdecimal()
        words = [] if shape.prose else [cells[at] for at in sheet.texts if at < len(cells)]
        broken = any("\n" in word or (word[:1] == '"' and width and len(cells) != width) for word in words)
        if lacks_id or broken or not all(at < len(cells) and (cells[at] or shape.prose) for at in needed):
            lone = number == sheet.rows[0][0] and sum(map(bool, cells)) == 1
            hint = " If that is a title, put an empty line below it." * lone
            raise sheet.error(f"expected {shape.expected}, but found {_shown(sheet, cells)}.{hint}", number)
        cells += [""] * (last + 1 - len(cells))


def _shown(sheet: Sheet, cells: list[str]) -> str:
    return repr(sheet.separator.join(cells)[:60])
