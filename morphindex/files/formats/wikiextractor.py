"""WikiExtractor's <doc> output. With --json it writes JSON Lines, and an article then gives the same snippet."""

import re
from collections.abc import Iterator

from morphindex.files.document import Document, Entry, Format, Gathering, to_json
from morphindex.text.markup import decoded

# It does not escape the quotes in a title.
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?= +\w+="|$)')
_FIRST = re.compile(r'\s*<doc id="[^"\n]*"[^\n]{0,2000} title="[^\n]{0,1000}"> *\n')


def _read(document: Document) -> Iterator[Entry]:
    held = Gathering[str](document)
    for number, line in document.lines():
        text = line.strip()
        if held.parts and (text.startswith("<doc ") or text == "</doc>"):
            yield _article(document, *held.take())
        if text and text != "</doc>":
            held.add(number, line, text)
    if held.parts:
        yield _article(document, *held.take())


def _article(document: Document, start: int, lines: list[str]) -> Entry:
    tag = lines.pop(0)[:5000].removesuffix(">") if lines[0].startswith("<doc ") else ""
    fields = {name: decoded(value) for name, value in _ATTRIBUTE.findall(tag)}
    text = "\n".join(lines[1:] if lines and decoded(lines[0]) == fields.get("title") else lines)
    if not text:
        document.log.skip(document.name, start)
    return start, text, to_json(fields) if fields else ""


def _recognises(document: Document) -> bool:
    """A vertical file may open alike, but goes on with more tags, or with a token a line."""
    lines = [line for line in document.filled[1:20] if not line.startswith(("<doc ", "</doc>"))]
    return bool(_FIRST.match(document.head)) and not any(line[0] == "<" or "\t" in line for line in lines[:2])


FORMATS = [Format("wikiextractor", "", "encoding", _read, _recognises)]
