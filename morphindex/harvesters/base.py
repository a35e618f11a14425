"""What every source of snippets offers."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

import numpy as np

from morphindex.arrays import Array

# Wikipedia takes queries of 300 characters.
_MAX_QUERY = 250
_JOINERS = re.compile("['\u200c._, -]")


class Page(NamedTuple):
    """A snippet, and where it was found."""

    text: str
    title: str
    url: str
    metadata: str = ""  # the other fields of a file's record, as JSON


class Query(NamedTuple):
    word: str
    hits: int
    fault: str = ""  # why the hits may not be all


class Answers(NamedTuple):
    """Some queries with their hits. Many hits can share a page, so a hit is only the key of its page."""

    queries: list[Query]
    hits: Array  # query by query, best first
    pages: list[Page]  # those that no earlier answers of this run have brought
    keys: Array  # of `pages`

    @classmethod
    def join(cls, parts: Sequence["Answers"]) -> "Answers":
        queries, hits, pages, keys = zip(*parts, strict=True)
        return cls(list(chain(*queries)), np.concatenate(hits), list(chain(*pages)), np.concatenate(keys))

    @property
    def weight(self) -> int:
        """The work of storing them, in characters of text."""
        return sum(len(page.text) + len(page.metadata) for page in self.pages) + 8 * len(self.hits)


class Estimate(NamedTuple):
    requests: int  # if every word has hits up to the limit, and no request is repeated
    seconds: float | None
    seconds_if_slow: float | None


class Harvester(ABC):
    """One place to search."""

    def __init__(self, location: str, lang: str, limit: int) -> None:
        self.location, self.lang, self.limit = location, lang, limit
        self.notes: list[str] = []
        self.files: list[str] = []  # those that it reads

    @property
    def requests(self) -> int:
        """How many have been sent."""
        return 0

    def askable(self, words: list[str]) -> list[str]:
        """The words that can be searched for. Any other sign could be an operator of the query language."""
        return [
            word
            for word in words
            if len(word) <= _MAX_QUERY
            and word[:1].isalnum()
            and all(unicodedata.category(sign)[0] in "LMN" for sign in _JOINERS.sub("", word))
        ]

    @abstractmethod
    def estimate(self, words: int) -> Estimate: ...

    @abstractmethod
    def answers(self, words: list[str]) -> Iterator[Answers]:
        """Answer the words in order. A ServiceError means that the rest cannot be asked now."""


def keys_of(contents: Iterator[bytes]) -> Array:
    """64 bits of each one's SHA-256."""
    return np.frombuffer(b"".join(sha256(content).digest()[:8] for content in contents), "<i8")


def page_keys(pages: list[Page]) -> Array:
    return keys_of("\0".join(page).encode() for page in pages)
