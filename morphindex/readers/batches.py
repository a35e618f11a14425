"""Records gathered into batches of bounded size, each text with the digest that identifies it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from unicodedata import normalize

import numpy as np

from morphindex.arrays import bounds_of
from morphindex.readers.corpus import Record
from morphindex.readers.document import Log
from morphindex.text.scanner import BLOCK_BYTES, Scanner

# What Python and DuckDB spend on a record beside its text, in bytes of text.
_RECORD_OVERHEAD = 60


@dataclass
class Batch:
    sources: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    text: bytearray = field(default_factory=bytearray)  # UTF-8, end to end
    sizes: list[int] = field(default_factory=list)
    metadata: list[bytes] = field(default_factory=list)
    digests: bytearray = field(default_factory=bytearray)  # 16 bytes for each text
    empty: int = 0  # records without text, which the lists leave out
    scanner: Scanner | None = None  # at work on the texts since they were read


def batches_of(
    records: Iterable[Record], batch_bytes: int, lang: str | None = None, log: Log | None = None
) -> Iterator[Batch]:
    """With a language, a second thread scans the texts meanwhile, in the hope that most of them are new."""
    batch, size, fed, fed_bytes = Batch(), 0, 0, 0

    def feed() -> tuple[int, int]:
        if lang:
            batch.scanner = batch.scanner or Scanner(lang)
            batch.scanner.feed(np.frombuffer(batch.text[fed_bytes:], np.uint8), bounds_of(batch.sizes[fed:]))
        return len(batch.sizes), len(batch.text)

    for source, position, text, metadata in records:
        text = text.strip()
        if not text:
            batch.empty += 1
            continue
        try:
            encoded, fields = text.encode(), metadata.encode()
        except UnicodeEncodeError:
            text, metadata = (
                part.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for part in (text, metadata)
            )
            encoded, fields = text.encode(), metadata.encode()
            if log:
                log.mend(source, position, "that had half of a character, such as a cut emoji")
        batch.sources.append(source)
        batch.positions.append(position)
        batch.text += encoded
        batch.sizes.append(len(encoded))
        batch.metadata.append(fields)
        composed = normalize("NFC", text)  # composed and decomposed accents spell the same snippet
        batch.digests += sha256(encoded if composed is text else composed.encode()).digest()[:16]
        size += len(encoded) + len(fields) + _RECORD_OVERHEAD
        if size >= batch_bytes:
            feed()
            yield batch
            batch, size, fed, fed_bytes = Batch(), 0, 0, 0
        elif len(batch.text) - fed_bytes > BLOCK_BYTES:
            fed, fed_bytes = feed()
    if batch.sizes or batch.empty:
        feed()
        yield batch
