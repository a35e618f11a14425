"""Users' lists: words, word pairs, stems, ratings, and sentence pairs as SemEval, GLUE or SICK have them."""

from collections import defaultdict
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, OptionError
from morphindex.files.cells import as_number, column_of, is_number
from morphindex.files.reading import name_of, read_lines
from morphindex.files.tables import SCORE_NAME, TOP_SCORE, Shape, Sheet, read_table
from morphindex.settings import FilePath, refuse_idle
from morphindex.text.normalisation import normalise

# A first row of two plain words, such as `word term`, is no header.
PAIR_NAMES = tuple(f"(word|wort|w|term|token|item)[ _-]?[{marks}]" for marks in ("1a", "2b"))
_WORD_NAME = "(word|form|token|term)s?"
_WORDS = Shape("one word", "words", (_WORD_NAME,))
_PAIRS = Shape("two words", "pairs", PAIR_NAMES)
_STEMS = Shape("a word and its stem", "words", (_WORD_NAME, "(stem|lemma|root)s?"), optional=1)

_RATINGS = Shape("two words and a score", "ratings", PAIR_NAMES, rated=True)

_SENTENCE_NAME = "(sentence|sent|text|question|phrase|satz|s)[ _-]?[{}]|{}"
_SENTENCE_PAIRS = Shape(
    "two sentences",
    "pairs",
    (_SENTENCE_NAME.format("1a", "premise"), _SENTENCE_NAME.format("2b", "hypothesis")),
    prose=True,
)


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


def flat_words(typed: Iterable[object]) -> list[str]:
    """From words and lists of words."""
    lists = (own if isinstance(own, Iterable) and not isinstance(own, str) else [own] for own in typed)
    return checked_words(word for words in lists for word in words)


def read_pairs(
    pairs: FilePath | Iterable[tuple[str, str]], encoding: str | None = None
) -> tuple[list[tuple[str, str]], list[str]]:
    """Each pair of a list or a file as written, and notes on how they were read."""
    if not isinstance(pairs, str | PathLike):
        refuse_idle("without a file of pairs", {"encoding": encoding})
        return checked_pairs(pairs), []
    sheet = read_table(pairs, _PAIRS, encoding=encoding)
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


def checked_pairs(pairs: Iterable[object]) -> list[tuple[str, str]]:
    checked = []
    for number, pair in enumerate(pairs, 1):
        texts = () if isinstance(pair, str) or not isinstance(pair, Iterable) else tuple(pair)
        if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
            raise OptionError(f"Pair {number:,} is {pair!r:.60}. Give two strings for each pair.")
        checked.append((texts[0], texts[1]))
    return checked


class Rating(NamedTuple):
    word1: str  # as written
    word2: str
    score: float


def read_gold(
    path: FilePath, columns: str | None = None, encoding: str | None = None, notes: list[str] | None = None
) -> list[Rating]:
    """Every row. `columns` names those of the two words and the score. `notes` is told how the file was read."""
    sheet = read_table(path, _RATINGS, columns, encoding)
    if (at := sheet.score_column()) is None:
        raise sheet.error(f"expected {_RATINGS.expected}, but no column holds scores.")
    ratings = []
    for (number, cells), words in zip(sheet.rows, sheet.cells(), strict=True):
        if (score := as_number(cells[at])) is None:
            raise sheet.error(f"expected {_RATINGS.expected}, but {cells[at][:40]!r} is no number.", number)
        ratings.append(Rating(words[0], words[1], score))
    if notes is not None:
        notes += sheet.notes
    return ratings


class SentencePairs(NamedTuple):
    texts: list[str]  # pair k is texts[2k] and texts[2k + 1]
    scores: list[float]  # one for each pair, if they are rated
    notes: list[str]


def read_sentence_pairs(
    pairs: FilePath | Iterable[tuple[str, str]], columns: str | None = None, encoding: str | None = None
) -> SentencePairs:
    """Each pair of a list or a file. `columns` names those of a file's sentences, by number or header: `6,7`."""
    if not isinstance(pairs, str | PathLike):
        refuse_idle("without a file of pairs", {"columns": columns, "encoding": encoding})
        return SentencePairs([text for pair in checked_pairs(pairs) for text in pair], [], [])
    sheet = read_table(pairs, _SENTENCE_PAIRS, columns, encoding)
    return SentencePairs(_texts(sheet), [], sheet.notes)


def read_rated_pairs(
    path: FilePath, scores: FilePath | None = None, columns: str | None = None, encoding: str | None = None
) -> SentencePairs:
    """The pairs that have a score: in a column, in the file `scores`, or in SemEval's `STS.gs` file beside them."""
    sheet = read_table(path, _SENTENCE_PAIRS, columns, encoding)
    texts, name = _texts(sheet), name_of(path)
    beside = scores_beside(path)
    if scores is None and not sheet.numbers and beside.name != Path(path).name and beside.exists():
        scores = beside
    if scores is not None:
        if columns and sheet.numbers:
            raise OptionError("--columns names a score column, and a file of scores is given too. Leave one out.")
        cells, name = _score_lines(scores, len(sheet.rows), encoding), name_of(scores)
    elif (at := sheet.score_column()) is not None:
        cells = [(number, row[at]) for number, row in sheet.rows]
    else:
        raise InputError(name, f"no column holds scores from 0 to {TOP_SCORE}. Name their file, or give --columns.")
    values = [_score(cell, name, number) for number, cell in cells if cell]
    if not values:
        raise InputError(name, "no pair has a score. Check the file.")
    if unrated := len(cells) - len(values):
        sheet.notes.append(f"{name}: left out {unrated:,} pairs that have no score.")
        texts = [text for at, text in enumerate(texts) if cells[at // 2][1]]
    return SentencePairs(texts, values, sheet.notes)


def scores_beside(path: FilePath) -> Path:
    """Where SemEval keeps the scores of a file of pairs."""
    return Path(path).parent / Path(path).name.replace(".input.", ".gs.")


def _score(cell: str, name: str, line: int) -> float:
    value = as_number(cell)
    if value is None or not 0 <= value <= TOP_SCORE:
        raise InputError(name, f"expected a score from 0 to {TOP_SCORE}, but found {cell[:40]!r}. Mend it.", line)
    return value


def _score_lines(path: FilePath, pairs: int, encoding: str | None) -> list[tuple[int, str]]:
    """One line for each pair. SemEval leaves a line empty where it did not rate the pair."""
    lines = [(number, line.strip()) for number, line in read_lines(path, encoding)]
    if lines and SCORE_NAME.search(lines[0][1]):
        del lines[0]
    while len(lines) > pairs and not lines[-1][1]:
        lines.pop()
    if len(lines) != pairs:
        raise InputError(name_of(path), f"{len(lines):,} lines of scores for {pairs:,} pairs. Give one line a pair.")
    return lines


def _texts(sheet: Sheet) -> list[str]:
    return [cells[at] for _, cells in sheet.rows for at in sheet.texts]
