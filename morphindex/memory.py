"""How a memory limit is shared between DuckDB and the batch in hand."""

import re
from typing import NamedTuple

from morphindex.errors import OptionError

DEFAULT_LIMIT = "2GB"
# Not all of a query can spill: one word in `context_overlap_within(3)` needs most of this at 40M tokens.
QUERY_LIMIT = "4GB"
_SMALLEST = 750 * 10**6
# The interpreter, the libraries, and the blocks of rows on their way to DuckDB.
_FIXED = 450 * 10**6


class Budget(NamedTuple):
    limit: int

    @classmethod
    def of(cls, limit: str = DEFAULT_LIMIT) -> "Budget":
        found = re.fullmatch(r"(\d+(?:\.\d+)?) *([MGT])(I?)B?", limit.strip().upper())
        size = found and float(found[1]) * (1024 if found[3] else 1000) ** ("MGT".index(found[2]) + 2)
        if not size or size < _SMALLEST:
            raise OptionError(f"--memory-limit is '{limit}'. Give 750MB or more, such as 2GB.")
        return cls(int(size))

    @property
    def database(self) -> int:
        return max(self.limit // 5, 200 * 10**6)

    @property
    def query(self) -> int:
        """For a user's own SQL. DuckDB's limit leaves out some of what it allocates."""
        return (self.limit - _FIXED // 2) * 3 // 4

    @property
    def batch_bytes(self) -> int:
        """Text to take in at once. Byte offsets within a batch are 32-bit, hence the cap."""
        return min((self.limit - _FIXED - self.database) // 11, 10**9)

    @property
    def merge_tokens(self) -> int:
        """The largest segment that an ingest merges, which bounds the wait that one commit can cause."""
        return self.batch_bytes // 6

    @property
    def compact_tokens(self) -> int:
        return min((self.limit - _FIXED - self.database) // 22, 2 * 10**9)
