"""The one interface of the corpus formats: an open document in, entries out."""

import io
import json
import re
import shutil
import tempfile
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, NamedTuple, cast

from morphindex.errors import InputError
from morphindex.files.reading import (
    MAX_RECORD_CHARACTERS,
    TOO_LONG,
    Lines,
    Runs,
    decode_lines,
    decode_pieces,
    decode_runs,
    decoder_of,
    reading,
)
from morphindex.text.normalisation import ONE_SENTENCE

HEAD_BYTES, _BLOCK_CHARACTERS = 1 << 18, 1 << 16
# Compressed input may expand to this many bytes, or to this many times its size if that is more. Text reaches about 5.
MAX_EXPANDED_BYTES, MAX_EXPANSION = 100_000_000, 200
_EXPANDS = (
    f"expands past the limit, to over {MAX_EXPANDED_BYTES // 10**6} MB and {MAX_EXPANSION} times its size. "
    "If that is meant, unpack it first."
)
_TEXTLESS = "that have no text"
_ENDS = ".!?;…؟۔।॥。！？։።\u037e"
_INNER_END = re.compile(rf"[{_ENDS}][^\w{_ENDS}]*\w")

# Where a record starts, its text, and its other fields as JSON (or an empty string).
Entry = tuple[int, str, str]
Errors = tuple[type[Exception], ...]
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


class Entries(NamedTuple):
    """Many entries, in columns. A format that can give them so needs no loop in Python."""

    positions: Sequence[int]
    texts: Sequence[str]
    fields: Sequence[str]


def in_columns(entries: Iterable[Entry | Entries]) -> Iterator[Entries]:
    """The entries are all of one kind. No block is empty, and a fault is raised only after the entries before it."""
    block, room = [], _BLOCK_CHARACTERS
    try:
        for entry in entries:
            if isinstance(entry, Entries):
                if entry.texts:
                    yield entry
                continue
            block.append(entry)
            if (room := room - len(entry[1]) - len(entry[2]) - 1) <= 0:
                yield Entries(*zip(*block, strict=True))
                block, room = [], _BLOCK_CHARACTERS
    except Exception:
        if block:
            yield Entries(*zip(*block, strict=True))
        raise
    if block:
        yield Entries(*zip(*block, strict=True))


@dataclass(frozen=True)
class Layout:
    """How to find the snippets in a file. What is not given follows from the file, or is the usual."""

    input_format: str | None = None
    unit: str | None = None
    column: tuple[str, ...] = ()
    encoding: str | None = None


@dataclass
class Log:
    """What a reader did that its user may not expect: how often, and where first."""

    counts: Counter[str] = field(default_factory=Counter)
    firsts: dict[str, str] = field(default_factory=dict)
    skipped: int = 0
    mended: int = 0

    def add(self, what: str, name: str, line: int | None = None) -> None:
        if what not in self.firsts:
            self.firsts[what] = name if line is None else f"{name}, line {line:,}"
        self.counts[what] += 1

    def skip(self, name: str, line: int, which: str = _TEXTLESS) -> None:
        self.skipped += 1
        self.add(f"Skipped records {which}", name, line)

    def keep_textless(self) -> None:
        """For a caller that did not skip them after all."""
        del self.counts[f"Skipped records {_TEXTLESS}"]

    def mend(self, name: str, line: int, which: str) -> None:
        self.mended += 1
        self.add(f"Mended records {which}", name, line)

    def absorb(self, later: Log) -> None:
        self.counts.update(later.counts)
        self.firsts = later.firsts | self.firsts
        self.skipped, self.mended = self.skipped + later.skipped, self.mended + later.mended

    @property
    def notes(self) -> list[str]:
        return [f"{what}: {count:,} (first: {self.firsts[what]})." for what, count in self.counts.items()]


class Document:
    """A file, a pipe or a member of an archive, open at its start."""

    def __init__(
        self, raw: IO[bytes], name: str, layout: Layout, log: Log, within: Document | None = None, member: str = ""
    ) -> None:
        self.name, self.layout, self.log, self.within, self.member = name, layout, log, within, member
        self.depth: int = within.depth + 1 if within else 0
        self._raw, self._counted = raw, _Counted(raw, self)
        self._expanded = 0
        self.stream = io.BufferedReader(self._counted, HEAD_BYTES)

    @property
    def outermost(self) -> Document:
        return self.within.outermost if self.within else self

    @property
    def bytes_read(self) -> int:
        return self._counted.size

    @cached_property
    def start(self) -> bytes:
        """The first bytes, which tell the format. They are still to be read."""
        return self.stream.peek()

    @cached_property
    def head(self) -> str:
        """Those bytes as text, whatever their faults."""
        with suppress(UnicodeError):  # reading the lines will tell
            decoder = io.IncrementalNewlineDecoder(decoder_of(self.layout.encoding, "replace"), translate=True)
            return decoder.decode(self.start, final=True).removeprefix("\ufeff")
        return ""

    @cached_property
    def sample(self) -> list[str]:
        """The whole lines of the head, without blanks at their ends."""
        lines = self.head.split("\n")
        return [line.rstrip() for line in (lines[:-1] if len(self.start) == HEAD_BYTES else lines)]

    @cached_property
    def filled(self) -> list[str]:
        """The first lines that are not blank."""
        return list(filter(None, self.sample[:400]))

    def lines(self) -> Lines:
        return decode_lines(self.stream, self.name, self.layout.encoding)

    def runs(self) -> Runs:
        return decode_runs(self.stream, self.name, self.layout.encoding)

    def pieces(self, encoding: str | None = None) -> Iterator[str]:
        """For a format whose lines may have any length. `encoding` is one that the content declares."""
        return (piece for _, piece in decode_pieces(self.stream, self.name, self.layout.encoding or encoding))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For a format that is read from its end. A stream is copied to a temporary file."""
        if not self.within and self._raw.seekable():
            self._counted.size = self._raw.seek(0, io.SEEK_END)
            self._raw.seek(0)
            yield self._raw
            return
        with ExitStack() as stack:
            try:
                shutil.copyfileobj(self.stream, copy := stack.enter_context(tempfile.TemporaryFile()))
                copy.seek(0)
            except OSError as error:
                raise self.error(f"cannot be copied ({error.strerror}). Set $TMPDIR to a folder with room.") from error
            yield copy

    def unpacked(
        self, raw: IO[bytes], name: str, member: str = "", errors: Errors = (), expands: bool = False
    ) -> Document:
        """A document within this one, whose reading may raise `errors`. One that `expands` is held to the limit."""
        inner = Document(raw, name, self.layout, self.log, self, "/".join(filter(None, [self.member, member])))
        inner._counted.errors, inner._counted.expands = errors, expands
        return inner

    def expand(self, size: int) -> None:
        outer = self.outermost
        outer._expanded += size
        if outer._expanded > max(MAX_EXPANDED_BYTES, MAX_EXPANSION * outer.bytes_read):
            raise outer.error(_EXPANDS)

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(self.name, problem, line)


class Format(NamedTuple):
    """A module of `formats` lists its own in FORMATS."""

    name: str
    endings: str
    options: str  # those of the layout that it takes
    read: Callable[[Document], Iterable[Entry | Entries]] | None = None
    recognises: Callable[[Document], object] = lambda document: False  # whether the content plainly is of this format
    unpack: Callable[[Document], Iterable[Document]] | None = None  # in place of `read`, for compression or an archive
    vague: bool = False  # it is recognised only if no other format is, and not against another format's ending


class Gathering[Part]:
    """A record of several lines while it is read, held to the limit."""

    def __init__(self, document: Document) -> None:
        self.parts: list[Part] = []
        self._document, self._start, self._size = document, 0, 0

    def add(self, number: int, line: str, part: Part) -> None:
        if not self.parts:
            self._start, self._size = number, 0
        self._size += len(line)
        if self._size > MAX_RECORD_CHARACTERS:
            raise self._document.error(TOO_LONG, self._start)
        self.parts.append(part)

    def take(self) -> tuple[int, list[Part]]:
        """The number of its first line, and its parts. The next record starts."""
        parts, self.parts = self.parts, []
        return self._start, parts


def paragraphs(document: Document) -> Iterator[tuple[int, list[str]]]:
    """The runs of lines between blank ones, each with the number of its first."""
    held = Gathering[str](document)
    for number, line in document.lines():
        if not line.isspace():
            held.add(number, line, line)
        elif held.parts:
            yield held.take()
    if held.parts:
        yield held.take()


def one_sentence(text: str) -> str:
    """Mark a text that is one sentence, if the text rules might take it for more."""
    return text + ONE_SENTENCE if _INNER_END.search(text) else text


def attributes_of(elements: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, Any]:
    """The attributes of nested elements, outermost first. A name that is taken gets its element's before it: s_id."""
    fields: dict[str, str] = {}
    for element, attributes in elements:
        for name, value in attributes.items():
            fields[f"{element}_{name}" if name in fields else name] = value
    return fields


class _Counted(io.RawIOBase):
    """Reads whole blocks, and counts them. So a pipe's head is as long as a file's, and system calls are few."""

    def __init__(self, source: IO[bytes], document: Document) -> None:
        # In a cycle, the buffers of a folder's files would pile up until a full collection.
        self._source, self._document = source, cast(Document, weakref.proxy(document))
        self._ahead: deque[memoryview] = deque()
        self.size = 0
        self.errors: Errors = ()
        self.expands = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead:
            self._read_ahead()
        block = self._ahead.popleft()
        if len(block) > len(buffer):
            self._ahead.appendleft(block[len(buffer) :])
            block = block[: len(buffer)]
        buffer[: len(block)] = block
        return len(block)

    def _read_ahead(self) -> None:
        """Expand two blocks of input at once. Past the limit they are then refused before their text costs any work."""
        packed, start = self._document.within if self.expands else None, self.size
        stop = packed.bytes_read + 2 * HEAD_BYTES if packed else 0
        self._ahead.append(memoryview(self._block()))
        while packed and packed.bytes_read < stop and (block := self._block()):
            self._ahead.append(memoryview(block))
            if self.size - start > MAX_EXPANDED_BYTES:
                raise self._document.error(_EXPANDS)

    def _block(self) -> bytes:
        with reading(self._document.name, *self.errors):
            block = self._source.read(HEAD_BYTES)
        self.size += len(block)
        if self.expands:
            self._document.expand(len(block))
        return block
