"""BM25 over texts whose words each stand for some terms."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import bm25s
import numpy as np

from morphindex.runtime.arrays import Array, Sentences, Texts, bounds_of, distinct, sparse_rows
from morphindex.text.tokeniser import tokenise

K1, B = 1.2, 0.75


class Worded(NamedTuple):
    """Documents and queries, each as one run of indexes into `words`."""

    words: list[str]
    documents: Sentences
    queries: Sentences

    @classmethod
    def of(cls, documents: list[str], queries: list[str], lang: str) -> Worded:
        found = tokenise(*Texts.of([text.encode(errors="replace") for text in (*documents, *queries)]), lang)
        bounds = found.sentences.bounds[found.texts.searchsorted(np.arange(found.size + 1))]
        texts, is_query = Sentences(found.sentences.tokens, bounds), np.arange(found.size) >= len(documents)
        return cls(found.words.tolist(), texts.select(~is_query), texts.select(is_query))


def words_at(texts: Sentences, at: int) -> list[int]:
    return texts.tokens[texts.bounds[at] : texts.bounds[at + 1]].tolist()


class Analyser(NamedTuple):
    name: str
    terms: Sequence[Sequence[str]]  # for each word
    matches: Callable[[str], bool] = bool  # whether a term finds documents, rather than only ranks them


class Hits(NamedTuple):
    best: list[int]  # documents, in order
    matched: int
    top_score: float


class Searcher:
    def __init__(self, texts: Worded, analyser: Analyser) -> None:
        """Only the terms of the queries are indexed."""
        self.texts, self.analyser = texts, analyser
        asked, terms = distinct(texts.queries.tokens).tolist(), analyser.terms
        numbers = {term: at for at, term in enumerate(dict.fromkeys(term for word in asked for term in terms[word]))}
        self._asked = {word: [numbers[term] for term in terms[word]] for word in asked}
        self._matches = list(map(analyser.matches, numbers))
        ids = np.fromiter(map(numbers.get, chain.from_iterable(terms), repeat(-1)), np.int32)
        kept = bounds_of(ids >= 0)[bounds_of(list(map(len, terms)))]
        counts = _counts(texts.documents, len(terms)) @ _counts(Sentences(ids[ids >= 0], kept), len(numbers))
        self._engine = _engine(counts.tocsc(), texts.documents.lengths)

    def search(self, query: int, depth: int, grades: Mapping[int, int]) -> Hits:
        """Of equal scores the lower grade comes first, so that no tie earns credit."""
        asked = [term for word in words_at(self.texts.queries, query) for term in self._asked[word]]
        scores = self._engine.get_scores_from_ids([term for term in asked if self._matches[term]])
        matched = found = np.flatnonzero(scores > 0)
        if ranking := [term for term in asked if not self._matches[term]]:
            scores += self._engine.get_scores_from_ids(ranking)
        scores = scores[found].astype(np.float32)  # so that the order of a sum breaks no tie
        if len(found) > depth:
            kept = scores >= np.partition(scores, -depth)[-depth]
            found, scores = found[kept], scores[kept]
        order = np.lexsort((list(map(grades.get, found.tolist(), repeat(0))), -scores))
        return Hits(found[order[:depth]].tolist(), len(matched), float(scores.max(initial=0)))

    def scores(self, word: int) -> Array:
        """What a word of a query gives each document."""
        return self._engine.get_scores_from_ids(self._asked[word])


def _counts(texts: Sentences, width: int) -> Any:
    return sparse_rows(np.ones(len(texts.tokens)), texts.tokens, texts.bounds, width)


def _engine(counts: Any, lengths: Array) -> Any:
    """With Lucene's weights. bm25s's own indexing takes a length in terms rather than words, a document at a time."""
    holding = np.diff(counts.indptr)
    rarity = np.log1p((len(lengths) - holding + 0.5) / (holding + 0.5))
    saturation = K1 * (1 - B + B * lengths / lengths.mean())
    weights = np.repeat(rarity, holding) * counts.data / (counts.data + saturation[counts.indices])
    engine = bm25s.BM25(dtype="float64")
    engine.scores = {"data": weights, "indices": counts.indices, "indptr": counts.indptr, "num_docs": len(lengths)}
    engine.nonoccurrence_array = None
    return engine
