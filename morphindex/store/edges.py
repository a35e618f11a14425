"""Edges: digests of the first and the last words of sentences, by which an ingest finds those with a refrain."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce

import numpy as np

from morphindex.runtime.arrays import Array, Sentences
from morphindex.store.connection import Store
from morphindex.store.database import Tables, lists_from, numbers_from
lazy from morphindex.store.counting import run_digests

# A refrain has at least this many words. It is in this many distinct sentences, and in one of so many, since ordinary
# turns of phrase also reach any fixed number in a large corpus.
REFRAIN_WORDS = 5
_LEAST_SENTENCES, _ONE_IN = 8, 30_000
# Chance then gives a digest a seventeenth of the sentences that make it common. Queries go by the words.
_EDGE_BITS = 20


def edges_of(segment: int, text: Sentences, ids: Array, copies: Array) -> Tables:
    """Two rows for each sentence that is long enough, and no copy."""
    own = np.flatnonzero((text.lengths >= REFRAIN_WORDS) & ~copies)
    edges, sentences = _edges(text, own), np.tile(ids[own].astype(np.int32), 2)
    return [("_edges", {"segment": np.full(len(edges), segment), "sentence": sentences, "edge": edges})]


def _edges(text: Sentences, chosen: Array) -> Array:
    """The first of each of these sentences, and then the last of each."""
    starts = np.append(text.bounds[chosen], text.bounds[chosen + 1] - REFRAIN_WORDS)
    digests = run_digests(text.tokens, starts, starts + REFRAIN_WORDS)
    digests[len(chosen) :] ^= -1
    return digests.astype(np.int32) & (1 << _EDGE_BITS) - 1


def _least(sentences_with_edges: int) -> int:
    return max(_LEAST_SENTENCES, sentences_with_edges // _ONE_IN)


def least_sentences(store: Store) -> int:
    return _least(store.rows("refrains.sentences_with_edges")[0][0])


def with_common_edges(pieces: Callable[[], Iterable[Sentences]]) -> tuple[Sentences, int]:
    """As `refrain_sentences` and `least_sentences`, of a text of distinct sentences."""

    def edged() -> Iterator[tuple[Sentences, Array, Array]]:
        for text in pieces():
            yield text, (own := np.flatnonzero(text.lengths >= REFRAIN_WORDS)), _edges(text, own)

    counts = reduce(np.add, (np.bincount(edges, minlength=1 << _EDGE_BITS) for _, _, edges in edged()))
    common = counts >= (least := _least(int(counts.sum()) // 2))
    found = [text.take(own[common.take(edges).reshape(2, -1).any(axis=0)]) for text, own, edges in edged()]
    return Sentences.join(found), least


def common_edges(store: Store) -> dict[str, Array]:
    counts = np.zeros(1 << _EDGE_BITS, np.int64)
    for part in store.arrow("refrains.edges").to_batches(1 << _EDGE_BITS):
        np.add.at(counts, numbers_from(part["edge"]) % len(counts), 1)
    return {"edge": np.flatnonzero(counts >= least_sentences(store)).astype(np.int32)}


def note_refrains(store: Store) -> None:
    """Set aside the sentences that have a common edge. It follows any change to the edges."""
    if len((common := common_edges(store))["edge"]):
        store.run("refrains.add", common=common)


def refrain_sentences(store: Store) -> Sentences:
    """At least those that have a refrain."""
    return Sentences(*lists_from(store.arrow("refrains.sentences")["words"]))
