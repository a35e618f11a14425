"""What a word occurs with, as PPMI weights: in its sentences, and at each place beside it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import TYPICAL_SENTENCE, Array, Row, Rows, blocks, bounds_of, marks, summed
from morphindex.runtime.workers import start_workers
from morphindex.store.counts import PLACES, Counts, RowCache

# Context smoothing and the shift are those of Levy, Goldberg and Dagan (2015).
_SENTENCE_SMOOTHING, _SENTENCE_SHIFT = 0.85, 1.0
_PLACE_SMOOTHING, _PLACE_SHIFT = 0.75, 0.5
# A word that is more than e⁻⁶ of the text cannot lift many contexts past the shift, so its shift is smaller.
_FULL_SHIFT_RARITY = 6.0
# Beside a word, a context counts for less if it is not adjacent, and if it has fewer tokens than about this.
_FURTHER, _SCARCE = 0.6, 100
_WORK_ENTRIES = 300_000

# Lists of word ids, each counted as one word.
Groups = list[list[int]]


class Weights(NamedTuple):
    """A profile, scaled to length 1."""

    ids: Array
    values: Array
    length: float  # before that


class Weighed(NamedTuple):
    """The contexts of some words, and the weights of those that have one. The other fields go with those."""

    counts: Rows
    weights: Rows
    n: Array
    left_out: Callable[[], Array]  # each weight, had the context occurred once less
    shares: Callable[[], Array]  # how often a token of the corpus is that context


class Profiles:
    def __init__(self, forms: Counts, classes: Array, contexts: Array) -> None:
        """`classes` and `contexts` number each word's stem, as a word compared and as a context.

        Any further ids of `forms` are phrases. Each is a class of its own, and no context.
        """
        self.forms, self.words = forms, len(classes)
        size = int(max(classes.max(initial=0), contexts.max(initial=0))) + 1
        phrases = np.arange(size, size + len(forms.frequency) - self.words, dtype=np.int32)
        self.classes, self.contexts = np.append(classes, phrases), np.append(contexts, phrases)
        self.totals = np.bincount(contexts, forms.frequency[: self.words], size + len(phrases))
        self.tokens = max(self.totals.sum(), 1)
        logs = np.log(np.maximum(self.totals, 1))
        self._sentence_rarity, self.place_rarity = (
            np.log(np.exp(smoothed).sum(where=self.totals > 0) or 1) - smoothed
            for smoothed in (_SENTENCE_SMOOTHING * logs, _PLACE_SMOOTHING * logs)
        )
        self._scratch = threading.local()

    def members(self, classes: Array) -> Array:
        """The words of these classes."""
        return np.flatnonzero(marks(classes, len(self.totals)).take(self.classes) & (self.forms.frequency > 0))

    def dots(self, row: Row | Weights, others: Sequence[Row | Weights]) -> list[float]:
        if not hasattr(self._scratch, "spread"):
            self._scratch.spread = np.zeros(len(PLACES) * len(self.totals))
        spread = self._scratch.spread
        spread[row.ids] = row.values
        dots = [float((spread.take(other.ids) * other.values).sum()) for other in others]
        spread[row.ids] = 0
        return dots

    def over[T](
        self,
        read: RowCache,
        groups: Groups,
        work: Callable[[Groups, dict[int, Row]], list[T]],
    ) -> Iterator[T]:
        """Read the rows of groups of words, and work through the groups on all cores, in order."""

        def calls() -> Iterator[tuple[Groups, dict[int, Row]]]:
            ids, bounds = np.fromiter(chain.from_iterable(groups), np.int64), bounds_of(list(map(len, groups)))
            lengths = np.minimum(self.forms.frequency[ids] * TYPICAL_SENTENCE, self.words)
            for block in blocks(np.diff(bounds_of(lengths)[bounds]), self.forms.read_entries):
                rows, held = dict(read.items(ids[bounds[block.start] : bounds[block.stop]])), groups[block]
                sizes = np.array([sum(len(rows[word].ids) for word in group) + 1 for group in held])
                yield from ((held[part], rows) for part in blocks(sizes, _WORK_ENTRIES))

        with start_workers() as workers:
            yield from chain.from_iterable(workers.map(work, calls()))

    def frequencies(self, groups: Groups) -> Array:
        tokens = self.forms.frequency[list(chain.from_iterable(groups))]
        return np.diff(bounds_of(tokens)[bounds_of(list(map(len, groups)))])

    def _by_context(self, rows: dict[int, Row], groups: Groups, places: int = 1) -> Rows:
        """The sum of each group's rows, or one sum for each of its places. Its own stem tells nothing, and counts 0."""
        heads = np.array([group[0] for group in groups])
        ids, counts = map(np.concatenate, zip(*(rows[word] for group in groups for word in group), strict=True))
        sizes = [sum(len(rows[word].ids) for word in group) for group in groups]
        owners = np.repeat(np.arange(len(groups), dtype=np.int32) * places, sizes)
        if places > 1:
            place = ids // self.words
            ids -= place * self.words
            owners += place
        elif len(self.classes) > self.words:
            counts *= ids < self.words
        contexts = self.contexts.take(ids)
        counts *= contexts != np.repeat(self.contexts[heads], sizes)
        return summed(np.repeat(heads, places), owners, contexts, counts)

    def in_sentences(self, rows: dict[int, Row], groups: Groups) -> Weighed:
        counts = self._by_context(rows, groups)
        bars = self._bars(np.maximum(counts.sums(counts.values), 1), self.frequencies(groups), _SENTENCE_SHIFT)
        information = excess(
            counts.values, self._sentence_rarity.take(counts.ids), np.repeat(bars, np.diff(counts.bounds))
        )
        kept = np.flatnonzero(information > 0)
        return self._weighed(counts, kept, information.take(kept), counts.ids.take(kept), 1, 1)

    def in_places(self, rows: dict[int, Row], groups: Groups) -> Weighed:
        """An id is that of the context times the number of `PLACES`, plus the place's index among them."""
        words, bounds, contexts, n = self._by_context(rows, groups, len(PLACES))
        places = np.repeat(np.tile(np.arange(len(PLACES), dtype=np.int32), len(groups)), np.diff(bounds))
        counts = Rows(words[:: len(PLACES)], bounds[:: len(PLACES)], len(PLACES) * contexts + places, n)
        bars = np.repeat(self.place_bars(self.frequencies(groups)), np.diff(counts.bounds))
        information = excess(n, self.place_rarity.take(contexts), bars)
        kept = np.flatnonzero(information > 0)
        factors = self.place_factors(contexts := contexts.take(kept), places.take(kept))
        return self._weighed(counts, kept, information.take(kept), contexts, factors, len(PLACES) - 1)

    def place_bars(self, frequency: Array) -> Array:
        """What the PMI of a context beside words of these frequencies has taken from it."""
        return self._bars(frequency, frequency, _PLACE_SHIFT)

    def place_factors(self, contexts: Array, places: Array) -> Array:
        """The share of its weight that a context keeps. `places` are indexes into `PLACES`."""
        tokens = self.totals.take(contexts)
        return np.sqrt(tokens / (tokens + _SCARCE)) * np.where(np.abs(PLACES) > 1, _FURTHER, 1).take(places)

    def sentences(self, rows: dict[int, Row], groups: Groups) -> list[Weights]:
        return _scaled(self.in_sentences(rows, groups).weights)

    def sides(self, rows: dict[int, Row], groups: Groups) -> list[Weights]:
        """The left and then the right profile of each group, under the ids of `in_places`."""
        words, bounds, ids, values = weights = self.in_places(rows, groups).weights
        middles = bounds[:-1] + weights.sums((PLACES < 0).astype(np.int32).take(ids % len(PLACES)))
        return _scaled(Rows(words.repeat(2), np.insert(bounds, np.arange(1, len(bounds)), middles), ids, values))

    def _bars(self, totals: Array, frequency: Array, shift: float) -> Array:
        return np.log(totals) + shift * np.minimum(np.log(self.tokens / frequency) / _FULL_SHIFT_RARITY, 1)

    def _weighed(
        self, counts: Rows, kept: Array, information: Array, contexts: Array, factors: Array | int, places: int
    ) -> Weighed:
        n, bounds = counts.values.take(kept), np.searchsorted(kept, counts.bounds)
        return Weighed(
            counts,
            Rows(counts.words, bounds, counts.ids.take(kept), discounted(information, n) * factors),
            n,
            lambda: discounted(np.maximum(information + np.log(np.maximum(n - 1, 1) / n), 0), n - 1) * factors,
            lambda: self.totals.take(contexts) / (self.tokens * places),
        )


def excess(n: Array, rarity: Array, bars: Array) -> Array:
    """Shifted PMI."""
    with np.errstate(divide="ignore"):
        information = np.log(n)
    information += rarity
    information -= bars
    return information


def discounted(information: Array, n: Array) -> Array:
    """A context seen once or twice counts for less, as in Pantel and Lin (2002)."""
    return information * n / (n + 1)


def _scaled(weights: Rows) -> list[Weights]:
    lengths = np.sqrt(weights.sums(weights.values**2))
    scaled = weights._replace(values=weights.values / np.repeat(lengths, np.diff(weights.bounds)))
    return [Weights(*row, length) for (_, row), length in zip(scaled.items(), lengths.tolist(), strict=True)]
