"""Why a query's results differ between two stemmers: its words that are responsible, and what they match."""

from collections.abc import Mapping
from itertools import product
from math import log2
from typing import NamedTuple

from morphindex.search.bm25 import Analyser, Hits, Searcher, words_at

TOP = 10
_MOST_WORDS = 3


class SearchRun(NamedTuple):
    searcher: Searcher
    hits: list[Hits]  # for each query

    @property
    def stemmer(self) -> str:
        return self.searcher.analyser.name


class Cause(NamedTuple):
    words: tuple[str, ...]
    gained: tuple[str, ...]
    lost: tuple[str, ...]


def cause_of(
    query: int, before: SearchRun, after: SearchRun, rising: Mapping[int, int], falling: Mapping[int, int]
) -> Cause:
    """It takes the document that rose most and the one that fell most, and the words that do most to swap them.

    The moves of the documents in `rising` and `falling` come first, each with its weight there.
    """
    texts = before.searcher.texts
    old, new = before.hits[query], after.hits[query]
    riser, faller = _riser(old, new, rising), _riser(new, old, falling)
    asked = words_at(texts.queries, query)

    def lead(run: SearchRun, word: int) -> float:
        """What a word gives the one over the other, as a share of the best score."""
        scores = run.searcher.scores(word) * asked.count(word)
        up, down = (0 if at is None else float(scores[at]) for at in (riser, faller))
        return (up - down) / (run.hits[query].top_score or 1)

    shifts = {word: lead(after, word) - lead(before, word) for word in dict.fromkeys(asked)}
    ranked = sorted(shifts, key=shifts.__getitem__, reverse=True)
    words = [word for word in ranked[:_MOST_WORDS] if shifts[word] >= shifts[ranked[0]] / 2 > 0]
    gained = _matched_only(words, riser, after.searcher, before.searcher)
    lost = _matched_only(words, faller, before.searcher, after.searcher)
    return Cause(*(tuple(texts.words[word] for word in own) for own in (words, gained, lost)))


def _riser(before: Hits, after: Hits, weights: Mapping[int, int]) -> int | None:
    old, new = ({at: 1 / log2(rank) for rank, at in enumerate(hits.best[:TOP], 2)} for hits in (before, after))
    rises = {at: rise for at in new if (rise := new[at] - old.get(at, 0)) > 0}
    return max(rises, key=lambda at: (weights.get(at, 0) * rises[at], rises[at]), default=None)


def _matched_only(words: list[int], document: int | None, searcher: Searcher, other: Searcher) -> list[int]:
    """A document's words that some of a query's match under one stemmer, and not under the other."""
    if document is None:
        return []

    held = dict.fromkeys(words_at(searcher.texts.documents, document))
    pairs = (pair for pair in product(words, held) if _alike(searcher.analyser, *pair))
    return list(dict.fromkeys(own for word, own in pairs if not _alike(other.analyser, word, own)))[:_MOST_WORDS]


def _alike(analyser: Analyser, word: int, other: int) -> bool:
    """Whether one finds the other, or half of its terms rank it."""
    shared = set(analyser.terms[word]).intersection(analyser.terms[other])
    return any(map(analyser.matches, shared)) or 2 * len(shared) >= len(analyser.terms[word])
