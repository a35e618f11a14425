"""TREC's documents: <DOC> elements with a <DOCNO>, in SGML that no XML parser takes."""

import re
from collections.abc import Iterator

from morphindex.files.document import Document, Entry, Format, Gathering, to_json

_BOUNDS = re.compile("(</?doc>)", re.IGNORECASE)
_NUMBER = re.compile("<docno>([^<]*)</docno>", re.IGNORECASE)
_MARKUP = re.compile(r"<(docno|docid|docoldno|dochdr)>.*?</\1>|</?[a-z][^<>]*>", re.IGNORECASE | re.DOTALL)
_FIRST = re.compile(r"\s*<doc>\s*<doc(no|id)>", re.IGNORECASE)


def _read(document: Document) -> Iterator[Entry]:
    held = Gathering[str](document)
    for number, line in document.lines():
        for piece in _BOUNDS.split(line):
            tag = piece.lower()
            if tag == "</doc>" and held.parts:
                yield _entry(document, *held.take())
            elif (tag == "<doc>") != bool(held.parts):
                held.add(number, piece, piece)
            elif piece.strip():
                raise document.error("expected each document between <DOC> and </DOC>. Mend the file.", number)
    if held.parts:
        raise document.error("this <DOC> has no </DOC>. Fetch the file again.", held.take()[0])


def _entry(document: Document, start: int, pieces: list[str]) -> Entry:
    whole = "".join(pieces)
    if not (text := " ".join(_MARKUP.sub(" ", whole).split())):
        document.log.skip(document.name, start)
    return start, text, to_json({"docno": found[1].strip()}) if (found := _NUMBER.search(whole)) else ""


FORMATS = [Format("trec", ".trec", "encoding", _read, lambda document: _FIRST.match(document.head))]
