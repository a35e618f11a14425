"""Sentence pairs, rated or not, as SemEval, the STS Benchmark, GLUE, SICK and spreadsheets write them."""

from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, OptionError
from morphindex.readers.cells import as_number
from morphindex.readers.columns import SCORE_NAME, TOP_SCORE, Shape
from morphindex.readers.files import FilePath, name_of, read_lines
from morphindex.readers.tables import Sheet, read_table

_NAME = "(sentence|sent|text|question|phrase|satz|s)[ _-]?[{}]|{}"
_PAIRS = Shape("two sentences", "pairs", (_NAME.format("1a", "premise"), _NAME.format("2b", "hypothesis")), prose=True)


class SentencePairs(NamedTuple):
    texts: list[str]  # pair k is texts[2k] and texts[2k + 1]
    scores: list[float]  # one for each pair, if they are rated
    notes: list[str]


def read_sentence_pairs(path: FilePath, columns: str | None = None, encoding: str | None = None) -> SentencePairs:
    """Every row's two sentences. `columns` names theirs, by number or header: `6,7`."""
    sheet = read_table(path, _PAIRS, columns, encoding)
    return SentencePairs(_texts(sheet), [], sheet.notes)


def read_rated_pairs(
    path: FilePath, scores: FilePath | None = None, columns: str | None = None, encoding: str | None = None
) -> SentencePairs:
    """The pairs that have a score: in a column, in the file `scores`, or in SemEval's `STS.gs` file beside them."""
    sheet = read_table(path, _PAIRS, columns, encoding)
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
    return [text for pair in sheet.cells() for text in pair]
