"""The one reader of small tables: word lists, pairs, ratings, sentence pairs and stem tables, as people save them.

A line is a row, a header, a comment, or a title that cannot be a row. Anything else is an error.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from morphindex.errors import InputError, OptionError
from morphindex.files.cells import (
    TableRow,
    as_number,
    column_of,
    find_separator,
    is_number,
    is_sentence,
    most,
    sheets_of,
    split_rows,
    split_tabs,
)
from morphindex.files.reading import name_of, open_bytes, read_lines, suffix_of
from morphindex.settings import FilePath
lazy from morphindex.files.document import Document, Layout, Log

_HEAD_ROWS, _SAMPLE_ROWS = 12, 500
_FRAME = re.compile("sep=|```", re.IGNORECASE)  # Excel's first line, and the fence of text copied from a page
_QUOTED_CELLS = re.compile(r'"[^\t]*"(\t"[^\t]*")+\n?')

_Rows = Sequence[Sequence[str]]

TOP_SCORE = 5  # of sentence pairs
SCORE_NAME = re.compile("sim|score|mean|rating|gold|value|human|rel|av(era)?g|label|count|freq", re.IGNORECASE)
_ID_NAME = re.compile(
    r"\W*((\w+[ _]|pair|sent|word|u?u|gu)?id|idx|n[or]|number|index|rank|row|pair|unnamed: 0)\W*", re.IGNORECASE
)
# What stands for a number that is missing or spoilt, and so names no column.
_SPOILT = re.compile(r"\W*|nan|[-+]?inf(inity)?|n/?a|null|none|#.*|(\w+\W* )?\d.*", re.IGNORECASE)
_FIELD_NAME = re.compile("[ux]?pos|tags?|lemma|stem|counts?|freq(uency)?|band|score|n", re.IGNORECASE)
_CODE = re.compile(r"[!-~]*")  # an id or a genre has no space and no letter beyond ASCII
_DIGIT = re.compile(r"\d")


class Shape(NamedTuple):
    """What each row of a table holds."""

    expected: str
    plural: str
    names: tuple[str, ...]  # for each column of text, a pattern of its headings
    optional: int = 0  # how many of the last of those may be empty
    rated: bool = False  # whether a score must follow
    prose: bool = False  # sentences, which may have a score, and may hold blanks, quotes and #
    placed: bool = False  # whether the caller finds the columns, by the header or by their number


class Sheet(NamedTuple):
    name: str
    rows: list[TableRow]  # each has a cell in every column below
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
    if shape.placed:
        texts, numbers = list(range(width)), [width - 1]
        shape = shape._replace(optional=width)
    elif columns:
        texts, numbers = _named_columns(shape, columns, header)
    else:
        texts, numbers = _find_columns(shape, sample, header, width, separator, sheet.name)
    sheet = sheet._replace(rows=rows, texts=texts, numbers=numbers, header=header)
    # Nothing can shift a first column. The STS Benchmark names the sources of some pairs, after its seven.
    ragged = separator == "\t" and ((texts == [0] and width > 1) or (width >= 7 and not header))
    _check_rows(sheet, shape, None if columns or ragged else width)
    if _is_total(sheet):
        sheet.notes.append(f"{sheet.name}: took line {rows.pop()[0]} for a total.")
    if late:
        sheet.notes.append(f"{sheet.name}: took {len(late):,} lines that start with # for comments (first: {late[0]}).")
    return sheet


def _rows(path: FilePath, shape: Shape, encoding: str | None) -> tuple[list[TableRow], list[TableRow], str]:
    """The rows that are not empty, with trimmed cells; the comments; and the separator."""
    name, separator, comments = name_of(path), "\t", []
    if suffix_of(path) in (".xlsx", ".xlsm"):
        rows = _sheet_rows(path)
    else:
        lines = [(number, line) for number, line in read_lines(path, encoding) if not _FRAME.match(line)]
        if not shape.prose:
            comments = [(number, line) for number, line in lines if _is_comment(line)]
            lines = [(number, line) for number, line in lines if line.strip(' \t\n,;"') and not _is_comment(line)]
        filled = [line for _, line in lines if not line.isspace()]
        if filled and filled[0].lstrip().startswith('{"'):
            rows = list(_json_rows(lines, name))
        else:
            separator = find_separator(
                filled[:_SAMPLE_ROWS], ";,|" if shape.prose else ";,| " if shape.placed else ";,|: "
            )
            if separator == " ":
                lines = [(number, " ".join(line.split())) for number, line in lines]
            # A sentence may open or end with a quote, so between tabs only a file of quoted cells has any.
            quoted = len(filled) > 1 and all(map(_QUOTED_CELLS.fullmatch, filled))
            if shape.prose and separator == "\t" and not quoted:
                rows = [(number, line.split("\t")) for number, line in lines]
            else:
                rows = list(split_rows(lines, separator, name, quoted=separator != "\t"))
    for _, cells in rows:
        cells[:] = map(str.strip, cells)
    split = [(number, split_tabs(line.lstrip('# "').replace(separator, "\t"))) for number, line in comments]
    return [row for row in rows if any(row[1])], split, separator


def _is_comment(line: str) -> bool:
    return line.lstrip(' "').startswith("#")


def _sheet_rows(path: FilePath) -> list[TableRow]:
    with open_bytes(path) as raw:
        sheets = {title: list(rows) for title, rows in sheets_of(Document(raw, name_of(path), Layout(), Log()))}
    if len(filled := [title for title, rows in sheets.items() if rows]) > 1:
        raise InputError(name_of(path), f"has several sheets ({', '.join(filled)[:100]}). Save the table's as CSV.")
    rows = sheets[filled[0]] if filled else []
    first = min((next(at for at, cell in enumerate(cells) if cell.strip()) for _, cells in rows), default=0)
    width = max((len(cells) for _, cells in rows), default=0)
    return [(number, (cells + [""] * width)[first:width]) for number, cells in rows]


def _json_rows(lines: list[tuple[int, str]], name: str) -> Iterator[TableRow]:
    keys: list[str] = []
    for number, line in lines:
        if line.strip():
            try:
                fields = {**json.loads(line)}
            except (ValueError, TypeError, RecursionError) as error:
                raise InputError(name, "expected one JSON object. Mend the line.", number) from error
            if not keys:
                keys = list(fields)
                yield 0, list(keys)
            yield number, ["" if fields.get(key) is None else str(fields[key]) for key in keys]


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], -width))


def _below_header(
    sheet: Sheet, shape: Shape, rows: list[TableRow], comments: list[TableRow], columns: str | None
) -> tuple[list[str], list[TableRow]]:
    """The header, if there is one, and the rows below it and below any titles."""
    for at, (number, cells) in enumerate(rows[:_HEAD_ROWS]):
        if number == 0 or _names_all(shape, cells, columns):
            for line, above in rows[:at]:
                if len(above) == len(cells) and all(above):
                    if line == number - 1:
                        raise sheet.error("a row stands above the header. Move it, or put an empty line between.", line)
                    sheet.notes.append(f"{sheet.name}: took line {line} for a title.")
            return [cell.strip(' #"') for cell in cells], [row for row in rows[at + 1 :] if row[1] != cells]
    sample = [cells for _, cells in rows[1:_SAMPLE_ROWS]]
    for at in range(min(len(rows) - 1, _HEAD_ROWS)):
        number, cells = rows[at]
        if _is_header(shape, cells, sample[at:]):
            sheet.notes.append(f"{sheet.name}: took line {number} for the header.")
            return cells, rows[at + 1 :]
        if sheet.separator == " ":
            title = len(cells) > _usual_width(sample) and not any(map(is_number, cells[-1:]))
        else:
            title = " " in "".join(cells) and sum(map(bool, cells)) == 1
        parted = rows[at + 1][0] > number + 1 or _is_header(shape, rows[at + 1][1], sample[at + 1 :])
        if not (title and parted):
            rows = rows[at:]
            break
        sheet.notes.append(f"{sheet.name}: took line {number} for a title.")
    else:
        rows = rows[min(len(rows) - 1, _HEAD_ROWS) :]
    # A header may be the last comment above the rows.
    last = next((cells for number, cells in reversed(comments) if rows and number < rows[0][0]), [])
    return last if _names_all(shape, last, columns) and len(last) >= len(rows[0][1]) else [], rows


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
        if len(cells) == width and last < width and all(cells) and (shape.prose or "\n" not in "".join(cells)):
            continue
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


def _names_all(shape: Shape, cells: Sequence[str], columns: str | None) -> bool:
    """Whether a row is a header that names the columns. In a bare list, `word` is a word."""
    if not cells:
        return False
    wanted = {part for part in _parts(columns or "") if not part.isdecimal()} - {""}
    if wanted and wanted <= {cell.strip(' #"').lower() for cell in cells}:
        return True
    usual = any(_ID_NAME.fullmatch(cell) or _FIELD_NAME.fullmatch(cell) for cell in cells) or not cells[0]
    return bool(_headed(shape, cells)) and (len(shape.names) > 1 or usual or shape.placed)


def _is_header(shape: Shape, cells: Sequence[str], below: _Rows) -> bool:
    """Whether a row of other names is a header: it has names above numbers, or is one that pandas writes."""
    if not below or any(map(is_sentence, cells)) or any(map(is_number, cells[len(below[0]) :])):
        return False
    numeric = [at for at in range(len(cells)) if most(map(is_number, column_of(below, at)))]
    if len(cells) > len(shape.names) and (_ID_NAME.fullmatch(cells[0]) or not cells[0]):
        return 0 in numeric or all(_DIGIT.search(cell) for cell in column_of(below, 0))
    if len(cells) > 1 and list(cells) == list(map(str, range(len(cells)))):
        return len(numeric) < len(cells)
    # A row that lacks its id has a word there, and fewer cells.
    whole = len(cells) >= len(below[0]) - 1 and sum(map(bool, cells)) >= len(shape.names) + bool(numeric)
    names = [cells[at] for at in numeric if not _SPOILT.fullmatch(cells[at])]
    return whole and bool(names) and len(numeric) < len(cells) and not (numeric == [0] and len(cells) < len(below[0]))


def _named_columns(shape: Shape, columns: str, header: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those that --columns gives."""
    names, count = {cell.lower(): at for at, cell in enumerate(header)}, len(shape.names)
    places = [int(part) - 1 if re.fullmatch("[0-9]{1,3}", part) else names.get(part, -1) for part in _parts(columns)]
    if not count + shape.rated <= len(places) <= count + 1 or len(set(places)) != len(places) or min(places) < 0:
        wanted = shape.expected + " and any score" * shape.prose
        raise OptionError(f"--columns is '{columns}'. Give {wanted}, by number or header: 1,2,4.")
    return places[:count], places[count:]


def _find_columns(
    shape: Shape, rows: _Rows, header: Sequence[str], width: int, separator: str, name: str
) -> tuple[list[int], list[int]]:
    """The columns of the texts, and those that could be the score: one if it is plain."""
    table = [column_of(rows, at) for at in range(width)]
    titles = [*header, *[""] * width]
    numeric = [at for at, cells in enumerate(table) if most(map(is_number, cells))]
    ids = [at for at, cells in enumerate(table) if _ID_NAME.fullmatch(titles[at]) or (at == 0 and _counts_rows(cells))]
    texts = _headed(shape, header) or _texts(shape, table, numeric, ids, separator)
    if not texts:
        advice = "Name their columns with --columns, such as 1,2,4" if shape.rated or shape.prose else "Add a header"
        raise InputError(name, f"cannot tell which columns hold {shape.expected}. {advice}, or quote the cells.")
    numbers = [at for at in numeric if at not in ids and at not in texts]
    titled = [at for at in numbers if SCORE_NAME.search(titles[at])]
    if shape.prose:
        beside = [at for at in numbers if at == min(texts) - 1 or at > max(texts)]
        return texts, titled or [at for at in beside if most(0 <= (as_number(c) or 0) <= TOP_SCORE for c in table[at])]
    if len(titled) == 1 or (titled and titled[0] == numbers[0]):
        return texts, titled[:1]
    if len(numbers) > 1 and numbers[0] == 0 and all(map(str.isdecimal, table[0])):
        del numbers[0]  # the ids of rows that were sorted or sampled
    unordered = [at for at in numbers if not _rises(table[at])]
    return texts, unordered or [at for at in numbers if at > max(texts)]


def _parts(columns: str) -> list[str]:
    return [part.strip().lower() for part in columns.split(",")]


def _headed(shape: Shape, header: Sequence[str]) -> list[int]:
    cells = [cell.strip(' #"') for cell in header]
    places = [[at for at, cell in enumerate(cells) if re.fullmatch(name, cell, re.IGNORECASE)] for name in shape.names]
    return [found[0] for found in places] if all(places) else []


def _texts(shape: Shape, table: list[list[str]], numeric: list[int], ids: list[int], separator: str) -> list[int]:
    count = len(shape.names)
    plain = [at for at, cells in enumerate(table) if cells and at not in numeric and at not in ids]
    words = [at for at in plain if shape.prose or not all(map(_DIGIT.search, table[at]))]
    if len(words) < count - shape.optional:
        # The texts themselves may be numbers, or have digits. Numbers that count the rows are none.
        if len(plain) >= count:
            return plain[:count]
        return [] if ids and plain else list(range(count))
    if shape.prose:
        prose = [at for at in words if most(not _CODE.fullmatch(cell) for cell in table[at])]
        if len(prose) > 2 and separator != "\t":  # a comma within a sentence
            return []
        return prose[:2] if len(prose) > 1 else words[-2:]
    if shape.rated:  # parts of speech and relations take few values, and words many
        return list(max(pairwise(words), key=lambda pair: sum(len(set(table[at])) for at in pair)))
    first = max(min(words[0], len(table) - count), bool(ids))
    return list(range(first, first + count))


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column is 0, 1, 2 or 1, 2, 3, or a sample of that."""
    return (
        len(cells) > 1
        and cells[0] in ("0", "1")
        and _rises(cells)
        and len({int(b) - int(a) for a, b in pairwise(cells)}) == 1
    )


def _rises(cells: Sequence[str]) -> bool:
    return all(cell.isdecimal() and len(cell) < 19 for cell in cells) and all(
        int(a) < int(b) for a, b in pairwise(cells)
    )
