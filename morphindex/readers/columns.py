"""Which columns of a small table hold its texts, and which its numbers."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from morphindex.errors import InputError, OptionError
from morphindex.readers.cells import as_number, column_of, is_number, is_sentence, most

Rows = Sequence[Sequence[str]]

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


def names_all(shape: Shape, cells: Sequence[str], columns: str | None) -> bool:
    """Whether a row is a header that names the columns. In a bare list, `word` is a word."""
    if not cells:
        return False
    wanted = {part for part in _parts(columns or "") if not part.isdecimal()} - {""}
    if wanted and wanted <= {cell.strip(' #"').lower() for cell in cells}:
        return True
    usual = any(_ID_NAME.fullmatch(cell) or _FIELD_NAME.fullmatch(cell) for cell in cells) or not cells[0]
    return bool(_headed(shape, cells)) and (len(shape.names) > 1 or usual)


def is_header(shape: Shape, cells: Sequence[str], below: Rows) -> bool:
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


def named_columns(shape: Shape, columns: str, header: Sequence[str]) -> tuple[list[int], list[int]]:
    """Those that --columns gives."""
    names, count = {cell.lower(): at for at, cell in enumerate(header)}, len(shape.names)
    places = [int(part) - 1 if re.fullmatch("[0-9]{1,3}", part) else names.get(part, -1) for part in _parts(columns)]
    if not count + shape.rated <= len(places) <= count + 1 or len(set(places)) != len(places) or min(places) < 0:
        wanted = shape.expected + " and any score" * shape.prose
        raise OptionError(f"--columns is '{columns}'. Give {wanted}, by number or header: 1,2,4.")
    return places[:count], places[count:]


def find_columns(
    shape: Shape, rows: Rows, header: Sequence[str], width: int, separator: str, name: str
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
