"""WikiExtractor's <doc> output. With --json it writes JSON Lines, and an article then gives the same snippet."""

import re
from collections.abc import Iterator

from morphindex.readers.document import Document, Entry, Format, to_json
from morphindex.readers.files import MAX_RECORD_CHARACTERS, TOO_LONG
from morphindex.text.markup import decoded

# It does not escape the quotes in a title.
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?= +\w+="|$)')
_FIRST = re.compile(r'\s*<doc id="[^"\n]*"[^\n]{0,2000} title="[^\n]{0,1000}"> *\n')


def _read(document: Document) -> Iterator[Entry]:
    fields: dict[str, str] = {}
    held: list[str] = []
    start = size = 0
    for number, line in document.lines():
        text = line.strip()
        if text.startswith("<doc ") or text == "</doc>":
            if start:
                yield _article(document, start, held, fields)
            fields = {name: decoded(value) for name, value in _ATTRIBUTE.findall(text[:5000].removesuffix(">"))}
            held, start, size = [], number * (text != "</doc>"), 0
        elif text:
            start, size = start or number, size + len(line)
            if size > MAX_RECORD_CHARACTERS:
                raise document.error(TOO_LONG, start)
            held.append(text)
    if start:
        yield _article(document, start, held, fields)


def _article(document: Document, start: int, lines: list[str], fields: dict[str, str]) -> Entry:
    text = "\n".join(lines[1:] if lines and decoded(lines[0]) == fields.get("title") else lines)
    if not text:
        document.log.add("Skipped records that have no text", document.name, start)
    return start, text, to_json(fields) if fields else ""


def _recognises(document: Document) -> bool:
    """A vertical file may open alike, but goes on with more tags, or with a token a line."""
    lines = [line for line in document.filled[1:20] if not line.startswith(("<doc ", "</doc>"))]
    return bool(_FIRST.match(document.head)) and not any(line[0] == "<" or "\t" in line for line in lines[:2])


FORMATS = [Format("wikiextractor", "", "encoding", _read, _recognises)]
