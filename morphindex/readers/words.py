"""Word lists, word pairs and stem tables."""

from collections import defaultdict
from collections.abc import Iterable
from os import PathLike

from morphindex.errors import OptionError
from morphindex.readers.cells import as_number, column_of, is_number
from morphindex.readers.columns import Shape
from morphindex.readers.files import FilePath
from morphindex.readers.tables import read_table
from morphindex.text.normalisation import normalise

# A first row of two plain words, such as `word term`, is no header.
PAIR_NAMES = tuple(f"(word|wort|w|term|token|item)[ _-]?[{marks}]" for marks in ("1a", "2b"))
_WORD_NAME = "(word|form|token|term)s?"
_WORDS = Shape("one word", "words", (_WORD_NAME,))
_PAIRS = Shape("two words", "pairs", PAIR_NAMES)
_STEMS = Shape("a word and its stem", "words", (_WORD_NAME, "(stem|lemma|root)s?"), optional=1)


def read_words(words: FilePath | Iterable[str], lang: str, encoding: str | None = None) -> list[str]:
    """The distinct normalised words of a list, or of a file's first column."""
    return list(dict.fromkeys(normalise(word.strip(), lang) for word in listed_words(words, encoding)))


def listed_words(words: FilePath | Iterable[str], encoding: str | None = None) -> list[str]:
    """As `read_words`, but as they are written."""
    if not isinstance(words, str | PathLike):
        return checked_words(words)
    sheet = read_table(words, _WORDS, encoding=encoding)
    rows, (at,) = [cells for _, cells in sheet.rows], sheet.texts
    if len(rows) == 1 and not any(map(is_number, rows[0])):
        listed = list(filter(None, rows[0]))
    else:
        listed = [cells[at] for cells in rows]
        # Between tabs, or below a header, other columns describe the word. Else they may be more words.
        others = (column_of(rows, other) for other in range(at + 1, len(rows[0])) if other not in sheet.numbers)
        wordy = any(2 * len(set(cells)) > len(cells) and not all(map(is_number, cells)) for cells in others)
        if wordy and sheet.separator != "\t" and not sheet.header:
            raise sheet.error("several words stand on a line. List one a line, or add a header that names a `word`.")
    if phrase := next((word for word in listed if len(word.split()) > 1), None):
        line = next(number for number, cells in sheet.rows if phrase in cells)
        raise sheet.error(f"expected one word, but found {phrase[:60]!r}.", line)
    return listed


def checked_words(words: Iterable[object]) -> list[str]:
    """Words that come from Python may be anything."""
    checked = []
    for word in words:
        if not isinstance(word, str):
            raise OptionError(f"Expected a word, but found {word!r:.40}. Give one string for each word.")
        checked.append(word)
    return checked


def read_pairs(path: FilePath, encoding: str | None = None) -> tuple[list[tuple[str, str]], list[str]]:
    """Every row's two words as written, and notes on how they were read."""
    sheet = read_table(path, _PAIRS, encoding=encoding)
    return [(first, second) for first, second in sheet.cells()], sheet.notes


def read_stem_table(path: FilePath, lang: str) -> dict[str, str]:
    """A `word<TAB>stem` table, normalised. A word alone on its line has an empty stem.

    Of a word's stems, that with the highest count holds; of equals, the first by code point.
    """
    sheet = read_table(path, _STEMS)
    table: dict[str, str] = {}
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for (number, cells), texts in zip(sheet.rows, sheet.cells(), strict=True):
        word, stem = (normalise(cell, lang) for cell in texts)
        if not stem and len(word.split()) > 1:
            raise sheet.error(f"expected {_STEMS.expected}, but found {word[:60]!r}.", number)
        if len(sheet.numbers) == 1:
            counts[word, stem] += as_number(cells[sheet.numbers[0]]) or 0
        elif table.setdefault(word, stem) != stem:
            problem = f"'{word}' has two stems, '{table[word]}' and '{stem}'. Keep one, or add a column of counts."
            raise sheet.error(problem, number)
    for word, stem in sorted(counts, key=lambda pair: (-counts[pair], pair)):
        table.setdefault(word, stem)
    if not any(table.values()):
        raise sheet.error(f"no word has a stem. Each line needs {_STEMS.expected}.")
    return table
