"""Numbered lines, as the Leipzig Corpora Collection has them: a number, a tab, and the text."""

import re
from collections.abc import Iterator
from itertools import takewhile

from morphindex.readers.cells import is_sentence, most
from morphindex.readers.document import Document, Entry, Format

_NUMBERED = re.compile(r" *([0-9]+)\t")
_ONLY_NUMBERED = re.compile(r" *[0-9]+\t[^\t]+")
_MAX_TITLES = 5


def _read(document: Document) -> Iterator[Entry]:
    titles = _above(document)
    for number, line in document.lines():
        if found := _NUMBERED.match(line):
            if line[found.end() :].isspace():
                document.log.skip(document.name, number)
            yield number, line[found.end() :], f'{{"id":"{found[1]}"}}'
        elif titles and line.rstrip() == titles[0] and not is_sentence(titles.pop(0)):
            document.log.add("Took for a title", document.name, number)
        elif not line.isspace():
            yield number, line, ""


def _above(document: Document) -> list[str]:
    """The lines above the first one with a tab."""
    return list(takewhile(lambda line: "\t" not in line, document.filled[:_MAX_TITLES]))


def _recognises(document: Document) -> bool:
    """With --column it is a table like any other."""
    lines = document.filled[(titles := len(_above(document))) :]
    numbered = len(lines) > titles and _NUMBERED.match(lines[0]) and most(map(_ONLY_NUMBERED.fullmatch, lines), 0.7)
    return bool(numbered) and not document.layout.column


FORMATS = [Format("leipzig", "", "encoding", _read, _recognises)]
