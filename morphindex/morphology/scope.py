"""How much of a corpus a morphology or a repair rests on. The version of its stemmer records that."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from morphindex.store.connection import Store
from morphindex.store.stems import stored_stemmers

# A block has one unseen word for this many bytes of the limit.
_LIMIT_A_WORD = 100_000
# So many of a sample's words are judged by analogy at once.
TURN_WORDS = 5000

_SUFFIX = re.compile(r", from (\d+) words and (\d+) tokens within (\d+) bytes")


class Scope(NamedTuple):
    """The most frequent words of a corpus, and a sample of its text."""

    words: int
    tokens: int
    limit: int | None = None  # the memory limit, if a higher one would allow more
    pairs: int | None = None  # of words that differ in an affix, the most that fit
    roomy: bool = False  # whether an unpacked lexicon fits too

    def marked(self, version: str) -> str:
        suffix = f", from {self.words} words and {self.tokens} tokens within {self.limit} bytes"
        return version if self.limit is None else version + suffix

    def notes(self, subject: str) -> tuple[str, ...]:
        if self.limit is None:
            return ()
        return (
            f"{subject} rests on the {self.words:,} most frequent words and about {self.tokens:,} tokens, to stay "
            f"within {self.limit / 10**6:,.0f} MB. A higher --memory-limit takes in more.",
        )


def stored_scope(store: Store, name: str, version: str) -> Scope | None:
    """That of the stored stems, if they are of this version and the budget allows no better. Sizes of 0 mean all."""
    stored = stored_stemmers(store).get(name)
    if stored and stored.version == version:
        return Scope(0, 0)
    found = _SUFFIX.fullmatch(stored.version.removeprefix(version)) if stored else None
    if found and int(found[3]) >= store.budget.limit:
        return Scope(int(found[1]), int(found[2]), int(found[3]))
    return None


def word_blocks(store: Store, count: int) -> Iterator[slice]:
    """Runs of words that can be analysed at once."""
    size = store.budget.limit // _LIMIT_A_WORD
    return (slice(start, start + size) for start in range(0, count, size))
