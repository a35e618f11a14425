"""Queries and their judgements: TREC's topics and qrels, BEIR's files, tables, and query logs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from morphindex.errors import InputError
from morphindex.files.cells import column_of, is_number, most
from morphindex.files.reading import name_of, read_lines, suffix_of
from morphindex.files.tables import Shape, Sheet, read_table
from morphindex.settings import FilePath

MAX_GRADE = 1000
_QUERY_ID = "(q|query|topic|question)[ _-]?(id|no|num|number)"
_QUERY = "(search[ _-]?)?(query|term|keyword)([ _-]?(text|string))?|text|question|search"
_TRAFFIC = r"(\w+[ _-])?(count|freq(uency)?|traffic|searches|volume|impressions)|n"
DOCUMENT_ID = "(doc(ument)?|corpus|passage|product|item|p)[ _-]?(id|no)|sku"
_GRADE = "score|grade|rating|label|rel(evance|evant)?|judge?ment"
_QUERIES = Shape("a query", "queries", (_QUERY,), prose=True, placed=True)
_JUDGEMENTS = Shape(
    "a query's id, a document's id and a grade",
    "judgements",
    (f"query|topic|{_QUERY_ID}", f"doc(ument)?|product|{DOCUMENT_ID}"),
    placed=True,
)
_TABLES = ".csv .tsv .tab .xlsx .xlsm .jsonl .ndjson".split()
_TOPIC = re.compile(r"<num>\s*(?:number:)?([^<]*)(?:(?!<num>).)*?<title>\s*(?:topic:)?([^<]*)", re.I | re.DOTALL)
_COUNTED = re.compile(r" +(\d+) (.*)")  # by `uniq -c`
_WHOLE = re.compile(r"-?[0-9]{1,15}(?=([.,]0)?$)")


class SearchQuery(NamedTuple):
    id: str | None
    text: str
    traffic: int = 1


def read_queries(path: FilePath, encoding: str | None, notes: list[str]) -> list[SearchQuery]:
    if suffix_of(path) in _TABLES:
        return _table_queries(path, encoding, notes)
    lines = [line.rstrip() for _, line in read_lines(path, encoding) if not line.isspace()]
    if not lines:
        raise InputError(name_of(path), "no queries found. Give one a line.")
    if topics := (whole := "\n".join(lines)).lower().count("<top>"):
        found = [SearchQuery(number.strip(), " ".join(title.split())) for number, title in _TOPIC.findall(whole)]
        if len(found) != topics:
            raise InputError(name_of(path), f"only {len(found):,} of {topics:,} topics have a <num> and a <title>.")
        return found
    if len(counted := list(filter(None, map(_COUNTED.fullmatch, lines)))) == len(lines):
        return [SearchQuery(None, row[2], int(row[1])) for row in counted]
    headed = place_of(re.split("[,;|]", lines[0].replace('"', "")), _QUERY) is not None
    if headed or lines[0].startswith('{"') or most("\t" in line for line in lines):
        return _table_queries(path, encoding, notes)
    return [SearchQuery(None, line.strip()) for line in lines]


def _table_queries(path: FilePath, encoding: str | None, notes: list[str]) -> list[SearchQuery]:
    sheet = read_table(path, _QUERIES, encoding=encoding)
    notes += sheet.notes
    rows = [cells for _, cells in sheet.rows]
    if sheet.header:
        number, text, count = (place_of(sheet.header, name) for name in (f"_?id|{_QUERY_ID}", _QUERY, _TRAFFIC))
    elif len(rows[0]) == 2:
        counts = most(map(is_number, column_of(rows, 1)))
        number, text, count = (None, 0, 1) if counts else (0, 1, None)
        notes += [] if counts else [f"{sheet.name}: took the first column for ids. If it holds counts, add a header."]
    else:
        number, text, count = None, 0 if len(rows[0]) == 1 else None, None
    if text is None:
        raise sheet.error("cannot tell which column holds the query. Add a header: id, query, count.")
    return [
        SearchQuery(
            None if number is None else cells[number],
            cells[text],
            1 if count is None else _whole(sheet, line, cells[count], "a count", range(10**15)),
        )
        for line, cells in sheet.rows
    ]


def read_judgements(path: FilePath, encoding: str | None, notes: list[str]) -> dict[str, dict[str, int]]:
    """Each query's documents, with their grades. Without a column of those, all are relevant."""
    sheet = read_table(path, _JUDGEMENTS, encoding=encoding)
    notes += sheet.notes
    width, known = len(sheet.rows[0][1]), {2: (0, 1, None), 3: (0, 1, 2), 4: (0, 2, 3)}
    query, document, grade = (place_of(sheet.header, name) for name in (*_JUDGEMENTS.names, _GRADE))
    if (number := place_of(sheet.header, _QUERY_ID)) is not None:
        query = number
    if not sheet.header and width in known:
        query, document, grade = known[width]
    if query is None or document is None or (grade is None and width > 2):
        raise sheet.error(f"cannot tell which columns hold {_JUDGEMENTS.expected}. Name them query_id, doc_id, grade.")
    judged: dict[str, dict[str, int]] = {}
    for line, cells in sheet.rows:
        if not (cells[query] and cells[document]):
            raise sheet.error(f"expected {_JUDGEMENTS.expected}, but an id is missing.", line)
        grades = range(-MAX_GRADE, MAX_GRADE + 1)
        own = 1 if grade is None else max(_whole(sheet, line, cells[grade], f"a grade up to {MAX_GRADE}", grades), 0)
        if judged.setdefault(cells[query], {}).setdefault(cells[document], own) != own:
            raise sheet.error(
                f"an earlier line gives '{cells[document]}' another grade for this query. Keep one.", line
            )
    return judged


def place_of(header: Sequence[str], name: str) -> int | None:
    return next((at for at, cell in enumerate(header) if re.fullmatch(name, cell.strip(), re.IGNORECASE)), None)


def _whole(sheet: Sheet, line: int, cell: str, expected: str, allowed: range) -> int:
    if not (found := _WHOLE.match(cell)) or int(found[0]) not in allowed:
        raise sheet.error(f"expected {expected}, as a whole number in plain digits, but found {cell[:40]!r}.", line)
    return int(found[0])
