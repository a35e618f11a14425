"""Estimates of a word's cosines with all others, from the words that have its most telling contexts."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from morphindex.runtime.arrays import TYPICAL_SENTENCE, Array, Sentences, bounds_of, marks
from morphindex.runtime.kernels import kernel
from morphindex.runtime.workers import start_workers
from morphindex.similarity.pools import Profile
from morphindex.similarity.profiles import Profiles, Weights, discounted, excess
from morphindex.store.counting import WIDEST, find_wanted, histogram
from morphindex.store.counts import PLACES

# A profile follows those of its contexts that tell most for their tokens, up to this many: on a side, in the sentence.
_SIDE_TOKENS, _SENTENCE_TOKENS = 4_000_000, 30_000
# A form is estimated apart from its class if it has this many tokens, and less than this share of the class's.
_APART_TOKENS, _APART_SHARE = 20, 0.6
# A guess at the length of a side's profile, for each e-fold of its tokens.
_LENGTH = 3.0

_excess, _discounted = kernel(excess), kernel(discounted)


def load() -> None:
    """Call a kernel, since numba sets itself up for the first."""
    histogram(np.empty(0, np.int32), 0)


def estimates(
    source: Profiles, texts: Iterable[Sentences], own: Profile, words: Array, classes: Array
) -> tuple[Array, Array, Array]:
    """For these classes, and then for those of the words that may have a usage of their own.

    Returns their classes, their left and right cosines and sentence products, and their tokens.
    """
    frequency = source.forms.frequency
    totals = np.bincount(source.classes, frequency, len(source.totals))
    tokens = frequency[words]
    words = words[(tokens >= _APART_TOKENS) & (tokens < _APART_SHARE * totals[source.classes[words]])]
    tokens = np.append(totals[classes], frequency[words])
    # Each word's seat among the estimates, as one of its class and on its own. One more seat takes all the rest.
    by_class, seats = np.full(len(totals), len(tokens)), np.full((len(frequency), 2), len(tokens), np.uint32)
    by_class[classes] = np.arange(len(classes))
    seats[:, 0], seats[words, 1] = by_class.take(source.classes), np.arange(len(classes), len(tokens))

    def beside(side: _Side) -> Array:
        return _dots(side.met, side.starts, side.stops, seats, source.place_bars(tokens), side.rarity, side.weights)

    def within() -> Array:
        order = _telling(source.totals[own.sentence.ids], own.sentence.values, _SENTENCE_TOKENS)
        contexts, weights = own.sentence.ids[order], own.sentence.values[order]
        lists: dict[int, list[Array]] = {context: [] for context in contexts.tolist()}
        for rows in source.forms.cooccurrences(np.flatnonzero(marks(contexts, len(totals)).take(source.contexts))):
            for word, (ids, counts) in rows.items():
                lists[source.contexts[word]].append(ids.view(np.uint32).repeat(counts))
        met = np.concatenate([np.empty(0, np.uint32), *chain.from_iterable(lists.values())])
        bounds = bounds_of([sum(map(len, parts)) for parts in lists.values()])
        bars = source.sentence_bars(tokens * TYPICAL_SENTENCE, tokens)
        return _dots(met, bounds[:-1], bounds[1:], seats, bars, source.sentence_rarity[contexts], weights)

    with start_workers() as workers:
        sides = list(workers.map(_Side, [(source, own.left, -1), (source, own.right, 1)]))
        for text in texts:
            list(workers.map(_Side.read, [(side, text) for side in sides]))
            del text
        found = workers.map(beside, zip(sides, strict=True))
        products, (left, right) = within(), np.array(list(found)) / (_LENGTH * np.log1p(tokens))
    return np.append(classes, source.classes[words]), np.array([left, right, products]), tokens


class _Side:
    """The words that have the most telling contexts of a left or right profile, in the same place."""

    def __init__(self, source: Profiles, side: Weights, outwards: int) -> None:
        contexts, places = np.divmod(side.ids, len(PLACES))
        order = _telling(source.totals[contexts], side.values, _SIDE_TOKENS)
        contexts, places = contexts[order], places[order]
        probes = np.full((len(source.totals), 2), -1, np.int32)
        probes[contexts, np.abs(PLACES[places]) - 1] = np.arange(len(contexts))
        self._probes, self._step = probes.take(source.contexts, axis=0), -outwards
        self._wanted = (self._probes[:, 0] & self._probes[:, 1]) >= 0
        self.starts = bounds_of(source.totals[contexts].astype(int))
        self.met, self.stops = np.empty(self.starts[-1], np.uint32), self.starts[:-1].copy()
        self.rarity = source.place_rarity[contexts]
        self.weights = side.values[order] * source.place_factors(contexts, places)

    def read(self, text: Sentences) -> None:
        _gather(*text, self._wanted, self._probes, self._step, self.starts, self.stops, self.met)


def _telling(tokens: Array, weights: Array, budget: float) -> Array:
    order = np.argsort(tokens / weights**2)
    return order[np.cumsum(tokens[order]) <= budget]


@kernel
def _gather(
    tokens: Array, bounds: Array, wanted: Array, probes: Array, step: int, starts: Array, stops: Array, met: Array
) -> None:
    """Add to each probe's list, which ends at its stop, the words that are one or two steps from its context."""
    hits = np.empty(WIDEST + 1, np.int64)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for k in range(find_wanted(tokens, start, stop, wanted, hits)):
            for further in range(2):
                probe, at = probes[np.uint32(tokens[np.uint64(hits[k])]), further], hits[k] + step * (1 + further)
                if probe >= 0 and start <= at < stop and stops[probe] < starts[probe + 1]:
                    met[np.uint64(stops[probe])] = tokens[np.uint64(at)]
                    stops[probe] += 1


@kernel
def _dots(met: Array, starts: Array, stops: Array, seats: Array, bars: Array, rarity: Array, weights: Array) -> Array:
    sums, tally, seen = np.zeros(len(bars)), np.zeros(len(bars) + 1, np.uint32), np.empty(len(bars) + 2, np.uint32)
    for probe in range(len(stops)):
        count = np.uint64(0)
        for word in met[starts[probe] : stops[probe]]:
            for kind in range(2):
                seen[count] = seat = seats[word, kind]
                count += np.uint64(tally[seat] == 0)
                tally[seat] += 1
        for seat in seen[:count]:
            n, tally[seat] = tally[seat], 0
            if seat < len(sums):
                sums[seat] += weights[probe] * _discounted(np.maximum(_excess(n, rarity[probe], bars[seat]), 0), n)
    return sums
