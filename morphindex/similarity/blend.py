"""`similarity`: how well two words take each other's place, less the doubt that they share a topic."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array
from morphindex.similarity.pools import Pool, Pooling, Usage
from morphindex.similarity.profiles import Profiles, Weights

# benchmarks/similarity_fit.py fits these, in the order of `Constants`.
_FITTED = (1200.0, 0.34, 1100.0, 0.021, 0.43, 0.074, 3200.0, 4.0, 0.11)
_USUAL_FREQUENCY = 500
# One side without a shared context leaves this much. Words such as *for* have no topic, so their places stand in.
_LEAST_COSINE, _PLACES_AS_TOPIC = 0.003, 0.5
# The likeness of two forms in one pool is evidence, times this.
_LIKENESS_WORTH = 80
KINDS = ("left", "right", "sentence")


class Constants(NamedTuple):
    support: float
    trust: float  # the power of each word's frequency in the support, since a rare word's contexts may be chance
    trusted: float  # past about this many tokens, that grows no more
    direct: float  # what a direct association adds to the sentence cosine
    rarer: float  # the powers of the two frequencies in the doubt: sparse cosines grow with the rarer word's
    commoner: float
    ample: float  # past about this many tokens, they grow no more
    scarce: float  # the doubt that remains, for a word of one token
    doubt: float


CONSTANTS = Constants(*_FITTED)


class Profile(NamedTuple):
    pool: Pool
    usage: Usage

    @property
    def head(self) -> int:
        return int(self.usage.members[0])

    @property
    def left(self) -> Weights:
        return self.usage.left

    @property
    def right(self) -> Weights:
        return self.usage.right

    @property
    def sentence(self) -> Weights:
        return self.pool.sentence


class Parts(NamedTuple):
    """What the scores of some pairs are made of."""

    left: Array  # cosines
    right: Array
    sentence: Array
    direct: Array  # the geometric mean of each word's weight in the other's sentence profile
    rarer: Array  # the tokens of the two pools
    commoner: Array
    one: Array  # those of the two usages
    other: Array

    def weighed(self, constants: Constants = CONSTANTS) -> tuple[Array, Array]:
        """The support and the doubt."""
        factor = as_rarer(self.rarer, constants) * as_commoner(self.commoner, constants)
        with np.errstate(divide="ignore"):
            return (
                support(self.left, self.right, trust(self.one, constants) * trust(self.other, constants)),
                doubt(*self[:4], factor, constants.scarce / self.rarer, constants.direct),
            )


def trust(frequency: Array, constants: Constants = CONSTANTS) -> Array:
    """One word's factor in the support."""
    return constants.support**0.5 * _relative(frequency, constants.trusted) ** constants.trust


def as_rarer(frequency: Array, constants: Constants = CONSTANTS) -> Array:
    return constants.doubt * _relative(frequency, constants.ample) ** constants.rarer


def as_commoner(frequency: Array, constants: Constants = CONSTANTS) -> Array:
    return (frequency / _USUAL_FREQUENCY) ** -constants.commoner


def _relative(frequency: Array, ceiling: float) -> Array:
    return frequency / (1 + frequency / ceiling) / _USUAL_FREQUENCY


def support(left: Any, right: Any, factor: Any) -> Any:
    """A product, so that both sides must agree."""
    both = (left + _LEAST_COSINE) * (right + _LEAST_COSINE)
    return factor * both * np.sqrt(both)


def doubt(left: Any, right: Any, sentence: Any, direct: Any, factor: Any, scarcity: Any, direct_weight: float) -> Any:
    return factor / (sentence + direct_weight * direct + _PLACES_AS_TOPIC * left * right) + scarcity


def scaled(evidence: Array) -> Array:
    """From any number to one from 0 to 1. Rounding hides the order of summation."""
    return np.round((1 + np.tanh(np.arcsinh(evidence) / 4)) / 2, 10)


class Similarity:
    """Scores word ids. It keeps the profiles that it has made."""

    def __init__(self, profiles: Profiles) -> None:
        self.profiles, self.pooling = profiles, Pooling(profiles)
        self._known: dict[int, Profile] = {}

    def profiles_of(self, ids: Array) -> list[Profile]:
        source, words = self.profiles, ids.tolist()
        missing = [word for word in words if word not in self._known]
        if missing:
            pools = list(self.pooling.pools(source.classes[missing]))
            groups = [pool.members.tolist() for pool in pools]
            owners = {word: pool for pool, members in zip(pools, groups, strict=True) for word in members}
            for usage in self.pooling.usages(groups):
                self._known.update(dict.fromkeys(usage.members.tolist(), Profile(owners[usage.members[0]], usage)))
        return [self._known[word] for word in words]

    def scores(self, a: Array, b: Array) -> Array:
        """NaN where one of two different words has no contexts that tell anything."""
        profiles = self.profiles_of(np.concatenate([a, b]))
        first, second = profiles[: len(a)], profiles[len(a) :]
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
        for at, pair in enumerate(zip(first, second, strict=True)):
            # One order for both directions, so that a score is symmetric to the last bit.
            one, other = sorted(pair, key=lambda profile: profile.head)
            partners[one.head].append((at, other))
            parts.direct[at] = self._direct(one.pool, other.pool)
            parts.rarer[at], parts.commoner[at] = sorted((one.pool.frequency, other.pool.frequency))
            parts.one[at], parts.other[at] = one.usage.frequency, other.usage.frequency
        for head, found in partners.items():
            places, one = [at for at, _ in found], self._known[head]
            for kind in KINDS:
                cosines = self.profiles.dots(getattr(one, kind), [getattr(other, kind) for _, other in found])
                getattr(parts, kind)[places] = cosines
        return parts

    def _direct(self, one: Pool, other: Pool) -> float:
        """A phrase, whose id is above all words', is no context. Its own weight for the word stands for both."""
        back = self._weight(other, one)
        return back if other.head >= self.profiles.words else (self._weight(one, other) * back) ** 0.5

    def _weight(self, pool: Pool, other: Pool) -> float:
        ids, values, length = pool.sentence
        at = ids.searchsorted(context := self.profiles.contexts[other.head])
        return float(values[at]) * length if at < len(ids) and ids[at] == context else 0.0
