"""Counting n-grams. Where the memory cannot hold them all, each pass over the text counts a share."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from morphindex.runtime.arrays import Array, marks
from morphindex.store.corpus import Corpus
from morphindex.usage.hits import CorpusHits, HitBlocks

# The room that an occurrence takes while it is counted, for each number of its key.
_KEY_BYTES = 48
_MODULUS = 1_000_003


class Grams:
    """The runs of words that some terms mark. A run's key packs its classes into as few numbers as hold them.

    An array of keys has a column for each run.
    """

    def __init__(self, corpus: Corpus, terms: list[Array]) -> None:
        self._hits, self._targets = HitBlocks(corpus, terms), corpus.targets or corpus.identity
        self._bits, self._length = self._targets.size.bit_length() or 1, len(terms)
        self._places = list(batched(range(len(terms)), 63 // self._bits, strict=False))
        most = min(int(corpus.postings.frequency.sum(where=term)) for term in terms)
        self._passes = most * _KEY_BYTES * len(self._places) // corpus.store.room + 1

    def counted(self, least: int) -> Iterator[tuple[Array, Array]]:
        """The distinct keys with at least so many occurrences, and those, a share at a time."""
        for share in range(self._passes):
            yield _counted(np.hstack([self._share(self._keys(hits), share) for hits in self._hits]), least)

    def words(self, keys: Array) -> Array:
        """A row of classes for each key."""
        words = np.empty((keys.shape[1], self._length), np.int64)
        for numbers, places in zip(keys, self._places, strict=True):
            for step, place in enumerate(reversed(places)):
                words[:, place] = numbers >> step * self._bits & (1 << self._bits) - 1
        return words

    def tokens(self, known: Array) -> Iterator[tuple[Array, Array]]:
        """For each occurrence of these distinct keys: its key's place among them, and its snippet."""
        for hits in self._hits:
            rows, places = _places_among(known, self._keys(hits))
            yield places, hits.take(rows).snippets

    def _keys(self, hits: CorpusHits) -> Array:
        keys, tokens = np.zeros((len(self._places), len(hits.starts)), np.int64), hits.sentences.text.tokens
        tokens = self._targets.of(tokens)
        for numbers, places in zip(keys, self._places, strict=True):
            for place in places:
                numbers <<= self._bits
                numbers |= tokens[place:].take(hits.starts)
        return keys

    def _share(self, keys: Array, share: int) -> Array:
        if self._passes == 1:
            return keys
        mixed = (keys.sum(axis=0).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)).astype(np.uint32)
        return keys[:, mixed % np.uint32(self._passes) == share]


def _counted(keys: Array, least: int) -> tuple[Array, Array]:
    if len(keys) == 1:
        keys.sort()
    else:
        keys = keys[:, _ranks(keys).argsort()]
    edges = np.flatnonzero(
        np.concatenate([[True], (keys[:, 1:] != keys[:, :-1]).any(axis=0), [True]])[: keys.shape[1] + 1]
    )
    firsts, counts = edges[:-1], np.diff(edges)
    if least > 1:
        firsts, counts = firsts[counts >= least], counts[counts >= least]
    return keys[:, firsts], counts


def _ranks(keys: Array) -> Array:
    """One number for each key, in their order."""
    ranks = keys[0]
    for numbers in keys[1:]:
        ranks = np.unique(ranks, return_inverse=True)[1] << 32 | np.unique(numbers, return_inverse=True)[1]
    return ranks


def _places_among(known: Array, keys: Array) -> tuple[Array, Array]:
    """The keys that are among the distinct `known` ones, and their places there."""
    # A table of remainders turns most keys away, which spares them the search.
    rows = np.flatnonzero(marks(known.sum(axis=0) % _MODULUS, _MODULUS).take(keys.sum(axis=0) % _MODULUS))
    listed, asked = np.split(_ranks(np.hstack([known, keys[:, rows]])), [known.shape[1]])
    order = np.argsort(listed)
    found = order.take(listed.take(order).searchsorted(asked), mode="clip")
    equal = listed.take(found) == asked
    return rows[equal], found[equal].astype(np.int32)
