"""A word's nearest neighbours by `similarity`, without scoring every word: three rounds, each on fewer classes."""

import numpy as np

from morphindex.runtime.arrays import Array, Row, gathered, marks
from morphindex.runtime.workers import start_workers
from morphindex.similarity.blend import Parts, Similarity, length_of
from morphindex.similarity.pools import Profile, Usage
from morphindex.similarity.profiles import Profiles
from morphindex.store.postings import Postings
lazy from morphindex.similarity import probing

# How many classes the first and the second round leave, beyond the number of neighbours, counted as at least 100.
_SECOND, _THIRD, _LEAST_NEIGHBOURS = 250, 60, 100
# Profiles are scored, and let go, once they have this many weights.
_HELD_WEIGHTS = 2_000_000
# Guesses at what is not yet known of a candidate: its sentence cosine in the contexts that were not probed, and the
# length of its sentence profile, which grows by a power of its tokens and levels off near so many.
_COSINE, _LENGTH, _LENGTH_POWER, _LENGTH_TOKENS = 0.02, 50, 0.2, 1500


def nearest(similarity: Similarity, postings: Postings, word: int, candidates: Array, n: int) -> Row:
    """Exact scores, in no order, for one form of each usage that is left. The first round reads all of `postings`."""
    source, words, n = similarity.profiles, np.flatnonzero(candidates), max(n, _LEAST_NEIGHBOURS)
    classes = np.flatnonzero(marks(source.classes[words], len(source.totals)))
    if len(classes) > n + _SECOND:
        with start_workers() as workers:  # importing numba takes about as long as reading the text
            loaded = workers.submit(lambda: probing.load())
            (own,), _ = similarity.profiles_of(np.array([word])), postings.text
            loaded.result()
        first = probing.estimates(source, postings.texts(), own, words, classes)
        classes = _narrowed(similarity, own, *first, n)
    found = [(words[:0], np.empty(0))]
    made = similarity.pooling.profiles(classes) if len(classes) else ()
    listed = (profile for profile in made if candidates[profile.usage.members].any())
    for held in gathered(listed, lambda own: _weights(own.usage) + len(own.sentence.ids), _HELD_WEIGHTS):
        shown = np.array([own.usage.members[candidates[own.usage.members]][0] for own in held])
        asked = np.full(len(held), word)
        found.append((shown, similarity.scores_of(asked, shown, similarity.profiles_of(asked), held)))
    return Row(*map(np.concatenate, zip(*found, strict=True)))


def _weights(usage: Usage) -> int:
    return len(usage.left.ids) + len(usage.right.ids) + 1


def _narrowed(similarity: Similarity, own: Profile, classes: Array, estimates: Array, tokens: Array, n: int) -> Array:
    """What two rounds leave of the classes: one by the estimates, and one by their exact left and right cosines."""
    source, topical = similarity.profiles, np.zeros(len(similarity.profiles.totals))
    np.maximum.at(topical, classes, estimates[2] / _length(tokens))
    classes = _best(source, own, classes, estimates[:2], topical, tokens, n + _SECOND)
    found = []
    for held in gathered(similarity.pooling.usages(classes), _weights, _HELD_WEIGHTS):
        members, counts, left, right = zip(*held, strict=True)
        found.append(([ids[0] for ids in members], counts, source.dots(own.left, left), source.dots(own.right, right)))
    heads, sizes, *cosines = map(np.concatenate, zip(*found, strict=True))
    return _best(source, own, source.classes[heads], np.array(cosines), topical, sizes, n + _THIRD)


def _length(tokens: Array) -> Array:
    return _LENGTH * (tokens / (tokens + _LENGTH_TOKENS)) ** _LENGTH_POWER


def _best(
    source: Profiles, own: Profile, classes: Array, sides: Array, topical: Array, tokens: Array, size: int
) -> Array:
    """The classes with the highest scores, as far as the cosines of some of their forms tell."""
    contexts, direct = np.zeros(len(source.totals), np.int32), np.zeros(len(source.totals))
    contexts[source.classes], direct[own.direct.ids] = source.contexts, own.direct.values
    sentence, lengths = _COSINE + topical[classes], length_of(own.pool) * _length(tokens)
    rarer, usage = np.minimum(tokens, own.pool.frequency), np.array(own.usage.frequency)
    guessed = Parts(sides[0], sides[1], sentence, direct[contexts[classes]], lengths, rarer, usage, tokens)
    support, doubt = guessed.weighed()
    best = np.full(len(source.totals), np.inf)
    np.minimum.at(best, classes, doubt - support)
    return np.argpartition(best, size)[:size]
