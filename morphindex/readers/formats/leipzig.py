"""Numbered lines, as the Leipzig Corpora Collection has them: a number, a tab, and the text."""

import re
from collections.abc import Iterator

from morphindex.readers.cells import most
from morphindex.readers.document import Document, Entry, Format

_NUMBERED = re.compile(r" *([0-9]+)\t")
_ONLY_NUMBERED = re.compile(r" *[0-9]+\t[^\t]+")


def _read(document: Document) -> Iterator[Entry]:
    for number, line in document.lines():
        if found := _NUMBERED.match(line):
            if line[found.end() :].isspace():
                document.log.skip(document.name, number)
            yield number, line[found.end() :], f'{{"id":"{found[1]}"}}'
        elif not line.isspace():
            yield number, line, ""


def _recognises(document: Document) -> bool:
    """With --column it is a table like any other."""
    lines = document.filled
    numbered = most(map(_ONLY_NUMBERED.fullmatch, lines), 0.7) and _NUMBERED.match(lines[0])
    return bool(numbered) and not document.layout.column


FORMATS = [Format("leipzig", "", "encoding", _read, _recognises)]
