"""HTML, TEI and other XML: each paragraph is a snippet, with the attributes and fields around it as metadata."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain
from typing import Any

lazy from lxml import etree

from morphindex.files.document import Document, Entry, Format, attributes_of, one_sentence, to_json
from morphindex.files.reading import MAX_RECORD_CHARACTERS, TOO_LONG
from morphindex.files.records import is_named, no_column
from morphindex.text.markup import BLOCK_TAGS, HTML_TAGS, INLINE_TAGS, decoded, unbroken

_MAX_DEPTH = 2000
_MAX_FIELD = 1000
_CHARSET = re.compile(r"""<(?:meta[^<>]{1,200}charset|\?xml[^<>]{1,200}encoding)=["']?([\w-]+)""", re.IGNORECASE)

_HTML_START = re.compile(r"(?:\s|<\?xml[^>]*>|<!--(?s:.*?)-->)*+<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_UNSEEN = {"script", "style", "noscript", "template", "svg", "math", "select", "iframe", "object", "rt", "rp", "head"}
_HIDING = re.compile(r"display: *none")
_NOTE_MARK = re.compile(r"reference|footnote|noteref|mw-editsection")

_XML_START = re.compile(r"(?:\s|<\?[^>]*>|<!--(?s:.*?)-->)*+(?:<!DOCTYPE\s+|<)([\w:.-]+)[\s>]")
# Those of HTML, which a file may leave to a DTD.
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[a-z]\w{1,31};", re.IGNORECASE)
_BLOCKS = set(
    "text body front back group div div1 div2 div3 div4 p ab head lg sp u list item table row cell opener closer "
    "salute signed dateline byline trailer argument epigraph titlePage titlePart castItem figure bibl".split()
)
_INLINE = set("b i u em strong span hi emph emphasis italic bold sc c pc".split())
# Of the two readings in a <choice>, the corrected or regular one counts.
_OTHER_READINGS = {"sic", "orig", "abbr"}
_HEADER_FIELDS = {"title", "author", "date"}
_LOOKS = {"rend", "rendition", "style", "class", "facs", "schemaLocation", "space"}


def _declared_text(document: Document) -> Iterator[str]:
    """In the encoding that it declares. As in a browser, a byte-order mark outweighs that, and Latin-1 is cp1252."""
    encoding = None
    if not document.start.startswith(codecs.BOM_UTF8) and (found := _CHARSET.search(document.head, 0, 4096)):
        with suppress(LookupError):
            name = codecs.lookup(found[1]).name
            encoding = {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": None}.get(name, name)
    return document.pieces(encoding)


class Role(Enum):
    BLOCK = auto()  # a paragraph, or a group of them
    SENTENCE = auto()
    INLINE = auto()
    SPACED = auto()  # inline, but parted from the words beside it
    GLUE = auto()  # a line break within a word
    ASIDE = auto()  # a paragraph of its own, after which the one around it goes on
    FIELD = auto()  # metadata
    SKIPPED = auto()


@dataclass
class OpenElement:
    name: str
    role: Role
    attributes: dict[str, str]
    shown: bool  # whether text here is part of the corpus
    within: bool = False  # whether it is, or is in, an element that was asked for
    mixed: bool = False  # whether it has had text of its own, outside its children
    fields: dict[str, str] = field(default_factory=dict)  # those of its children, so far
    outer: list[str] | None = None  # the paragraph that it interrupts


class Paragraphs:
    """A target for lxml's parsers. A subclass gives each element its role."""

    def __init__(self, document: Document, shown: bool) -> None:
        self.document = document
        self.open = [OpenElement("", Role.BLOCK, {}, shown)]
        self.parts: list[str] = []
        self._entries: list[Entry] = []
        self._count = self._size = 0
        self._glued = False

    def element(self, name: str, attributes: dict[str, str]) -> OpenElement:
        raise NotImplementedError

    def entries(self, parser: Any, pieces: Iterable[str | bytes]) -> Iterator[Entry]:
        for piece in pieces:
            self._size += len(piece)
            if self._size > 4 * MAX_RECORD_CHARACTERS:  # since the last paragraph ended
                raise self.document.error(TOO_LONG)
            parser.feed(piece)
            yield from self._entries
            self._entries.clear()
        parser.close()
        self._flush()
        yield from self._entries

    def start(self, tag: str, attributes: Any) -> None:
        if len(self.open) > _MAX_DEPTH:
            raise self.document.error(f"elements are nested over {_MAX_DEPTH:,} deep. Close them.")
        name = tag.rpartition("}")[2].rpartition(":")[2]
        element = self.element(name, {key.rpartition("}")[2]: value for key, value in attributes.items()})
        self._edge(element.role)
        if element.role in (Role.ASIDE, Role.FIELD):
            element.outer, self.parts = self.parts, []
        self.open.append(element)

    def end(self, tag: str) -> None:
        element = self.open[-1]
        if element.role is Role.FIELD:
            if text := " ".join("".join(self.parts).split())[:_MAX_FIELD]:
                self.note_field(element.name, text)
        elif element.role is Role.ASIDE:
            self._flush()
        else:
            self._edge(element.role)
        if element.outer is not None:
            self.parts = element.outer
        self.open.pop()

    def data(self, text: str) -> None:
        if (element := self.open[-1]).shown:
            element.mixed = element.mixed or not text.isspace()
            if self._glued:
                text = text.lstrip()
                self._glued = not text
            self.parts.append(text)

    def close(self) -> None:
        pass

    def note_field(self, name: str, text: str) -> None:
        self.open[-2].fields.setdefault(name, text)

    def _edge(self, role: Role) -> None:
        if role in (Role.BLOCK, Role.SENTENCE):
            self._flush()
        elif role is Role.SPACED:
            self.parts.append(" ")
        elif role is Role.GLUE and not self._glued:
            while self.parts and not self.parts[-1].strip():
                self.parts.pop()
            self.parts[-1:] = [part.rstrip().rstrip("-\u00ad¬") for part in self.parts[-1:]]
            self._glued = True

    def _flush(self) -> None:
        self._size = 0
        if not self.parts:
            return
        text, self.parts = " ".join(unbroken("".join(self.parts)).split()), []
        if len(text) > MAX_RECORD_CHARACTERS:
            raise self.document.error(TOO_LONG)
        if text:
            self._count += 1
            fields = attributes_of((each.name, each.attributes | each.fields) for each in self.open)
            whole = self.open[-1].role is Role.SENTENCE
            self._entries.append(
                (self._count, one_sentence(text) if whole else text, to_json(fields) if fields else "")
            )


class _Page(Paragraphs):
    """Each block of visible text is a snippet, with the page's title as metadata."""

    _after_break = False

    def data(self, text: str) -> None:
        self._after_break &= text.isspace()
        super().data(text)

    def element(self, name: str, attributes: dict[str, str]) -> OpenElement:
        above = self.open[-1]
        if name == "title" and above.name in ("head", "html"):
            return OpenElement(name, Role.FIELD, {}, True)
        hidden = "hidden" in attributes or _HIDING.search(attributes.get("style", ""))
        mark = name in ("sup", "span", "a") and _NOTE_MARK.fullmatch(attributes.get("class", ""))
        if name in _UNSEEN or hidden or mark or not above.shown:
            return OpenElement(name, Role.SKIPPED, {}, False)
        if name == "br":  # two in a row part paragraphs
            again, self._after_break = self._after_break, True
            return OpenElement(name, Role.BLOCK if again else Role.SPACED, {}, True)
        inline = name in INLINE_TAGS and name != "sup"
        return OpenElement(name, Role.BLOCK if name in BLOCK_TAGS else Role.INLINE if inline else Role.SPACED, {}, True)

    def note_field(self, name: str, text: str) -> None:
        self.open[0].fields[name] = text


def _read_html(document: Document) -> Iterator[Entry]:
    page = _Page(document, shown=True)
    if document.head.strip():
        yield from page.entries(etree.HTMLParser(target=page, huge_tree=True), _declared_text(document))


_ROLES = {
    **dict.fromkeys(_BLOCKS, Role.BLOCK),
    **dict.fromkeys(["l", "lb", "pb", "cb", "br", "w", "gap", "space", "milestone", "pause"], Role.SPACED),
    **dict.fromkeys(["note", "stage", "speaker"], Role.ASIDE),
    # Running heads, deletions, variant readings and an editor's descriptions.
    **dict.fromkeys(["fw", "del", "rdg", "desc", "figDesc", "formula", "facsimile", "standOff"], Role.SKIPPED),
    "s": Role.SENTENCE,
}


class _Tree(Paragraphs):
    """The text is in the elements that are named, and the other leaves are fields. With none named, all is text."""

    def __init__(self, document: Document, names: tuple[str, ...], tei: bool) -> None:
        super().__init__(document, shown=not names)
        self._names, self._tei = {name.lower() for name in names}, tei
        self.met: dict[str, None] = {}

    def element(self, name: str, attributes: dict[str, str]) -> OpenElement:
        above = self.open[-1]
        if len(self.met) < 1000:
            self.met[name] = None
        kept = {key: value for key, value in attributes.items() if key not in _LOOKS}
        if any(each.name == "teiHeader" for each in self.open[1:6]):
            wanted = name in _HEADER_FIELDS and any(each.name in ("titleStmt", "sourceDesc") for each in self.open)
            in_field = above.shown
            return OpenElement(
                name, Role.SPACED if in_field else Role.FIELD if wanted else Role.SKIPPED, {}, in_field or wanted
            )
        if not self._within(above):
            if name.lower() in self._names:
                return OpenElement(name, Role.BLOCK, kept, True, within=True)
            return OpenElement(name, Role.SKIPPED if self._tei else Role.FIELD, kept, not self._tei)
        if not above.shown or (above.name == "choice" and name in _OTHER_READINGS):
            return OpenElement(name, Role.SKIPPED, {}, False, within=True)
        role = self._role(name, attributes)
        return OpenElement(name, role, kept, role is not Role.SKIPPED, within=True)

    def note_field(self, name: str, text: str) -> None:
        owner = next(
            (each for each in reversed(self.open) if each.name.startswith(("TEI", "teiCorpus"))), self.open[-2]
        )
        owner.fields.setdefault(name, text)

    def _within(self, element: OpenElement) -> bool:
        return element.within or not self._names

    def _role(self, name: str, attributes: dict[str, str]) -> Role:
        if attributes.get("break") == "no":
            return Role.GLUE
        if name in _ROLES and (self._tei or _ROLES[name] not in (Role.SKIPPED, Role.ASIDE)):
            return _ROLES[name]
        # Elsewhere only an element amid text is known to be part of it.
        amid = self.open[-1].mixed or self.open[-1].role is Role.INLINE
        return Role.INLINE if self._tei or amid or name in _INLINE else Role.BLOCK


def _read_xml(document: Document) -> Iterator[Entry]:
    root = _root(document)
    if root == "mediawiki":
        raise document.error("a MediaWiki dump holds wiki markup, not text. Run WikiExtractor on it first.")
    names = document.layout.column or ("text",) * bool(re.search(r"<(\w+:)?text[\s>]", document.head, re.IGNORECASE))
    tei = root.startswith(("tei", "bncdoc"))
    tree = _Tree(document, names or ("text",) * tei, tei)
    # Nothing outside the file is read.
    parser = etree.XMLParser(target=tree, resolve_entities="internal", no_network=True, encoding="utf-8")
    pieces: Iterator[bytes] = (
        _ENTITY.sub(lambda entity: decoded(entity[0]), piece).encode() for piece in _declared_text(document)
    )
    if not document.head.lstrip().startswith(("<?", "<!")):  # such a file may have many roots, as TREC's do
        pieces = chain([b"<_>"], pieces, [b"</_>"])
    found = False
    try:
        for entry in tree.entries(parser, pieces) if document.head.strip() else ():
            found = True
            yield entry
    except etree.XMLSyntaxError as error:
        raise document.error(
            f"broken XML ({error.msg}). Mend it, or give --input-format text.", error.lineno
        ) from error
    for name in document.layout.column:
        if not any(is_named(met, name) for met in tree.met):
            raise document.error(no_column(name, filter("_".__ne__, tree.met)))
    if not found:
        document.log.add("Passed over XML files without text", document.name)


def _root(document: Document) -> str:
    found = _XML_START.match(document.head)
    return found[1].rpartition(":")[2].lower() if found else ""


def _is_xml(document: Document) -> bool:
    """A root that is not HTML's, with a declaration or with elements in it."""
    root, head = _root(document), document.head.lstrip()
    nested = re.match(r"<[^<>]*>\s*<\w", head) and "</" in head
    return bool(root) and root not in HTML_TAGS and bool(head.startswith(("<?xml", "<!DOCTYPE")) or nested)


FORMATS = [
    Format("html", ".html .htm .xhtml", "encoding", _read_html, lambda document: _HTML_START.match(document.head)),
    Format("xml", ".xml .tei", "column encoding", _read_xml, _is_xml, vague=True),
]
