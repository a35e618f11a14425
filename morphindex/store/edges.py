"""Edges: digests of the first and the last words of sentences, by which an ingest finds those with a refrain."""

import numpy as np

from morphindex.runtime.arrays import Array, Sentences
from morphindex.store.connection import Store
from morphindex.store.database import Tables, lists_from
lazy from morphindex.store.counting import run_digests

# A refrain has at least this many words. It is in this many distinct sentences, and in one of so many, since ordinary
# turns of phrase also reach any fixed number in a large corpus.
REFRAIN_WORDS = 5
_LEAST_SENTENCES, _ONE_IN = 8, 30_000


def edges_of(segment: int, text: Sentences, ids: Array, copies: Array) -> Tables:
    """Two rows for each sentence that is long enough, and no copy."""
    own = np.flatnonzero((text.lengths >= REFRAIN_WORDS) & ~copies)
    starts = np.append(text.bounds[own], text.bounds[own + 1] - REFRAIN_WORDS)
    edges = (run_digests(text.tokens, starts, starts + REFRAIN_WORDS) >> 32).astype(np.int32)
    edges[len(own) :] ^= -1
    sentences = np.tile(ids[own].astype(np.int32), 2)
    return [("_edges", {"segment": np.full(len(edges), segment), "sentence": sentences, "edge": edges})]


def least_sentences(store: Store) -> int:
    return max(_LEAST_SENTENCES, store.rows("refrains.sentences_with_edges")[0][0] // _ONE_IN)


def note_refrains(store: Store, first: int, stop: int) -> None:
    """Set aside all sentences that have a common edge of the segments in a range."""
    store.run("refrains.add", id=first, stop=stop, least=least_sentences(store))


def refrain_sentences(store: Store) -> Sentences:
    """At least those that have a refrain."""
    return Sentences(*lists_from(store.arrow("refrains.sentences")["words"]))
