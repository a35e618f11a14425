"""Records as batches of packed text, with a digest of each."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import chain, compress
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from morphindex.files.document import Log
from morphindex.runtime.arrays import Texts, bounds_of
from morphindex.text.scanner import BLOCK_BYTES
from morphindex.text.tokeniser import Tokenised, Tokeniser

# What Python and DuckDB spend on a record beside its text, in bytes of text.
_RECORD_OVERHEAD = 60


class Records(NamedTuple):
    """`Entries` with the names of their sources."""

    sources: Sequence[str]
    positions: Sequence[int]
    texts: Sequence[str]
    fields: Sequence[str]

    def part(self, rows: slice) -> Records:
        return Records(self.sources[rows], self.positions[rows], self.texts[rows], self.fields[rows])


@dataclass
class Batch:
    sources: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    text: bytearray = field(default_factory=bytearray)  # UTF-8, end to end
    sizes: list[int] = field(default_factory=list)
    metadata: list[bytes] = field(default_factory=list)
    digests: bytearray = field(default_factory=bytearray)  # 16 bytes for each text
    empty: int = 0  # records without text, which the lists leave out
    full: bool = False  # if not, it is the last
    tokenised: Future[Tokenised] | None = None  # under way since the texts were read


def batches_of(
    records: Iterable[Records], sizes: Iterator[int], lang: str | None = None, log: Log | None = None
) -> Iterator[Batch]:
    """With a language, other threads tokenise the texts meanwhile, in the hope that most of them are new."""
    sizes, full = chain([first_size := next(sizes)], sizes), True
    blocks = chain.from_iterable(_weighed(block, first_size // 16) for block in records)
    while full:
        batch, room, tokeniser = Batch(), next(sizes), Tokeniser(lang) if lang else None
        # A character is seldom more than three bytes.
        while room > 0 and (block := _taken(blocks, min(room, 2 * BLOCK_BYTES) // 3)):
            first, texts = len(batch.sizes), _add_records(batch, block, log)
            room -= len(texts.data) + sum(map(len, batch.metadata[first:]))
            room -= _RECORD_OVERHEAD * (len(batch.sizes) - first)
            if tokeniser:
                tokeniser.feed(*texts)
        batch.full = full = room <= 0
        if tokeniser and batch.sizes:
            batch.tokenised = tokeniser.close()
        del tokeniser
        if batch.sizes or batch.empty:
            yield batch


def _weighed(block: Records, most: int) -> Iterator[tuple[Records, int]]:
    """In parts of at most so many characters, or of one record, each with its number of them."""
    count = len(block.texts)
    weight = sum(map(len, block.texts)) + sum(map(len, block.fields)) + count * _RECORD_OVERHEAD // 3
    if weight > most and count > 1:
        for half in slice(count // 2), slice(count // 2, None):
            yield from _weighed(block.part(half), most)
    else:
        yield block, weight


def _taken(blocks: Iterator[tuple[Records, int]], characters: int) -> Records | None:
    taken = []
    for block, weight in blocks:
        taken.append(block)
        if (characters := characters - weight) <= 0:
            break
    return Records._make(list(chain(*column)) for column in zip(*taken, strict=True)) if taken else None


def _add_records(batch: Batch, records: Records, log: Log | None) -> Texts:
    """A column at a time, which leaves the loops to compiled code. Returns the texts that were added."""
    records = records._replace(texts=list(map(str.strip, records.texts)))
    if not all(records.texts):
        batch.empty += records.texts.count("")
        records = Records._make(list(compress(column, records.texts)) for column in records)
    sources, positions, texts, fields = records
    try:
        encoded, metadata = list(map(str.encode, texts)), list(map(str.encode, fields))
    except UnicodeEncodeError:
        mended = [(_whole(text), _whole(own)) for text, own in zip(texts, fields, strict=True)]
        for source, position, old, new in zip(sources, positions, zip(texts, fields, strict=True), mended, strict=True):
            if log and old != new:
                log.mend(source, position, "that had half of a character, such as a cut emoji")
        texts = tuple(text for text, _ in mended)
        encoded, metadata = list(map(str.encode, texts)), [own.encode() for _, own in mended]
    batch.sources += sources
    batch.positions += positions
    batch.text += (data := b"".join(encoded))
    batch.sizes += (sizes := list(map(len, encoded)))
    offsets = bounds_of(np.fromiter(sizes, np.int64, len(sizes)))
    batch.metadata += metadata
    # Composed and decomposed accents spell the same snippet. Nothing composes below U+0300, which starts with 0xCC.
    highest = np.maximum.reduceat(packed := np.frombuffer(data, np.uint8), offsets[:-1])
    for at in np.flatnonzero(highest >= 0xCC).tolist():
        if (composed := normalize("NFC", texts[at])) is not texts[at]:
            encoded[at] = composed.encode()
    batch.digests += _digests(encoded)
    return Texts(packed, offsets)


def _digests(texts: list[bytes]) -> bytes:
    """The first half of each SHA-256. Copying a hash's state is quicker than setting one up."""
    copy, found = sha256().copy, []
    for text in texts:
        state = copy()
        state.update(text)
        found.append(state.digest())
    return np.frombuffer(b"".join(found), "V16")[::2].tobytes()


def _whole(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
