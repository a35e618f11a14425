"""Web pages: each block of visible text is a snippet, with the page's title as metadata."""

import re
from collections.abc import Iterator

from morphindex.readers.document import Document, Entry, Format
from morphindex.readers.elements import Element, Paragraphs, Role, declared_text
from morphindex.text.markup import BLOCK_TAGS, INLINE_TAGS

_START = re.compile(r"(?:\s|<\?xml[^>]*>|<!--(?s:.*?)-->)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_UNSEEN = {"script", "style", "noscript", "template", "svg", "math", "select", "iframe", "object", "rt", "rp", "head"}
_HIDING = re.compile(r"display: *none")
_NOTE_MARK = re.compile(r"reference|footnote|noteref|mw-editsection")


class _Page(Paragraphs):
    _after_break = False

    def data(self, text: str) -> None:
        self._after_break &= text.isspace()
        super().data(text)

    def element(self, name: str, attributes: dict[str, str]) -> Element:
        above = self.open[-1]
        if name == "title" and above.name in ("head", "html"):
            return Element(name, Role.FIELD, {}, True)
        hidden = "hidden" in attributes or _HIDING.search(attributes.get("style", ""))
        mark = name in ("sup", "span", "a") and _NOTE_MARK.fullmatch(attributes.get("class", ""))
        if name in _UNSEEN or hidden or mark or not above.shown:
            return Element(name, Role.SKIPPED, {}, False)
        if name == "br":  # two in a row part paragraphs
            again, self._after_break = self._after_break, True
            return Element(name, Role.BLOCK if again else Role.SPACED, {}, True)
        inline = name in INLINE_TAGS and name != "sup"
        return Element(name, Role.BLOCK if name in BLOCK_TAGS else Role.INLINE if inline else Role.SPACED, {}, True)

    def note_field(self, name: str, text: str) -> None:
        self.open[0].fields[name] = text


def _read(document: Document) -> Iterator[Entry]:
    from lxml import etree

    page = _Page(document, shown=True)
    if document.head.strip():
        yield from page.entries(etree.HTMLParser(target=page, huge_tree=True), declared_text(document))


FORMATS = [Format("html", ".html .htm .xhtml", "encoding", _read, lambda document: _START.match(document.head))]
