"""Word lists, word pairs and stem tables."""

import re
from collections.abc import Iterable
from os import PathLike

from morphindex.errors import InputError, OptionError
from morphindex.readers.files import FilePath, name_of
from morphindex.readers.tables import Line, as_number, read_sheet
from morphindex.text.normalisation import normalise

# The column names of a header. A first row of two plain words, such as `word term`, is data.
_PAIR_HEADER = re.compile(
    r"(word|wort|w|term|token|item)[ _-]?[12ab]\t(word|wort|w|term|token|item)[ _-]?[12ab]", re.IGNORECASE
)
_WORD, _STEM = "(word|form|token)s?", "(stem|lemma|root)s?"
_STEM_HEADER = re.compile(rf"{_WORD}\t{_STEM}|(?P<swapped>{_STEM}\t{_WORD})", re.IGNORECASE)


def read_words(words: FilePath | Iterable[str], lang: str, encoding: str | None = None) -> list[str]:
    """The distinct normalised words of a list, or of a file's first column."""
    return list(dict.fromkeys(normalise(word.strip(), lang) for word in listed_words(words, encoding)))


def listed_words(words: FilePath | Iterable[str], encoding: str | None = None) -> list[str]:
    """As `read_words`, but as they are written."""
    if isinstance(words, str | PathLike):
        rows = read_sheet(words, _starts_with_word, "one word", encoding=encoding).rows
        # `word` above a column of counts is a header; in a bare list it is a word.
        counted = [len(row.cells) > 1 and as_number(row.cells[1]) is not None for row in rows]
        if not counted[0] and counted[-1]:
            rows = rows[counted.index(True) :]
        words = [row.cells[0] for row in rows]
    return checked_words(words)


def checked_words(words: Iterable[object]) -> list[str]:
    """Words that come from Python may be anything."""
    checked = []
    for word in words:
        if not isinstance(word, str):
            raise OptionError(f"Expected a word, but found {word!r:.40}. Give one string for each word.")
        checked.append(word)
    return checked


def read_pairs(path: FilePath, encoding: str | None = None) -> list[tuple[str, str]]:
    """The first two columns of every row, as written."""
    rows = _two_columns(path, "two words", _PAIR_HEADER, encoding)
    return [(row.cells[0], row.cells[1]) for row in rows]


def read_stem_table(path: FilePath, lang: str) -> dict[str, str]:
    """A `word<TAB>stem` table, normalised. A word alone on its line has an empty stem."""
    table: dict[str, str] = {}
    for number, cells in _two_columns(path, "a word and its stem", _STEM_HEADER, None, lone_words=True):
        word, stem = (normalise(cell, lang) for cell in [*cells, ""][:2])
        if table.setdefault(word, stem) != stem:
            problem = f"'{word}' has two stems, '{table[word]}' and '{stem}'. Keep one."
            raise InputError(name_of(path), problem, number)
    return table


def _starts_with_word(cells: list[str]) -> bool:
    return bool(cells) and re.fullmatch(r"[^\s;|]+", cells[0]) is not None and not re.search(r",\D|\D,", cells[0])


def _two_columns(
    path: FilePath, expected: str, header: re.Pattern[str], encoding: str | None, lone_words: bool = False
) -> list[Line]:
    def fits(cells: list[str]) -> bool:
        return (len(cells) >= 2 and all(cells[:2])) or (lone_words and _starts_with_word(cells))

    rows = read_sheet(path, fits, expected, encoding=encoding).rows
    for at, row in enumerate(rows[:5]):
        if found := header.fullmatch("\t".join(row.cells[:2])):
            swapped = found.lastgroup == "swapped"
            return [row._replace(cells=row.cells[1::-1]) if swapped else row for row in rows[at + 1 :]]
    return rows
