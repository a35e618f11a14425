"""Numbered lines, as the Leipzig Corpora Collection has them: a number, a tab, and the text."""

import re
from collections.abc import Iterator
from itertools import takewhile

from morphindex.files.cells import is_sentence, most
from morphindex.files.document import Document, Entry, Format

_NUMBERED = re.compile(r" *([0-9]+)\t")
_ONLY_NUMBERED = re.compile(r" *[0-9]+\t[^\t]+")
_MAX_TITLES = 5


def _read(document: Document) -> Iterator[Entry]:
    above = _lines_above(document)
    for at, (number, line) in enumerate(row for row in document.lines() if not row[1].isspace()):
        if found := _NUMBERED.match(line):
            if line[found.end() :].isspace():
                document.log.skip(document.name, number)
            yield number, line[found.end() :], f'{{"id":"{found[1]}"}}'
        elif at < above and not is_sentence(line):
            document.log.add("Took for a title", document.name, number)
        else:
            yield number, line, ""


def _lines_above(document: Document) -> int:
    """How many filled lines stand above the first one with a tab."""
    return len(list(takewhile(lambda line: "\t" not in line, document.filled[:_MAX_TITLES])))


def _recognises(document: Document) -> bool:
    """With --column it is a table like any other."""
    above = _lines_above(document)
    lines = document.filled[above:]
    numbered = len(lines) > above and _NUMBERED.match(lines[0]) and most(map(_ONLY_NUMBERED.fullmatch, lines), 0.7)
    return bool(numbered) and not document.layout.column


FORMATS = [Format("leipzig", "", "encoding", _read, _recognises)]
