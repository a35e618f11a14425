"""TEI and other XML: each paragraph is a snippet, with the attributes and fields around it as metadata."""

import re
from collections.abc import Iterator
from itertools import chain

from morphindex.readers.document import Document, Entry, Format
from morphindex.readers.elements import Element, Paragraphs, Role, declared_text
from morphindex.readers.records import is_named, no_column
from morphindex.text.markup import HTML_TAGS, decoded

_START = re.compile(r"(?:\s|<\?[^>]*>|<!--(?s:.*?)-->)*+(?:<!DOCTYPE\s+|<)([\w:.-]+)[\s>]")
# Those of HTML, which a file may leave to a DTD.
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[a-z]\w{1,31};", re.IGNORECASE)
_BLOCKS = set(
    "text body front back group div div1 div2 div3 div4 p ab head lg sp u list item table row cell opener closer "
    "salute signed dateline byline trailer argument epigraph titlePage titlePart castItem figure bibl".split()
)
_ROLES = {
    **dict.fromkeys(_BLOCKS, Role.BLOCK),
    **dict.fromkeys(["l", "lb", "pb", "cb", "br", "w", "gap", "space", "milestone", "pause"], Role.SPACED),
    **dict.fromkeys(["note", "stage", "speaker"], Role.ASIDE),
    # Running heads, deletions, variant readings and an editor's descriptions.
    **dict.fromkeys(["fw", "del", "rdg", "desc", "figDesc", "formula", "facsimile", "standOff"], Role.SKIPPED),
    "s": Role.SENTENCE,
}
_INLINE = set("b i u em strong span hi emph emphasis italic bold sc c pc".split())
# Of the two readings in a <choice>, the corrected or regular one counts.
_OTHER_READINGS = {"sic", "orig", "abbr"}
_HEADER_FIELDS = {"title", "author", "date"}
_LOOKS = {"rend", "rendition", "style", "class", "facs", "schemaLocation", "space"}


class _Tree(Paragraphs):
    """The text is in the elements that are named, and the other leaves are fields. With none named, all is text."""

    def __init__(self, document: Document, names: tuple[str, ...], tei: bool) -> None:
        super().__init__(document, shown=not names)
        self._names, self._tei = {name.lower() for name in names}, tei
        self.met: dict[str, None] = {}

    def element(self, name: str, attributes: dict[str, str]) -> Element:
        above = self.open[-1]
        if len(self.met) < 1000:
            self.met[name] = None
        kept = {key: value for key, value in attributes.items() if key not in _LOOKS}
        if any(each.name == "teiHeader" for each in self.open[1:6]):
            wanted = name in _HEADER_FIELDS and any(each.name in ("titleStmt", "sourceDesc") for each in self.open)
            in_field = above.shown
            return Element(
                name, Role.SPACED if in_field else Role.FIELD if wanted else Role.SKIPPED, {}, in_field or wanted
            )
        if not self._within(above):
            if name.lower() in self._names:
                return Element(name, Role.BLOCK, kept, True, within=True)
            return Element(name, Role.SKIPPED if self._tei else Role.FIELD, kept, not self._tei)
        if not above.shown or (above.name == "choice" and name in _OTHER_READINGS):
            return Element(name, Role.SKIPPED, {}, False, within=True)
        role = self._role(name, attributes)
        return Element(name, role, kept, role is not Role.SKIPPED, within=True)

    def note_field(self, name: str, text: str) -> None:
        owner = next(
            (each for each in reversed(self.open) if each.name.startswith(("TEI", "teiCorpus"))), self.open[-2]
        )
        owner.fields.setdefault(name, text)

    def _within(self, element: Element) -> bool:
        return element.within or not self._names

    def _role(self, name: str, attributes: dict[str, str]) -> Role:
        if attributes.get("break") == "no":
            return Role.GLUE
        if name in _ROLES and (self._tei or _ROLES[name] not in (Role.SKIPPED, Role.ASIDE)):
            return _ROLES[name]
        # Elsewhere only an element amid text is known to be part of it.
        amid = self.open[-1].mixed or self.open[-1].role is Role.INLINE
        return Role.INLINE if self._tei or amid or name in _INLINE else Role.BLOCK


def _read(document: Document) -> Iterator[Entry]:
    from lxml import etree

    root = _root(document)
    if root == "mediawiki":
        raise document.error("a MediaWiki dump holds wiki markup, not text. Run WikiExtractor on it first.")
    names = document.layout.column or ("text",) * bool(re.search(r"<(\w+:)?text[\s>]", document.head, re.IGNORECASE))
    tei = root.startswith(("tei", "bncdoc"))
    tree = _Tree(document, names or ("text",) * tei, tei)
    # Nothing outside the file is read.
    parser = etree.XMLParser(target=tree, resolve_entities="internal", no_network=True, encoding="utf-8")
    pieces: Iterator[bytes] = (
        _ENTITY.sub(lambda entity: decoded(entity[0]), piece).encode() for piece in declared_text(document)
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
    found = _START.match(document.head)
    return found[1].rpartition(":")[2].lower() if found else ""


def _recognises(document: Document) -> bool:
    """A root that is not HTML's, with a declaration or with elements in it."""
    root, head = _root(document), document.head.lstrip()
    nested = re.match(r"<[^<>]*>\s*<\w", head) and "</" in head
    return bool(root) and root not in HTML_TAGS and bool(head.startswith(("<?xml", "<!DOCTYPE")) or nested)


FORMATS = [Format("xml", ".xml .tei", "column encoding", _read, _recognises, vague=True)]
