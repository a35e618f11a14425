"""A word's nearest neighbours by `similarity`, without scoring every word: three rounds, each on fewer classes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, Sentences, marks, ranges, summed
from morphindex.runtime.workers import start_workers
from morphindex.similarity.blend import Parts, Profile, Similarity
from morphindex.similarity.profiles import Profiles, discounted, excess
from morphindex.store.counts import PLACES
from morphindex.store.postings import Postings
from morphindex.store.segments import COUNTED_SHARE, STORED_WINDOW

# The first round reads this many tokens of the word's contexts. Stored counts cost their tokens to this power.
_PROBED_TOKENS, _STORED_COST = 4_000_000, 0.85
# It estimates a form apart from its class if it has this many tokens, and less than this share of the class's.
_APART_TOKENS, _APART_SHARE = 20, 0.6
# How many classes the first and the second round leave, beyond the number of neighbours, counted as at least 100.
_SECOND, _THIRD, _LEAST_NEIGHBOURS = 300, 70, 100
# For guessing what is not yet known of a candidate: the length of a side's profile for each e-fold of its tokens, and
# the sentence cosine of two close words of which the rarer has one token, with its growth.
_LENGTH, _COSINE, _COSINE_GROWTH = 3.0, 0.016, 0.15
_PART_TOKENS = 500_000

# Entries to be summed: for each the index of a probe, a word that has it beside it, and how often.
_Met = tuple[Array, Array, Array]


class _Probes(NamedTuple):
    contexts: Array
    places: Array  # as indexes into `PLACES`
    weights: Array


def nearest(similarity: Similarity, postings: Postings, word: int, candidates: Array, n: int) -> Row:
    """Exact scores, in no order, for one form of each usage that is left. `postings` serve the first round."""
    source, (own,) = similarity.profiles, similarity.profiles_of(np.array([word]))
    words, n = np.flatnonzero(candidates), max(n, _LEAST_NEIGHBOURS)
    classes = np.flatnonzero(listed := marks(source.classes[words], len(source.totals)))
    if len(classes) > n + _THIRD:
        if len(classes) > n + _SECOND:
            classes, cosines, tokens = _probed(source, postings, own, words, listed)
            classes = _best(source, own, classes, cosines, tokens, n + _SECOND)
        members, sizes, left, right = zip(*similarity.pooling.usages(similarity.pooling.classes(classes)), strict=True)
        cosines = np.array([source.dots(own.left, left), source.dots(own.right, right)])
        classes = _best(source, own, source.classes[[ids[0] for ids in members]], cosines, np.array(sizes), n + _THIRD)
    words = source.members(classes)
    usages = {profile.head: profile.usage.members for profile in similarity.profiles_of(words[candidates[words]])}
    words = np.array([members[candidates[members]][0] for members in usages.values()], np.int64)
    return Row(words, similarity.scores(np.full(len(words), word), words))


def _best(source: Profiles, own: Profile, classes: Array, cosines: Array, tokens: Array, size: int) -> Array:
    """The classes with the highest scores, as far as the left and right cosines of some of their forms tell."""
    contexts, weights = np.zeros(len(source.totals), np.int32), np.zeros(len(source.totals))
    contexts[source.classes], weights[own.sentence.ids] = source.contexts, own.sentence.values * own.sentence.length
    rarer, commoner = np.minimum(tokens, own.pool.frequency), np.maximum(tokens, own.pool.frequency)
    sentence, usage = _COSINE * rarer**_COSINE_GROWTH, np.array(own.usage.frequency)
    guessed = Parts(cosines[0], cosines[1], sentence, weights[contexts[classes]], rarer, commoner, usage, tokens)
    support, doubt = guessed.weighed()
    best = np.full(len(source.totals), np.inf)
    np.minimum.at(best, classes, doubt - support)
    return np.argpartition(best, size)[:size]


def _probed(
    source: Profiles, postings: Postings, own: Profile, words: Array, listed: Array
) -> tuple[Array, Array, Array]:
    """Estimates for each class that is `listed`, and for those `words` that may have a usage of their own.

    Returns their classes, their left and right cosines, and their tokens.
    """
    probes, frequency = _probes(source, postings, own), source.forms.frequency
    totals = np.bincount(source.classes, frequency, len(source.totals))
    words = words[
        (frequency[words] >= _APART_TOKENS) & (frequency[words] < _APART_SHARE * totals[source.classes[words]])
    ]
    classes = np.flatnonzero(listed)
    tokens = np.append(totals[classes], frequency[words])
    # Each word's seat among the estimates, as one of its class and on its own.
    seats = np.full((2, len(source.totals) + len(frequency)), -1, np.int32)
    seats[0, classes], seats[1, words] = np.arange(len(classes)), np.arange(len(classes), len(tokens))
    both, bars = (seats[0].take(source.classes), seats[1]), source.place_bars(tokens).astype(np.float32)
    rarity = source.place_rarity[probes.contexts].astype(np.float32)
    weights = (probes.weights * source.place_factors(probes.contexts, probes.places)).astype(np.float32)

    def dots(entries: tuple[_Met, ...]) -> Array:
        indexes, met, counts = map(np.concatenate, zip(*entries, strict=True))
        sums = np.zeros(len(tokens))
        for own_seats in both:
            kept = np.flatnonzero((seat := own_seats.take(met)) >= 0)
            _, bounds, seat, n = summed(probes.contexts, indexes.take(kept), seat.take(kept), counts.take(kept))
            sizes, n = np.diff(bounds), n.astype(np.float32)
            information = np.maximum(excess(n, np.repeat(rarity, sizes), bars.take(seat)), 0)
            sums += np.bincount(seat, discounted(information, n) * np.repeat(weights, sizes), len(tokens))
        return sums

    with start_workers() as workers:
        sums = np.array(list(workers.map(dots, zip(_beside(source, postings, probes), strict=True))))
    cosines = sums.reshape(2, -1, len(tokens)).sum(axis=1) / (_LENGTH * np.log1p(tokens))
    return np.append(classes, source.classes[words]), cosines, tokens


def _probes(source: Profiles, postings: Postings, own: Profile) -> _Probes:
    """Those of the word's contexts that tell most for what they cost to read."""
    ids, weights = np.concatenate([own.left.ids, own.right.ids]), np.concatenate([own.left.values, own.right.values])
    contexts, places = np.divmod(ids, len(PLACES))
    stored = postings.sentences >= postings.size * COUNTED_SHARE
    costs = np.where(stored, postings.frequency**_STORED_COST, postings.frequency)
    costs = np.bincount(source.contexts[: source.words], costs, len(source.totals))[contexts]
    order = np.argsort(costs / weights**2)
    order = order[np.cumsum(costs[order]) <= _PROBED_TOKENS]
    return _Probes(contexts[order], places[order], weights[order])


def _beside(source: Profiles, postings: Postings, probes: _Probes) -> list[tuple[_Met, ...]]:
    """For each place from left to right, the words that have one of the contexts there."""
    indexes = np.full((len(PLACES), len(source.totals)), -1, np.int32)
    indexes[probes.places, probes.contexts] = np.arange(len(probes.contexts))
    probing = np.flatnonzero(marks(probes.contexts, len(source.totals)).take(source.contexts))
    by_place = {place: own for place, own in zip(PLACES.tolist(), indexes, strict=True) if place}

    def met(text: Sentences, held: Array) -> list[_Met]:
        hits = np.flatnonzero(held.take(text.tokens))
        contexts, found = source.contexts.take(text.tokens.take(hits)), []
        lengths = np.pad(text.lengths, 1, constant_values=STORED_WINDOW)
        sentences = np.repeat(np.arange(len(lengths), dtype=np.uint16), lengths)  # only near ones are compared
        for place, own in by_place.items():
            kept = np.flatnonzero((index := own.take(contexts)) >= 0)
            at = hits.take(kept)
            within = sentences.take(at + STORED_WINDOW) == sentences.take(at + (STORED_WINDOW - place))
            words = text.tokens.take(at[within] - place)
            found.append((index.take(kept[within]), words, np.ones(len(words), np.int8)))
        return found

    def stored(owners: Array, theirs: Array, others: Sentences, counts: Array) -> Iterator[_Met]:
        for place, own in by_place.items():
            index = own.take(source.contexts.take(owners))
            lists = np.flatnonzero((theirs == -place) & (index >= 0))
            kept = ranges(others.bounds[lists], sizes := others.lengths[lists])
            yield np.repeat(index[lists], sizes), others.tokens.take(kept), counts.take(kept)

    calls = (
        (part, held)
        for words, text in postings.sentences_of(probing, uncounted=True)
        for held in [marks(words, source.words)]
        for part in text.parts(_PART_TOKENS)
    )
    with start_workers() as workers:
        counted = workers.submit(list, stored(*postings.stored_counts(probing, STORED_WINDOW)))
        found = [*workers.map(met, calls), counted.result()]
    return list(zip(*found, strict=True))
