"""Pools: the forms of a stem that count as one word, because they share their topics, or their places too."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Row
from morphindex.similarity.profiles import Counted, Groups, Profiles, Weighed, Weights
from morphindex.store.counts import RowCache
from morphindex.text.normalisation import closest_spelling

# A form with fewer tokens has too few contexts to be judged by them.
_MIN_TESTED = 5
# Before any evidence a form is taken to be this like its classmate, with the weight of this many tokens.
_PRIOR, _PRIOR_TOKENS = 0.6, 2
_LEAST_IN_TOPICS, _LEAST_IN_PLACES = 0.18, 0.25
# The more tokens a form has, the better it can stand alone. With this many, half that likeness in places will do.
_ALONE_TOKENS = 50

# From a form's tokens, the likeness that it must exceed.
_Bar = Callable[[int], float]


class Pool(NamedTuple):
    """Forms that share their topics, as *constant*, *constants* and *constantly* may."""

    members: Array  # word ids, most frequent first
    likeness: Array  # of each member to the first, up to 1
    frequency: int
    sentence: Weights
    direct: Row  # its direct associations, by context

    @property
    def head(self) -> int:
        return int(self.members[0])


class Usage(NamedTuple):
    """Forms that stand in the same places, as *constant* and *constantly* do not."""

    members: Array
    frequency: int
    left: Weights
    right: Weights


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

    @property
    def direct(self) -> Row:
        return self.pool.direct


class _Witness(NamedTuple):
    """One form's contexts, ready to judge another's."""

    counts: Row
    total: int
    weights: Row
    chance: float  # the mean weight of a token of the corpus
    own: float  # the mean weight of one of its own contexts, had that been left out, above chance


def _least_in_places(tokens: int) -> float:
    return _LEAST_IN_PLACES * tokens / (tokens + _ALONE_TOKENS)


class Pooling:
    def __init__(self, profiles: Profiles, room: int) -> None:
        self._profiles, self._frequency = profiles, profiles.forms.frequency
        self._sentences, self._places = (
            RowCache(profiles.forms.cooccurrences, room),
            RowCache(profiles.forms.places, room),
        )
        self.words: dict[int, str] = {}  # of the classes met so far

    def classes(self, classes: Array) -> Groups:
        """The forms of each of these classes, most frequent first."""
        source, ids = self._profiles, self._profiles.members(classes)
        if new := [word for word in ids.tolist() if word not in self.words]:
            self.words.update(zip(new, source.forms.labels(np.array(new)), strict=True))
        ordered = np.array(sorted(ids.tolist(), key=self.words.__getitem__), np.int64)
        ordered = ordered[np.lexsort((-self._frequency[ordered], source.classes[ordered]))]
        bounds = np.flatnonzero(np.diff(source.classes[ordered], prepend=-1, append=-1)).tolist()
        return [ordered[start:stop].tolist() for start, stop in pairwise(bounds)]

    def profiles(self, classes: Array) -> Iterator[Profile]:
        """Each usage of each pool of these classes."""
        return self._profiles.over(self._places, self._sentences, self.classes(classes), self._pooled)

    def usages(self, classes: Array) -> Iterator[Usage]:
        """As if each of these classes were one pool."""
        return self._profiles.over(self._places, None, self.classes(classes), self._usages)

    def _pooled(self, classes: Groups, rows: Counted, placed: Counted) -> list[Profile]:
        source, pools = self._profiles, dict[int, Pool]()
        found = self._split(classes, partial(source.in_sentences, rows), lambda _: _LEAST_IN_TOPICS)
        ids = list(map(list, found))
        for group, n, topic in zip(
            found, source.frequencies(ids).tolist(), source.topics(rows, placed, ids), strict=True
        ):
            pools |= dict.fromkeys(group, Pool(np.array(list(group)), np.array(list(group.values())), n, *topic))
        return [Profile(pools[usage.members[0]], usage) for usage in self._usages(ids, placed)]

    def _usages(self, groups: Groups, rows: Counted) -> list[Usage]:
        source = self._profiles
        ids = list(map(list, self._split(groups, partial(source.in_places, rows), _least_in_places)))
        sides = source.sides(rows, ids)
        return list(
            map(Usage, map(np.array, ids), source.frequencies(ids).tolist(), sides[::2], sides[1::2], strict=True)
        )

    def _split(self, groups: Groups, weigh: Callable[[Groups], Weighed], least: _Bar) -> list[dict[int, float]]:
        """The parts of each group, with each form's likeness to the first of its part."""
        tested = [[word for word in group if self._frequency[word] >= _MIN_TESTED] or group[:1] for group in groups]
        forms = [[word] for group in tested if len(group) > 1 for word in group]
        witnesses, found = self._witnesses(weigh(forms)) if forms else {}, []
        for group, judged in zip(groups, tested, strict=True):
            parts = self._parts(judged, witnesses, least)
            heads = [self.words[next(iter(part))] for part in parts]
            for word in group[len(judged) :]:
                parts[closest_spelling(self.words[word], heads)][word] = _PRIOR
            found += parts
        return found

    def _witnesses(self, weighed: Weighed) -> dict[int, _Witness]:
        counts, weights = weighed.counts, weighed.weights
        totals = np.maximum(counts.sums(counts.values), 1)
        chance = weights.sums(weights.values * weighed.shares())
        own = weights.sums(weighed.left_out() * weighed.n) / totals - chance
        figures = zip(totals.tolist(), chance.tolist(), own.tolist(), strict=True)
        return {
            word: _Witness(row, total, weighted, *rest)
            for (word, row), (_, weighted), (total, *rest) in zip(counts.items(), weights.items(), figures, strict=True)
        }

    def _parts(self, forms: list[int], witnesses: dict[int, _Witness], least: _Bar) -> list[dict[int, float]]:
        """In order of frequency, a form joins the earlier head that it is most like. One like none is a head."""
        parts: list[dict[int, float]] = []
        best: dict[int, tuple[float, int]] = {}
        for at, form in enumerate(forms, 1):
            if form in best:
                likeness, part = best[form]
                parts[part][form] = likeness
                continue
            for word, likeness in self._likeness(form, forms[at:], witnesses).items() if forms[at:] else ():
                if likeness > best.get(word, (least(self._frequency[word]), 0))[0]:
                    best[word] = likeness, len(parts)
            parts.append({form: 1.0})
        return parts

    def _likeness(self, first: int, words: list[int], witnesses: dict[int, _Witness]) -> dict[int, float]:
        """How well each of two forms' weights fit the other's contexts, as a share of how they fit its own.

        Unlike a cosine, a mean weight does not fall with frequency, so a rare form is not taken for a different one.
        """

        def fit(judge: _Witness, mean_weight: float, tokens: int) -> float:
            share = min(max(mean_weight - judge.chance, 0) / judge.own, 1) if judge.own > 1e-9 else _PRIOR
            return (share * tokens + _PRIOR * _PRIOR_TOKENS) / (tokens + _PRIOR_TOKENS)

        head, others = witnesses[first], [witnesses[word] for word in words]
        there = self._profiles.dots(head.weights, [other.counts for other in others])
        back = self._profiles.dots(head.counts, [other.weights for other in others])
        # Rounding hides the order of summation, which could otherwise decide between two heads.
        return {
            word: round(math.sqrt(fit(head, a / other.total, tokens) * fit(other, b / head.total, tokens)), 12)
            for word, other, a, b, tokens in zip(
                words, others, there, back, self._frequency[words].tolist(), strict=True
            )
        }
