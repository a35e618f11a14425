"""The words that stand near a word, or nearer to one of two."""

import re
from typing import NamedTuple

import numpy as np

from morphindex.errors import OptionError
from morphindex.results import Collocate, Preference, Table
from morphindex.runtime.arrays import Array, blocks, ranges
from morphindex.settings import ASSOCIATIONS, MAX_SPAN, Default, at_least, one_of
from morphindex.store.corpus import Corpus
from morphindex.usage.association import associations, log_likelihood, log_ratio
from morphindex.usage.hits import CorpusHits, CorpusQuery, find_hits
from morphindex.usage.ranking import MAX_ROWS, best_first, cut_note, rows_of

_BLOCK_TOKENS = 1_000_000
# MI is highest for the rarest words. So by default it needs a pair for each so many tokens of the word, up to a floor.
_TOKENS_FOR_A_PAIR = 100
# A collocate prefers a word if it stands this many times as often near it.
_PREFERENCE = 2
SHARED = "both"


class SpanOptions(NamedTuple):
    left: int
    right: int
    by: str
    min_count: int | None
    limit: int | None
    exact: bool


class _Surroundings:
    """What stands within the span of a query's hits."""

    def __init__(self, corpus: Corpus, word: str, options: SpanOptions) -> None:
        query, self.options = CorpusQuery.of(corpus, word), options
        self.targets, self.label, self.tokens = corpus.targets or corpus.identity, query.label, 0
        near, self._store = np.zeros(len(self.targets.classes), np.int64), corpus.store
        for hits in find_hits(corpus, query, options.exact):
            _add_span(near, hits, options.left, options.right)
            self.tokens += len(hits.starts)
        self.together = self.targets.totals(near)
        self.frequency = self.targets.totals(corpus.postings.frequency)
        rare = min(-(-self.tokens // _TOKENS_FOR_A_PAIR), Default.min_count) if options.by == "mi" else 1
        self.floor = options.min_count or max(rare, 1)

    def scores(self, ids: Array) -> dict[str, Array]:
        span, together = self.options.left + self.options.right, self.together[ids]
        found = associations(together, self.tokens, self.frequency[ids], span, int(self.frequency.sum()))
        return found | {"together": together}

    def ranked_scores(self) -> Array:
        """By id, or NaN for one that is not listed. G² is high for a word that avoids this one too."""
        scores = self.scores(ids := np.flatnonzero(self.together >= self.floor))
        kept = scores["mi"] > 0 if self.options.by == "log_likelihood" else slice(None)
        spread = np.full(len(self.together), np.nan)
        spread[ids[kept]] = scores[self.options.by][kept]
        return spread

    def best(self, scores: Array) -> tuple[Array, list[str], int]:
        """The first ids, their labels, and how many have a score."""
        ids = np.flatnonzero(~np.isnan(scores))
        best, words = best_first(
            self._store, scores[ids], self.options.limit, lambda places: self.targets.labels(ids[places])
        )
        return ids[best], words, len(ids)

    @property
    def note(self) -> str:
        floor = f" Collocates with fewer than {self.floor} pairs are left out." * (self.floor > 1)
        return f"'{self.label}' occurs {'once' if self.tokens == 1 else f'{self.tokens:,} times'}.{floor}"


def checked_span(options: SpanOptions) -> SpanOptions:
    at_least("--left", options.left, 0, MAX_SPAN)
    at_least("--right", options.right, 0, MAX_SPAN)
    at_least("--min-count", options.min_count, 1)
    at_least("--limit", options.limit, 1, MAX_ROWS)
    if not options.left + options.right:
        raise OptionError("--left and --right are both 0. Give a span of at least one word.")
    names = {name.replace("_", ""): name for name in ASSOCIATIONS}
    one_of("--by", by := names.get(re.sub("[-_ ]", "", str(options.by).lower()), options.by), ASSOCIATIONS)
    return options._replace(by=by)


def collocates(corpus: Corpus, word: str, options: SpanOptions) -> Table[Collocate]:
    near = _Surroundings(corpus, word, options)
    ids, words, total = near.best(near.ranked_scores())
    figures = near.scores(ids) | {"frequency": near.frequency[ids]}
    rows = rows_of(Collocate, words, *(figures[name] for name in Collocate._fields[1:]))
    return Table.of(Collocate, rows, [near.note, *cut_note(len(ids), total), *corpus.spelling_notes([word])], total)


def contrast(corpus: Corpus, pair: tuple[str, str], options: SpanOptions) -> Table[Preference]:
    """What the two share, by the lower of its scores, and then what each prefers, by its score with that word."""
    one, other = sides = [_Surroundings(corpus, word, options) for word in pair]
    if absent := [near.label for near in sides if not near.tokens]:
        raise OptionError(f"'{absent[0]}' does not occur, so there is nothing to contrast.")
    first, second = one.ranked_scores(), other.ranked_scores()
    leans = [
        a.together * float(b.tokens) >= b.together * float(_PREFERENCE * a.tokens) for a, b in (sides, sides[::-1])
    ]
    sections = [
        (SHARED, np.where(leans[0] | leans[1], np.nan, np.minimum(first, second))),
        (pair[0], np.where(leans[0], first, np.nan)),
        (pair[1], np.where(leans[1], second, np.nan)),
    ]
    rows: list[Preference] = []
    span, total = options.left + options.right, 0
    for name, scores in sections:
        ids, words, size = one.best(scores)
        a, b = one.together[ids], other.together[ids]
        columns = (
            a,
            b,
            *(np.where(np.isnan(own[ids]), None, own[ids]) for own in (first, second)),  # type: ignore[call-overload]
            log_ratio(a, one.tokens, b, other.tokens),
            log_likelihood(a, a + b, one.tokens * span, (one.tokens + other.tokens) * span),
        )
        rows += rows_of(Preference, [name] * len(ids), words, *columns)
        total += size
    return Table.of(Preference, rows, [one.note, other.note, *cut_note(len(rows), total)], total)


def _add_span(counts: Array, hits: CorpusHits, left: int, right: int) -> None:
    """Count each word's tokens before and after a hit, in its sentence."""
    (tokens, bounds), owners = hits.sentences.text, hits.owners
    firsts, ends = np.maximum(hits.starts - left, bounds[owners]), hits.starts + hits.length
    for starts, sizes in (firsts, hits.starts - firsts), (ends, np.minimum(right, bounds[owners + 1] - ends)):
        for block in blocks(sizes, _BLOCK_TOKENS):
            np.add.at(counts, tokens.take(ranges(starts[block], sizes[block])), 1)
