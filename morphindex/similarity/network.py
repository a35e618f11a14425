"""The four measures of Zervanou, Iosif and Potamianos (2014). An undefined score is NaN."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from morphindex.runtime.arrays import Array, Row, blocks, distinct
from morphindex.settings import Settings
from morphindex.similarity.tiles import pair_tiles
from morphindex.store.connection import Store
from morphindex.store.counts import Counts, RowCache, alphabetical_order
from morphindex.store.recount import row_lengths
lazy from morphindex.similarity.bulk import context_neighbourhoods


class NetworkMeasures:
    """Each measure takes two arrays of ids, and scores them pair by pair."""

    def __init__(self, store: Store, counts: Counts, candidates: Array, settings: Settings) -> None:
        """`candidates` marks the ids that may be neighbours. Any further ids of `counts` are phrases."""
        self._store, self.counts, self._words, self._settings = store, counts, len(candidates), settings
        self._candidates = np.append(candidates, np.zeros(len(counts.frequency) - len(candidates), bool))
        self.cooccurrences, self.contexts = (
            RowCache(counts.cooccurrences, store.room),
            RowCache(counts.context_sets, store.room),
        )
        self._neighbourhoods: dict[int, Row] = {}

    def dice(self, a: Array, b: Array) -> Array:
        """D = 2 f(a,b) / (f(a) + f(b)), over sentences."""
        # The shorter row is read, unless it is a word's and the other a phrase, which it would lack.
        first = np.where(np.maximum(a, b) < self._words, self.counts.sentences[a] <= self.counts.sentences[b], a > b)
        return self._dice_from(np.where(first, a, b), np.where(first, b, a))

    def context(self, a: Array, b: Array) -> Array:
        """Q = |V(a) ∩ V(b)| / sqrt(|V(a)| |V(b)|)."""
        scores, entries = np.empty(len(a)), partial(row_lengths, self.counts.frequency, window=self._settings.window)
        for places in pair_tiles(a, b, entries, self._store.room // 40):
            scores[places] = self._context(a[places], b[places])
        return scores

    def _context(self, a: Array, b: Array) -> Array:
        sets = {word: row.ids for word, row in self.contexts.items(np.concatenate([a, b]))}
        marked = np.zeros(len(self.counts.frequency), bool)
        shared, sizes = np.zeros((2, len(a)))
        for word, places in _places(a).items():
            marked[sets[word]] = True
            others = [sets[other] for other in b[places].tolist()]
            shared[places] = [np.count_nonzero(marked.take(other)) for other in others]
            sizes[places] = [len(sets[word]) * len(other) for other in others]
            marked[sets[word]] = False
        with np.errstate(invalid="ignore"):
            return np.sqrt(shared * shared / sizes)  # one rounding before the root, so equal ratios tie

    def neighbour_max(self, a: Array, b: Array) -> Array:
        """M = the best score between one word and the other's neighbours."""
        # One word among the other's neighbours scores the most that there is, and spares reading all the others.
        around = self.neighbourhoods(np.concatenate([a, b]))
        near = [x in around[y].ids or y in around[x].ids for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        best, rest = np.where(near, 1.0, np.nan), np.flatnonzero(np.logical_not(near))
        for own in self._blocks(rest):
            pair, _, _, scores = self.crossed(a[own], b[own], "neighbour-max")
            np.fmax.at(best, own[pair], scores)
        return best

    def neighbour_squares(self, a: Array, b: Array) -> Array:
        """E = the θ-norm of the scores between each word and the other's neighbours."""
        self.neighbourhoods(np.concatenate([a, b]))
        theta, sums = self._settings.theta, np.zeros(len(a))
        for own in self._blocks(np.arange(len(a))):
            pair, _, _, scores = self.crossed(a[own], b[own], "neighbour-squares")
            sums[own] = np.bincount(pair, np.nan_to_num(scores) ** theta, len(own))
        return sums ** (1 / theta)

    @cached_property
    def _n(self) -> int:
        return min(self._settings.n, int(self._candidates.sum()))

    def _blocks(self, pairs: Array) -> list[Array]:
        """As many as `crossed` has room for."""
        return [pairs[block] for block in blocks(np.full(len(pairs), 2 * self._n + 1), self._store.room / 200)]

    def neighbourhoods(self, ids: Array) -> dict[int, Row]:
        """N: each word's best candidates with a score above 0. Ties go to the earlier word by code point."""
        known = self._neighbourhoods
        missing = np.array([word for word in distinct(ids).tolist() if word not in known], np.int32)
        if len(missing):
            self._store.hold(len(missing) * self._n * 40, "Lower -n")
            select = self._by_dice if self._settings.select_by == "dice" else self._by_context
            known.update(select(missing))
        return {word: known[word] for word in ids.tolist()}

    def _by_dice(self, ids: Array) -> Iterator[tuple[int, Row]]:
        leaders = {}
        for word, row in self.cooccurrences.items(ids):
            allowed = self._candidates[row.ids]
            others = row.ids[allowed]
            leaders[word] = leading(Row(others, self._dice(word, others, row.values[allowed])), self._settings.n)
        return ranked(leaders, self.counts, self._settings.n)

    def _by_context(self, ids: Array) -> Iterator[tuple[int, Row]]:
        for rows in context_neighbourhoods(self._store, self.counts, ids, self._candidates, self._settings.n):
            yield from rows.items()

    def _dice(self, word: int, others: Array, together: Array) -> Array:
        return 2.0 * together / (self.counts.sentences[word] + self.counts.sentences[others])

    def _dice_from(self, a: Array, b: Array) -> Array:
        """Dice, reading only the rows of `a`."""
        scores = np.ones(len(a))
        places = _places(a)
        together = np.zeros(len(self.counts.sentences))
        for word, row in self.cooccurrences.items(a):
            others = b[places[word]]
            together[row.ids] = row.values
            scores[places[word]] = self._dice(word, others, together[others])
            together[row.ids] = 0
        scores[a == b] = 1
        return scores

    def crossed(self, a: Array, b: Array, measure: str) -> tuple[Array, Array, Array, Array]:
        """Score each word against the other's neighbours. Returns each term's pair, word, neighbour and score."""
        score_by = self._settings.scored_by(measure)
        # The smaller id goes first, so that a sum is the same to the last bit in both directions.
        a, b = np.minimum(a, b), np.maximum(a, b)
        own, other = np.concatenate([a, b]), np.concatenate([b, a])
        around = self.neighbourhoods(own)
        neighbours = [around[word].ids for word in other.tolist()]
        sizes = list(map(len, neighbours))
        score = self._dice_from if score_by == "dice" else self.context
        words, near = np.repeat(own, sizes), np.concatenate(neighbours)
        return np.repeat(np.tile(np.arange(len(a)), 2), sizes), words, near, score(words, near)


def leading(row: Row, n: int) -> Row:
    """The entries with the n highest values, and all that tie with the last."""
    if len(row.ids) <= n:
        return row
    kept = row.values >= np.partition(row.values, -n)[-n]
    return Row(row.ids[kept], row.values[kept])


def ranked(leaders: dict[int, Row], counts: Counts, n: int) -> Iterator[tuple[int, Row]]:
    """Each row's n best, by falling value and then by code point."""
    ids = distinct(np.concatenate([row.ids for row in leaders.values()]))
    alphabetical = np.empty(len(ids), np.int64)
    alphabetical[alphabetical_order(counts.labels(ids))] = np.arange(len(ids))
    for word, row in leaders.items():
        order = np.lexsort((alphabetical[np.searchsorted(ids, row.ids)], -row.values))[:n]
        yield word, Row(row.ids[order], row.values[order])


def _places(ids: Array) -> dict[int, Array]:
    """Where each distinct id stands."""
    order = np.argsort(ids, kind="stable")
    starts = np.flatnonzero(np.diff(ids[order], prepend=-1))
    return dict(zip(ids[order[starts]].tolist(), np.split(order, starts[1:]), strict=False))
