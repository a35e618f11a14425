"""What every source of snippets offers, and what the search services share: paging, faults and plain text."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError, ServiceError
from morphindex.runtime.arrays import Array
from morphindex.runtime.http import Client, PassingError, UnusableError
from morphindex.text.markup import decoded

# Wikipedia takes queries of 300 characters.
_MAX_QUERY = 250
_JOINERS = re.compile("['\u200c._, -]")

# What `--dry-run` takes a quick and a slow answer to last, in seconds.
_QUICK, _SLOW = 0.3, 2.0
_MAX_FAILURES_IN_A_ROW = 10
_MAX_CHARACTERS = 5_000

BETWEEN_FRAGMENTS = " … "  # no sentence runs across an ellipsis
# No snippet is this long, and the patterns below would be slow on one that was.
MAX_MARKUP = 10_000

_BREAK = re.compile(r"</?(?:br|p|div|li|tr|td|h[1-6])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_SPACED_ELLIPSIS = re.compile(r"\. \. \.|[⋯᠁]")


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
    def join(cls, parts: Sequence[Answers]) -> Answers:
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


# The hits of one query by whatever tells them apart, best first.
Hits = dict[object, Page]


class PartialError(PassingError):
    """An answer that the server marks as incomplete."""

    def __init__(self, message: str, hits: Hits) -> None:
        super().__init__(message)
        self.hits = hits


class Service(Harvester):
    """A search service: one query a word, page by page, and what to do when one fails."""

    page_size: int
    most_hits = 10_000  # where both CirrusSearch and OpenSearch stop paging

    def __init__(self, client: Client, location: str, lang: str, limit: int) -> None:
        if limit > self.most_hits:
            raise OptionError(f"--limit is {limit:,}, but this source gives at most {self.most_hits:,} hits a word.")
        super().__init__(location, lang, limit)
        self.client = client

    @property
    def requests(self) -> int:
        return self.client.requests

    def estimate(self, words: int) -> Estimate:
        requests, pace = words * math.ceil(self.limit / self.page_size), self.client.pace
        return Estimate(requests, requests * (_QUICK + pace.gap), requests * (_SLOW + max(pace.gap, pace.after_slow)))

    def answers(self, words: list[str]) -> Iterator[Answers]:
        failures = 0
        for word in words:
            hits: Hits = {}
            fault = ""
            try:
                self.search(word, hits)
            except ServiceError as error:
                # A firewall may turn away one word, so a single 403 or 404 says nothing about the next.
                if isinstance(error, UnusableError) and (failures or error.status not in (403, 404)):
                    raise
                if isinstance(error, PartialError):
                    add_new(hits, error.hits)
                fault = str(error)
            pages = list(islice(hits.values(), self.limit))
            keys = page_keys(pages)
            yield Answers([Query(word, len(pages), fault)], keys, pages, keys)
            failures = failures + 1 if fault and not hits else 0
            if failures == _MAX_FAILURES_IN_A_ROW and word != words[-1]:
                raise ServiceError(f"{failures} words in a row failed, the last with: {fault}")

    @abstractmethod
    def search(self, word: str, hits: Hits) -> None:
        """Fill `hits`, so that those of earlier pages outlast a fault."""


def add_new(hits: Hits, more: Hits) -> int:
    """Pages are separate searches, so a hit can come twice. Returns how many were new."""
    new = {key: page for key, page in more.items() if key not in hits}
    hits.update(new)
    return len(new)


def page_of(text: str, title: object, url: object) -> Page:
    """A server's strings, bounded in length and without what UTF-8 cannot hold."""
    parts = text, str(title), str(url)
    return Page(*(part[:_MAX_CHARACTERS].replace("\0", " ").encode(errors="replace").decode() for part in parts))


def from_text(snippet: str) -> str:
    return tidy(snippet[:MAX_MARKUP])


def from_html(snippet: str) -> str:
    """Tags go first, so that escaped ones stay text. They leave no space, as a highlight can end within a word."""
    return tidy(decoded(untagged(snippet[:MAX_MARKUP])))


def untagged(text: str) -> str:
    return _TAG.sub("", _BREAK.sub(BETWEEN_FRAGMENTS, text))


def tidy(text: str) -> str:
    return _SPACED_ELLIPSIS.sub("…", " ".join(text.split()))
