"""What a word occurs with, as PPMI weights: in its sentences, and at each place beside it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, Rows, blocks, bounds_of, marks, run_sums, summed
from morphindex.runtime.workers import start_workers
from morphindex.store.counts import PLACES, RowCache
from morphindex.store.refrains import WithoutRepeats

# Context smoothing and the shift are those of Levy, Goldberg and Dagan (2015).
_SENTENCE_SMOOTHING, _SENTENCE_SHIFT = 0.85, 1.0
_PLACE_SMOOTHING, _PLACE_SHIFT = 0.75, 0.5
# A word that is more than e⁻⁶ of the text cannot lift many contexts past the shift, so its shift is smaller.
_FULL_SHIFT_RARITY = 6.0
# Beside a word, a context counts for less if it is not adjacent, and if it has fewer tokens than about this.
_FURTHER, _SCARCE = 0.6, 100
# In a sentence profile, a context in one of the word's places counts this many times more.
_NEAR_BONUS = 2
_WORK_ENTRIES = 300_000
_NEVER = 1e-300  # in the place of a count of 0

# Lists of word ids, each counted as one word.
Groups = list[list[int]]
# The counts of some words, by their ids.
Counted = dict[int, Row]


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
    def __init__(self, forms: WithoutRepeats, classes: Array, contexts: Array) -> None:
        """`classes` and `contexts` number each word's stem, as a word compared and as a context.

        Any further ids of `forms` are phrases. Each is a class of its own, and no context.
        """
        self.forms, self.words = forms, len(classes)
        size = int(max(classes.max(initial=0), contexts.max(initial=0))) + 1
        phrases = np.arange(size, size + len(forms.frequency) - self.words, dtype=np.int32)
        self.classes, self.contexts = np.append(classes, phrases), np.append(contexts, phrases)
        self.totals = np.bincount(contexts, forms.as_contexts[: self.words], size + len(phrases))
        self.tokens = max(self.totals.sum(), 1)
        logs = np.log(np.maximum(self.totals, 1))
        self.sentence_rarity, self.place_rarity = (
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
        self, places: RowCache, sentences: RowCache | None, groups: Groups, work: Callable[..., list[T]]
    ) -> Iterator[T]:
        """Work through groups of words on all cores, in order. `work` takes some, and their rows of each read."""
        reads = [sentences, places] if sentences else [places]

        def calls(held: Groups) -> Iterator[tuple[Any, ...]]:
            rows = [dict(read.items(np.fromiter(chain.from_iterable(held), np.int64))) for read in reads]
            sizes = np.array([sum(len(rows[0][word].ids) for word in group) + 1 for group in held])
            for part in blocks(sizes, _WORK_ENTRIES):
                yield held[part], *({word: own.pop(word) for group in held[part] for word in group} for own in rows)

        ids, bounds = np.fromiter(chain.from_iterable(groups), np.int64), bounds_of(list(map(len, groups)))
        lengths = run_sums(self.forms.entries(ids, bool(sentences)), bounds)
        with start_workers() as workers:
            held = (groups[block] for block in blocks(lengths, self.forms.read_entries))
            yield from chain.from_iterable(workers.map(work, chain.from_iterable(map(calls, held))))

    def frequencies(self, groups: Groups) -> Array:
        tokens = self.forms.frequency[list(chain.from_iterable(groups))]
        return np.diff(bounds_of(tokens)[bounds_of(list(map(len, groups)))])

    def _entries(self, rows: Counted, groups: Groups, by_place: bool) -> tuple[Array, Array, Array, Array]:
        """For each count in the groups' rows: its group, its place, its context, and itself, or 0 for the own stem."""
        ids, counts = map(np.concatenate, zip(*(rows[word] for group in groups for word in group), strict=True))
        sizes = [sum(len(rows[word].ids) for word in group) for group in groups]
        places = ids // self.words if by_place else ids[:0]
        if by_place:
            ids -= places * self.words
        elif len(self.classes) > self.words:
            counts *= ids < self.words
        contexts = self.contexts.take(ids)
        counts *= contexts != np.repeat(self.contexts[_heads(groups)], sizes)
        return np.repeat(np.arange(len(groups), dtype=np.int32), sizes), places, contexts, counts

    def in_sentences(self, rows: Counted, groups: Groups) -> Weighed:
        owners, _, contexts, n = self._entries(rows, groups, by_place=False)
        counts = summed(_heads(groups), owners, contexts, n)
        kept, information = self._informative(counts, groups)
        return self._weighed(counts, kept, information, counts.ids.take(kept), 1, 1)

    def _informative(self, counts: Rows, groups: Groups) -> tuple[Array, Array]:
        """Those counts of contexts in sentences that have a shifted PMI above 0, and that."""
        bars = self.sentence_bars(np.maximum(counts.sums(counts.values), 1), self.frequencies(groups))
        information = excess(
            counts.values, self.sentence_rarity.take(counts.ids), np.repeat(bars, np.diff(counts.bounds))
        )
        kept = np.flatnonzero(information > 0)
        return kept, information.take(kept)

    def in_places(self, rows: Counted, groups: Groups) -> Weighed:
        """An id is that of the context times the number of `PLACES`, plus the place's index among them."""
        owners, places, contexts, n = self._entries(rows, groups, by_place=True)
        words, bounds, contexts, n = summed(
            _heads(groups).repeat(len(PLACES)), owners * len(PLACES) + places, contexts, n
        )
        places = np.repeat(np.tile(np.arange(len(PLACES), dtype=np.int32), len(groups)), np.diff(bounds))
        counts = Rows(words[:: len(PLACES)], bounds[:: len(PLACES)], len(PLACES) * contexts + places, n)
        bars = np.repeat(self.place_bars(self.frequencies(groups)), np.diff(counts.bounds))
        information = excess(n, self.place_rarity.take(contexts), bars)
        kept = np.flatnonzero(information > 0)
        factors = self.place_factors(contexts := contexts.take(kept), places.take(kept))
        return self._weighed(counts, kept, information.take(kept), contexts, factors, len(PLACES) - 1)

    def sentence_bars(self, totals: Array, frequency: Array) -> Array:
        """What the PMI of a context in a sentence has taken from it, for words with so many contexts and tokens."""
        return self._bars(totals, frequency, _SENTENCE_SHIFT)

    def place_bars(self, frequency: Array) -> Array:
        """The same for a context beside words of these frequencies."""
        return self._bars(frequency, frequency, _PLACE_SHIFT)

    def place_factors(self, contexts: Array, places: Array) -> Array:
        """The share of its weight that a context keeps. `places` are indexes into `PLACES`."""
        tokens = self.totals.take(contexts)
        return np.sqrt(tokens / (tokens + _SCARCE)) * np.where(np.abs(PLACES) > 1, _FURTHER, 1).take(places)

    def topics(self, rows: Counted, placed: Counted, groups: Groups) -> Iterator[tuple[Weights, Row]]:
        """Each group's sentence profile, and its direct associations: how much more than by chance it meets a context.

        Those leave out where the two are adjacent, as in a name or an idiom.
        """
        owners, _, contexts, together = self._entries(rows, groups, by_place=False)
        near_owners, places, near, times = self._entries(placed, groups, by_place=True)
        entries = np.append(owners, near_owners), np.append(contexts, near), np.append(together, _NEAR_BONUS * times)
        words, bounds, ids, n = counts = summed(_heads(groups), *entries)
        kept, information = self._informative(counts, groups)
        weights = discounted(information, n.take(kept) / _NEAR_BONUS)
        profiles = _scaled(Rows(words, kept.searchsorted(bounds), ids.take(kept), weights))
        excesses = summed(words, near_owners, near, (_NEAR_BONUS + (np.abs(PLACES) == 1)).take(places) * times)
        n[_keys(counts).searchsorted(_keys(excesses))] -= excesses.values
        kept = np.flatnonzero(n > 1)
        met = np.bincount(owners, together, len(groups)).repeat(np.diff(kept.searchsorted(bounds)))
        above = np.log(n.take(kept) / (1 + met * self.totals.take(ids.take(kept)) / self.tokens))
        kept = kept[above > 0]
        direct = Rows(words, kept.searchsorted(bounds), ids.take(kept), above[above > 0])
        return zip(profiles, (row for _, row in direct.items()), strict=True)

    def sides(self, rows: Counted, groups: Groups) -> list[Weights]:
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
    return np.log(np.maximum(n, _NEVER)) + rarity - bars


def discounted(information: Array, n: Array) -> Array:
    """A context seen once or twice counts for less, as in Pantel and Lin (2002)."""
    return information * n / (n + 1)


def _heads(groups: Groups) -> Array:
    return np.array([group[0] for group in groups])


def _keys(rows: Rows) -> Array:
    return np.repeat(np.arange(len(rows.words)) << 32, np.diff(rows.bounds)) | rows.ids


def _scaled(weights: Rows) -> list[Weights]:
    lengths = np.sqrt(weights.sums(weights.values**2))
    scaled = weights._replace(values=weights.values / np.repeat(lengths, np.diff(weights.bounds)))
    return [Weights(*row, length) for (_, row), length in zip(scaled.items(), lengths.tolist(), strict=True)]
