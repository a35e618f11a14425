"""A tree of elements as paragraphs, gathered while lxml parses it."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from morphindex.readers.document import Document, Entry, attributes_of, one_sentence, to_json
from morphindex.readers.files import MAX_RECORD_CHARACTERS, TOO_LONG
from morphindex.text.markup import unbroken

_MAX_DEPTH = 2000
_MAX_FIELD = 1000
_CHARSET = re.compile(r"""<(?:meta[^<>]{1,200}charset|\?xml[^<>]{1,200}encoding)=["']?([\w-]+)""", re.IGNORECASE)


def declared_text(document: Document) -> Iterator[str]:
    """In the encoding that it declares. As in a browser, a byte-order mark outweighs that, and Latin-1 is cp1252."""
    encoding = None
    if not document.start.startswith(codecs.BOM_UTF8) and (found := _CHARSET.search(document.head, 0, 4096)):
        with suppress(LookupError):
            name = codecs.lookup(found[1]).name
            encoding = {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": None}.get(name, name)
    return (piece for _, piece in document.pieces(encoding))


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
class Element:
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
        self.open = [Element("", Role.BLOCK, {}, shown)]
        self.parts: list[str] = []
        self._entries: list[Entry] = []
        self._count = self._size = 0
        self._glued = False

    def element(self, name: str, attributes: dict[str, str]) -> Element:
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
