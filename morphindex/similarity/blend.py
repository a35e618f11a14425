"""`similarity`: shared sentence contexts, shared adjacent words and direct association, on a scale from 0 to 1."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row, blocks, distinct
from morphindex.similarity.profiles import Pool, Profiles

WINDOW_WEIGHT, _DIRECT_WEIGHT = 0.25, 0.015
# Cosines of sparse profiles grow with the rarer word's frequency, whatever the words mean. This undoes that.
_USUAL_FREQUENCY, _GROWTH, _LEAST_FREQUENCY = 300, 0.15, 15
_MIDPOINT = 0.15

# A short list for neighbours: the contexts to search through, its length per neighbour, and the counts to read.
_PROBES, _SHORT_LIST, _PROBE_ENTRIES = 300, 2, 3_000_000
# A frequent word gathers votes through its long profile, which a cosine would divide out.
_VOTE_GROWTH, _DIRECT_VOTE, _LEAST_VOTER = 0.4, 30, 20


class Profile(NamedTuple):
    pool: Pool
    window: Row  # as the pool's sentence weights

    @property
    def sentence(self) -> Row:
        return self.pool.sentence


class Parts(NamedTuple):
    """What a score is made of."""

    sentence: Array  # cosines
    window: Array
    direct: Array  # the geometric mean of each word's weight in the other's profile
    calibration: Array

    @property
    def scores(self) -> Array:
        return scaled(blend(self.sentence + WINDOW_WEIGHT * self.window, self.calibration, self.direct))


def blend(cosines: Any, calibration: Any, direct: Any) -> Any:
    return cosines * calibration + _DIRECT_WEIGHT * direct


def calibration(frequency: Array) -> Array:
    """A pair takes the larger of its two words' factors."""
    return (np.maximum(frequency, _LEAST_FREQUENCY) / _USUAL_FREQUENCY) ** -_GROWTH


def scaled(blended: Array) -> Array:
    """Spread the small values that most pairs have over 0 to 1. Rounding hides the order of summation."""
    bounded = np.minimum(blended, 1)
    return np.round((1 + _MIDPOINT) * bounded / (bounded + _MIDPOINT), 10)


def within_pool(pool: Pool, word: int) -> Row:
    """A form's scores with the other forms of its pool."""
    own = pool.members == word
    return Row(pool.members[~own], scaled(np.minimum(pool.likeness[~own], pool.likeness[own])))


class Similarity:
    """Scores word ids. It keeps the profiles that it has made."""

    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self._known: dict[int, Profile] = {}

    def profiles_of(self, ids: Array) -> list[Profile]:
        source, words = self.profiles, ids.tolist()
        missing = [word for word in words if word not in self._known]
        if missing:
            pools = list(source.pools(source.classes[missing]))
            groups = [pool.members.tolist() for pool in pools]
            for pool, members, (window, _) in zip(pools, groups, source.windows(groups), strict=True):
                self._known.update(dict.fromkeys(members, Profile(pool, window)))
        return [self._known[word] for word in words]

    def scores(self, a: Array, b: Array) -> Array:
        """NaN where one of two different words has no contexts that tell anything."""
        profiles = self.profiles_of(np.concatenate([a, b]))
        first, second = profiles[: len(a)], profiles[len(a) :]
        scores = self.parts(first, second).scores
        for at, (one, other) in enumerate(zip(first, second, strict=True)):
            if a[at] == b[at]:
                scores[at] = 1
            elif one is other:
                mates = within_pool(one.pool, a[at])
                scores[at] = mates.values[mates.ids == b[at]][0]
            elif not all(len(profile.sentence.ids) + len(profile.window.ids) for profile in (one, other)):
                scores[at] = np.nan
        return scores

    def parts(self, first: list[Profile], second: list[Profile]) -> Parts:
        parts = Parts(*np.zeros((4, len(first))))
        partners: defaultdict[int, list[tuple[int, Profile]]] = defaultdict(list)
        for at, pair in enumerate(zip(first, second, strict=True)):
            # One order for both directions, so that a score is symmetric to the last bit.
            one, other = sorted(pair, key=lambda profile: profile.pool.head)
            partners[one.pool.head].append((at, other))
            parts.direct[at] = np.sqrt(self._weight(one, other) * self._weight(other, one))
            parts.calibration[at] = min(one.pool.frequency, other.pool.frequency)
        for head, found in partners.items():
            places, one = [at for at, _ in found], self._known[head]
            parts.sentence[places] = self.profiles.dots(one.sentence, [other.sentence for _, other in found])
            parts.window[places] = self.profiles.dots(one.window, [other.window for _, other in found])
        return parts._replace(calibration=calibration(parts.calibration))

    def _weight(self, profile: Profile, other: Profile) -> float:
        context = self.profiles.contexts[other.pool.head]
        return float(profile.sentence.values[profile.sentence.ids == context].sum()) * profile.pool.length

    def neighbours(self, word: int, candidates: Array, n: int) -> Row:
        """Exact scores, in no order, for a short list: the word's other forms, and one form of each other pool."""
        (own,) = self.profiles_of(np.array([word]))
        source = self.profiles
        ids = source.members(np.append(self._short_list(own, candidates, n), source.classes[word]))
        others = {profile.pool.head: profile.pool for profile in self.profiles_of(ids[candidates[ids]])}
        others.pop(own.pool.head, None)
        shown = [pool.members[candidates[pool.members]][:1] for pool in others.values()]
        ids = np.concatenate([own.pool.members[candidates[own.pool.members] & (own.pool.members != word)], *shown])
        scores = self.scores(np.full(len(ids), word), ids)
        return Row(ids[scores > 0], scores[scores > 0])

    def _short_list(self, own: Profile, candidates: Array, n: int) -> Array:
        """The classes that the word's strongest contexts most often occur with."""
        source, frequency = self.profiles, self.profiles.forms.frequency
        allowed = np.flatnonzero(candidates[: len(source.classes)])
        size = max(n, 100) * _SHORT_LIST
        if len(allowed) <= 2 * size:
            return source.classes[allowed]
        strength = np.zeros(len(source.totals))
        strength[own.sentence.ids] = own.sentence.values
        probes = allowed[strength[source.contexts[allowed]] > 0]
        merit = strength[source.contexts[probes]] * (frequency[probes] / source.totals[source.contexts[probes]]) ** 0.5
        probes = probes[np.argsort(-merit, kind="stable")[:_PROBES]]
        votes = _DIRECT_VOTE * strength * strength.max()
        if len(probes):
            probes = distinct(probes[blocks(source.row_lengths(probes), _PROBE_ENTRIES)[0]])
        for probe, (near, length) in zip(probes, source.sentences(probes[:, None].tolist()), strict=True):
            votes[near.ids] += strength[source.contexts[probe]] * length * near.values
        contexts = source.contexts[allowed]
        voted = votes[contexts] / np.maximum(source.totals[contexts], _LEAST_VOTER) ** _VOTE_GROWTH
        classes = source.classes[allowed[np.argsort(-voted, kind="stable")[: np.count_nonzero(voted)]]]
        return np.array(list(dict.fromkeys(classes[: 20 * size].tolist()))[:size], np.int64)
