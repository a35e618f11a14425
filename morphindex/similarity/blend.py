"""`similarity`: how well two words take each other's place, less the doubt that they share a topic."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array
from morphindex.similarity.pools import Pool, Pooling, Profile
from morphindex.similarity.profiles import Profiles
from morphindex.similarity.tiles import pair_tiles
from morphindex.store.connection import Store

# benchmarks/similarity_fit.py fits these, in the order of `Constants`.
_FITTED = (1100.0, 50.0, 0.017, 0.39, 320.0, 3.7, 0.0027)
# One side without a shared context leaves this much. Words such as *for* have no topic, so their places stand in.
_LEAST_COSINE, _PLACES_AS_TOPIC = 0.003, 0.5
# The sentence profile of a word such as *the* is shorter than the rarest word's, which would leave it little doubt.
_LEAST_LENGTH = 15
# The likeness of two forms in one pool is evidence, times this.
_LIKENESS_WORTH = 80
KINDS = ("left", "right", "sentence")


class Constants(NamedTuple):
    support: float
    trusted: float  # a word with this many tokens has half of its support, since a rare word's contexts may be chance
    direct: float  # what a direct association adds to the sentence cosine
    rarer: float  # the power of the rarer word's frequency in the doubt, since sparse cosines grow with it
    ample: float  # past about this many tokens, they grow no more
    scarce: float  # the doubt that remains, for a word of one token
    doubt: float


CONSTANTS = Constants(*_FITTED)


class Parts(NamedTuple):
    """What the scores of some pairs are made of."""

    left: Array  # cosines
    right: Array
    sentence: Array
    direct: Array  # the geometric mean of each one's direct association with the other
    lengths: Array  # the product of those of the two sentence profiles
    rarer: Array  # the tokens of the smaller pool
    one: Array  # those of the two usages
    other: Array

    def weighed(self, constants: Constants = CONSTANTS) -> tuple[Array, Array]:
        """The support and the doubt."""
        factor = as_rarer(self.rarer, constants) * as_topical(self.lengths)
        with np.errstate(divide="ignore"):
            return (
                support(self.left, self.right, trust(self.one, constants) * trust(self.other, constants)),
                doubt(
                    self.left,
                    self.right,
                    self.sentence,
                    constants.direct * self.direct,
                    factor,
                    constants.scarce / self.rarer,
                ),
            )


def trust(frequency: Array, constants: Constants = CONSTANTS) -> Array:
    """One word's factor in the support."""
    return constants.support**0.5 * frequency / (frequency + constants.trusted)


def as_rarer(frequency: Array, constants: Constants = CONSTANTS) -> Array:
    return constants.doubt * (frequency / (frequency + constants.ample)) ** constants.rarer


def as_topical(length: Array) -> Array:
    """A word with a strong topic has a long sentence profile, and is close to all words in that topic."""
    return np.sqrt(length)


def length_of(pool: Pool) -> float:
    return max(pool.sentence.length, _LEAST_LENGTH)


def support(left: Any, right: Any, factor: Any) -> Any:
    """A product, so that both sides must agree."""
    both = (left + _LEAST_COSINE) * (right + _LEAST_COSINE)
    return factor * both * np.sqrt(both)


def doubt(left: Any, right: Any, sentence: Any, direct: Any, factor: Any, scarcity: Any) -> Any:
    return factor / (sentence + direct + _PLACES_AS_TOPIC * left * right) + scarcity


def scaled(evidence: Array) -> Array:
    """From any number to one from 0 to 1. Rounding hides the order of summation."""
    return np.round((1 + np.tanh(np.arcsinh(evidence) / 4)) / 2, 10)


class Similarity:
    """Scores word ids. It keeps the profiles that it has made, while there is room."""

    def __init__(self, store: Store, profiles: Profiles) -> None:
        self.store, self.profiles, self.pooling = store, profiles, Pooling(profiles, store.room)
        self._known: dict[int, Profile] = {}

    def profiles_of(self, ids: Array) -> list[Profile]:
        words = ids.tolist()
        if missing := [word for word in words if word not in self._known]:
            for profile in self.pooling.profiles(self.profiles.classes[missing]):
                self._known.update(dict.fromkeys(profile.usage.members.tolist(), profile))
        return [self._known[word] for word in words]

    def scores(self, a: Array, b: Array) -> Array:
        """NaN where one of two different words has no contexts that tell anything."""
        scores = np.empty(len(a))
        for places, first, second in self.tiles(a, b):
            scores[places] = self.scores_of(a[places], b[places], first, second)
        return scores

    def tiles(self, a: Array, b: Array) -> Iterator[tuple[Array, list[Profile], list[Profile]]]:
        """The places of some pairs at a time, and their profiles."""
        source = self.profiles

        def entries(classes: Array) -> Array:
            words = source.members(classes)
            return np.bincount(
                classes.searchsorted(source.classes[words]), source.forms.entries(words, True), len(classes)
            )

        tiles = (
            [np.arange(len(a))]
            if len(a) < 2
            else pair_tiles(source.classes[a], source.classes[b], entries, self.store.room // 24)
        )
        for number, places in enumerate(tiles):
            ids = np.append(a[places], b[places])
            if number:
                self._known = {word: self._known[word] for word in ids.tolist() if word in self._known}
            profiles = self.profiles_of(ids)
            yield places, profiles[: len(places)], profiles[len(places) :]

    def scores_of(self, a: Array, b: Array, first: list[Profile], second: list[Profile]) -> Array:
        """As `scores`, with the profiles at hand."""
        evidence = np.subtract(*self.parts(first, second).weighed())
        for at, (one, other) in enumerate(zip(first, second, strict=True)):
            if a[at] == b[at]:
                evidence[at] = np.inf
            elif one.pool is other.pool:
                members, likeness = one.pool.members, one.pool.likeness
                evidence[at] = _LIKENESS_WORTH * likeness[(members == a[at]) | (members == b[at])].min() ** 2
            elif not all(p.sentence.length + p.left.length + p.right.length for p in (one, other)):
                evidence[at] = np.nan
        return scaled(evidence)

    def parts(self, first: list[Profile], second: list[Profile]) -> Parts:
        parts = Parts(*np.zeros((len(Parts._fields), len(first))))
        partners: defaultdict[int, list[tuple[int, Profile]]] = defaultdict(list)
        heads: dict[int, Profile] = {}
        for at, pair in enumerate(zip(first, second, strict=True)):
            # One order for both directions, so that a score is symmetric to the last bit.
            one, other = sorted(pair, key=lambda profile: profile.head)
            partners[one.head].append((at, other))
            heads[one.head] = one
            parts.direct[at] = self._direct(one.pool, other.pool)
            parts.lengths[at] = length_of(one.pool) * length_of(other.pool)
            parts.rarer[at] = min(one.pool.frequency, other.pool.frequency)
            parts.one[at], parts.other[at] = one.usage.frequency, other.usage.frequency
        for head, found in partners.items():
            places, one = [at for at, _ in found], heads[head]
            for kind in KINDS:
                cosines = self.profiles.dots(getattr(one, kind), [getattr(other, kind) for _, other in found])
                getattr(parts, kind)[places] = cosines
        return parts

    def _direct(self, one: Pool, other: Pool) -> float:
        """A phrase, whose id is above all words', is no context. Its own association with the word stands for both."""
        back = self._met(other, one)
        return back if other.head >= self.profiles.words else math.sqrt(self._met(one, other) * back)

    def _met(self, pool: Pool, other: Pool) -> float:
        ids, values = pool.direct
        at = ids.searchsorted(context := self.profiles.contexts[other.head])
        return float(values[at]) if at < len(ids) and ids[at] == context else 0.0
