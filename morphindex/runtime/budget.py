"""How a memory limit is shared out."""

from collections.abc import Iterator
from typing import NamedTuple

from morphindex.errors import OptionError
from morphindex.settings import Default, bytes_in

_SMALLEST = 750 * 10**6
# The interpreter, the libraries, and the blocks of rows on their way to DuckDB.
_FIXED = 450 * 10**6
# A larger batch takes more memory, and is no quicker for a small index.
_BATCH = 128 * 10**6
# What a query holds for each distinct word, in arrays; and the least that must be left for blocks of work.
_WORD_BYTES, _LEAST_ROOM = 80, 30 * 10**6


class Budget(NamedTuple):
    """Between DuckDB, the vocabulary and the work in hand."""

    limit: int

    @classmethod
    def of(cls, limit: str = Default.memory_limit) -> Budget:
        if (size := bytes_in(limit)) < _SMALLEST:
            raise OptionError(f"--memory-limit is '{limit}'. Give 750MB or more, such as 2GB.")
        return cls(size)

    @property
    def database(self) -> int:
        return max(self.limit // 5, 200 * 10**6)

    @property
    def query(self) -> int:
        """For a user's own SQL. DuckDB's limit leaves out some of what it allocates."""
        return (self.limit - _FIXED // 2) * 3 // 4

    @property
    def batch_bytes(self) -> int:
        """Text to take in at once."""
        return min(self.largest_batch, _BATCH)

    @property
    def largest_batch(self) -> int:
        """Byte offsets within a batch are 32-bit, hence the cap."""
        return min((self.limit - _FIXED - self.database) // 9, 10**9)

    def batches(self, stored: int) -> Iterator[int]:
        """The bytes of each batch, for an index of this size. Each is checked against it, so they grow as it does."""
        while True:
            yield (size := min(self.batch_bytes * max(stored // (2 * _BATCH), 1), self.largest_batch))
            stored += size

    @property
    def merge_tokens(self) -> int:
        """The largest segment that an ingest merges, which bounds the wait that one commit can cause."""
        return self.batch_bytes // 6

    @property
    def compact_tokens(self) -> int:
        return min((self.limit - _FIXED - self.database) // 30, 2 * 10**9)

    def room(self, words: int, each: int = 0, held: int = 0, advice: str = "") -> int:
        """The bytes left for blocks of work, beside a vocabulary, `each` more for a word, and what is `held`."""
        held += words * (_WORD_BYTES + each)
        if (left := self.limit - _FIXED - self.database - held) < _LEAST_ROOM:
            needed = max((least := _FIXED + held + _LEAST_ROOM) * 5 // 4, least + 200 * 10**6)
            raise OptionError(
                f"With {words:,} distinct words, this needs more memory. "
                f"{f'{advice}, or give' if advice else 'Give'} --memory-limit {needed // 10**8 + 1}00MB."
            )
        return left
