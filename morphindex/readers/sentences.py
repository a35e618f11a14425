"""Sentence pairs, rated or not, as SemEval, the STS Benchmark, GLUE, SICK and spreadsheets write them."""

import csv
import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from morphindex.errors import InputError, OptionError
from morphindex.readers.files import FilePath, name_of, read_lines, suffix_of
from morphindex.readers.tables import as_number, split_tabs

TOP_SCORE = 5
_SAMPLE_ROWS = 500
_SENTENCE_NAME = r"(?:(?:sentence|sent|text|question|phrase|satz|s)[ _-]?[{}]|{})"
_FIRST_NAME = re.compile(_SENTENCE_NAME.format("1a", "premise"), re.IGNORECASE)
_SECOND_NAME = re.compile(_SENTENCE_NAME.format("2b", "hypothesis"), re.IGNORECASE)
_SCORE_NAME = re.compile("sim|score|gold|rating|label|related", re.IGNORECASE)
_SENTENCE = re.compile(r"\w[.!?؟。]$|(\s+\S+){3}")
_QUOTED_CELLS = re.compile(r'"[^\t]*"(\t"[^\t]*")+\n?')
_CODE = re.compile(r"[!-~]*")  # an id or a genre has no space and no letter beyond ASCII

_Row = tuple[int, list[str]]


class SentencePairs(NamedTuple):
    texts: list[str]  # pair k is texts[2k] and texts[2k + 1]
    scores: list[float]  # one for each pair, if they are rated
    notes: list[str]


class _Layout(NamedTuple):
    rows: list[_Row]
    sentences: list[int]
    scores: list[int]  # the columns that could hold the score
    notes: list[str]


def read_sentence_pairs(path: FilePath, columns: str | None = None, encoding: str | None = None) -> SentencePairs:
    """Every row's two sentences. `columns` names theirs, by number or header: `6,7`."""
    layout = _layout(path, columns, encoding)
    return SentencePairs(_texts(layout, path), [], layout.notes)


def read_rated_pairs(
    path: FilePath, scores: FilePath | None = None, columns: str | None = None, encoding: str | None = None
) -> SentencePairs:
    """The pairs that have a score: in a column, in the file `scores`, or in SemEval's `STS.gs` file beside them."""
    layout = _layout(path, columns, encoding)
    texts, name = _texts(layout, path), name_of(path)
    beside = scores_beside(path)
    if scores is None and not layout.scores and beside.name != Path(path).name and beside.exists():
        scores = beside
    if scores is not None:
        if columns and layout.scores:
            raise OptionError("--columns names a score column, and a file of scores is given too. Leave one out.")
        cells, name = _score_lines(scores, len(layout.rows), encoding), name_of(scores)
    elif len(layout.scores) == 1:
        at = layout.scores[0]
        cells = [(number, row[at].strip() if at < len(row) else "") for number, row in layout.rows]
    elif layout.scores:
        example = ",".join(str(at + 1) for at in (*layout.sentences, layout.scores[-1]))
        raise InputError(name, f"several columns could be the score. Choose with --columns, such as {example}.")
    else:
        raise InputError(name, f"no column holds scores from 0 to {TOP_SCORE}. Name their file, or give --columns.")
    values = [_score(cell, name, number) for number, cell in cells if cell]
    if not values:
        raise InputError(name, "no pair has a score. Check the file.")
    if unrated := len(cells) - len(values):
        layout.notes.append(f"{name}: left out {unrated:,} pairs that have no score.")
        texts = [text for at, text in enumerate(texts) if cells[at // 2][1]]
    return SentencePairs(texts, values, layout.notes)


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
    if lines and _SCORE_NAME.search(lines[0][1]):
        del lines[0]
    while len(lines) > pairs and not lines[-1][1]:
        lines.pop()
    if len(lines) != pairs:
        raise InputError(name_of(path), f"{len(lines):,} lines of scores for {pairs:,} pairs. Give one line a pair.")
    return lines


def _texts(layout: _Layout, path: FilePath) -> list[str]:
    last = max(layout.sentences)
    if short := next((number for number, row in layout.rows if len(row) <= last), None):
        first, second = (at + 1 for at in layout.sentences)
        problem = f"expected sentences in columns {first} and {second}. Mend the line, or give --columns."
        raise InputError(name_of(path), problem, short)
    return [row[at].strip() for _, row in layout.rows for at in layout.sentences]


def _layout(path: FilePath, columns: str | None, encoding: str | None) -> _Layout:
    name = name_of(path)
    lines = [line for _, line in read_lines(path, encoding)]
    rows = _json_rows(lines, name) if suffix_of(path) in (".jsonl", ".ndjson") else _delimited_rows(lines, name)
    header, titles, rows = _parted(rows, columns)
    if not rows or _usual_width(rows) < 2:
        raise InputError(name, "no pairs found. Each line needs two sentences, with a tab between them.")
    if columns:
        first, second, *scores = _named(columns, header)
    else:
        first, second, *scores = _found(rows[:_SAMPLE_ROWS], header, name)
    # One more cell than usual is a tab or a comma inside a sentence, unless it follows all that is read.
    width = _usual_width(rows)
    if not columns and (width < 7 or header) and (wide := [number for number, row in rows if any(row[width:])]):
        raise InputError(name, f"more than {width} cells. Quote or remove the separator, or give --columns.", wide[0])
    notes = [f"{name}: skipped line {number}, which holds no pair." for number, _ in titles]
    return _Layout(rows, [first, second], scores, notes)


def _json_rows(lines: list[str], name: str) -> list[_Row]:
    records = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                records.append((number, {**json.loads(line)}))
            except (ValueError, TypeError, RecursionError) as error:
                raise InputError(name, "expected one JSON object. Mend the line.", number) from error
    keys = list(records[0][1]) if records else []
    cells = [(number, ["" if row.get(key) is None else str(row[key]) for key in keys]) for number, row in records]
    return [(0, keys), *cells]


def _delimited_rows(lines: list[str], name: str) -> list[_Row]:
    """Between tabs a quote is text, unless every cell of the file is in quotes. Other separators follow CSV."""
    sample = [line for line in lines[:_SAMPLE_ROWS] if line.strip()]
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        if len(filled) > 1 and all(_QUOTED_CELLS.fullmatch(line) for _, line in filled):
            return [(number, split_tabs(line)) for number, line in filled]
        return [(number, line.rstrip("\n").split("\t")) for number, line in filled]

    def regular_rows(separator: str) -> int:
        widths = Counter(map(len, csv.reader(sample, delimiter=separator, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    reader = csv.reader(lines, delimiter=max(";|,", key=regular_rows), skipinitialspace=True, strict=True)
    try:
        return [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(name, f"not valid CSV ({error}). Mend the quotes, or use tabs.", reader.line_num) from error


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row) for _, row in rows[:_SAMPLE_ROWS])
    return max(widths, key=lambda width: (widths[width], width))


def _parted(rows: list[_Row], columns: str | None) -> tuple[list[str], list[_Row], list[_Row]]:
    """The header, if there is one; the titles; and the rows of pairs."""
    wanted = {part.strip().lower() for part in (columns or "").split(",") if not part.strip().isdecimal()} - {""}
    for at, (_, row) in enumerate(rows[:10]):
        cells = [cell.strip(' #"').lower() for cell in row]
        if (wanted and wanted <= set(cells)) or _named_sentences(cells):
            return cells, [], rows[at + 1 :]
    start = next((at for at, (_, row) in enumerate(rows) if sum(map(bool, row)) > 1), len(rows))
    titles, rows = rows[:start], rows[start:]
    # A header of other names has text above the numbers, and nothing that reads as a sentence.
    if len(rows) > 1 and (numeric := _numeric(rows[1][1])) and not numeric & _numeric(rows[0][1]):
        cells = [cell.strip().lower() for cell in rows[0][1]]
        if max(numeric) < len(cells) and all(cells[at] for at in numeric) and not any(map(_SENTENCE.search, cells)):
            return cells, [*titles, rows[0]], rows[1:]
    return [], titles, rows


def _numeric(row: list[str]) -> set[int]:
    return {at for at, cell in enumerate(row) if as_number(cell.strip()) is not None}


def _named_sentences(header: list[str]) -> list[int]:
    places = [[at for at, cell in enumerate(header) if name.fullmatch(cell)] for name in (_FIRST_NAME, _SECOND_NAME)]
    return [found[0] for found in places] if all(places) else []


def _named(columns: str, header: list[str]) -> list[int]:
    names = {cell: at for at, cell in enumerate(header)}
    wanted = [part.strip().lower() for part in columns.split(",")]
    places = [int(part) - 1 if re.fullmatch("[0-9]{1,6}", part) else names.get(part, -1) for part in wanted]
    if len(places) not in (2, 3) or len(set(places)) != len(places) or min(places) < 0:
        raise OptionError(f"--columns is '{columns}'. Give two sentences and any score, by number or header: 6,7,5.")
    return places


def _found(rows: list[_Row], header: list[str], name: str) -> list[int]:
    """The two columns of sentences, then each column that could be the score."""
    table = [[row[at].strip() for _, row in rows if at < len(row) and row[at]] for at in range(_usual_width(rows))]
    numeric = [at for at, cells in enumerate(table) if 2 * len(_numeric(cells)) > len(cells)]
    texts = [at for at, cells in enumerate(table) if cells and (at not in numeric or len(table) == 2)]
    prose = [at for at in texts if 2 * sum(not _CODE.fullmatch(cell) for cell in table[at]) > len(table[at])]
    sentences = _named_sentences(header) or (prose[:2] if len(prose) > 1 else texts[-2:])
    if len(sentences) < 2:
        raise InputError(name, "cannot find two columns of sentences. Name them with --columns, such as 2,3.")
    titled = [at for at in numeric if at < len(header) and _SCORE_NAME.search(header[at])]
    beside = [at for at in numeric if at == min(sentences) - 1 or at > max(sentences)]
    scores = [at for at in beside if not _counts_rows(table[at]) and _mostly_scores(table[at])]
    return [*sentences, *(titled or scores)]


def _counts_rows(cells: list[str]) -> bool:
    return len(cells) > 1 and any(cells == [str(start + at) for at in range(len(cells))] for start in (0, 1))


def _mostly_scores(cells: list[str]) -> bool:
    return 2 * sum(0 <= (as_number(cell) or 0) <= TOP_SCORE for cell in cells) > len(cells)
