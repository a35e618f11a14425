"""What a word occurs with, as PPMI weights, pooled over the forms of its stem that behave alike."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import TYPICAL_SENTENCE, Array, Row, Rows, blocks, bounds_of, marks, summed
from morphindex.runtime.workers import start_workers
from morphindex.store.counts import Counts
from morphindex.text.normalisation import closest_spelling

# Context smoothing and the shift are those of Levy, Goldberg and Dagan (2015).
SMOOTHING = 0.85
_SHIFT = 1.0
# A word that is more than e⁻⁶ of the text cannot lift many contexts past the shift, so its shift is smaller.
_FULL_SHIFT_RARITY = 6.0
# A form with fewer tokens has too few contexts to be judged by them.
_MIN_TESTED = 5
# Before any evidence a form is taken to be this like its classmate, with the weight of this many tokens.
_PRIOR, _PRIOR_TOKENS = 0.6, 2
_LEAST_LIKENESS = 0.18
_WORK_ENTRIES = 300_000


class Pool(NamedTuple):
    """Forms of one stem that count as one word."""

    members: Array  # word ids, most frequent first
    words: list[str]
    likeness: Array  # of each member to the first, up to 1
    frequency: int
    sentence: Row  # the weights of its sentence contexts, scaled to length 1
    length: float  # before that

    @property
    def head(self) -> int:
        return int(self.members[0])


class _Witness(NamedTuple):
    """One form's contexts, ready to judge another's."""

    counts: Row
    total: int
    weights: Row
    chance: float  # the mean weight of a token of the corpus
    own: float  # the mean weight of one of its own contexts, had that been left out, above chance


class Profiles:
    def __init__(self, forms: Counts, classes: Array, contexts: Array) -> None:
        """`classes` and `contexts` number each word's stem, as a word compared and as a context."""
        self.forms, self.classes, self.contexts = forms, classes, contexts
        self.totals = np.bincount(contexts, forms.frequency[: len(contexts)], 1)
        self._tokens = max(self.totals.sum(), 1)
        smoothed = SMOOTHING * np.log(np.maximum(self.totals, 1))
        self._rarity = np.log(np.exp(smoothed).sum(where=self.totals > 0) or 1) - smoothed
        self._scratch = threading.local()

    def pools(self, classes: Array) -> Iterator[Pool]:
        """The pools of these classes."""
        ids = self.members(classes)
        words = dict(zip(ids.tolist(), self.forms.labels(ids), strict=True))
        ordered = np.array(sorted(words, key=words.__getitem__), np.int64)
        ordered = ordered[np.lexsort((-self.forms.frequency[ordered], self.classes[ordered]))]
        bounds = np.flatnonzero(np.diff(self.classes[ordered], prepend=-1, append=-1)).tolist()
        members = [ordered[start:stop].tolist() for start, stop in pairwise(bounds)]
        return self._over(self.forms.cooccurrences, members, partial(self._split, words))

    def windows(self, groups: list[list[int]]) -> Iterator[tuple[Row, float]]:
        """For each group of forms, the weights of the words near it, scaled to length 1, and their length before."""
        return self._over(self.forms.contexts, groups, self._profiles)

    def sentences(self, groups: list[list[int]]) -> Iterator[tuple[Row, float]]:
        return self._over(self.forms.cooccurrences, groups, self._profiles)

    def members(self, classes: Array) -> Array:
        wanted = marks(classes, self.classes.max(initial=0) + 1)
        return np.flatnonzero(wanted[self.classes] & (self.forms.frequency[: len(self.classes)] > 0))

    def row_lengths(self, ids: Array) -> Array:
        """An estimate of what reading each word's row costs."""
        return np.minimum(self.forms.frequency[ids] * TYPICAL_SENTENCE, len(self.classes))

    def dots(self, row: Row, others: Sequence[Row]) -> list[float]:
        if not hasattr(self._scratch, "spread"):
            self._scratch.spread = np.zeros(len(self.totals))
        spread = self._scratch.spread
        spread[row.ids] = row.values
        dots = [float((spread.take(other.ids) * other.values).sum()) for other in others]
        spread[row.ids] = 0
        return dots

    def _over[T](
        self,
        read: Callable[[Array], Iterator[Rows]],
        groups: list[list[int]],
        work: Callable[[list[list[int]], dict[int, Row]], list[T]],
    ) -> Iterator[T]:
        """Read the rows of groups of words, and work through the groups on all cores, in order."""

        def calls() -> Iterator[tuple[list[list[int]], dict[int, Row]]]:
            ids, bounds = np.fromiter(chain.from_iterable(groups), np.int64), bounds_of(list(map(len, groups)))
            for block in blocks(np.diff(bounds_of(self.row_lengths(ids))[bounds]), self.forms.read_entries):
                found = read(np.sort(ids[bounds[block.start] : bounds[block.stop]]))
                rows, held = {word: row for part in found for word, row in part.items()}, groups[block]
                sizes = np.array([sum(len(rows[word].ids) for word in group) + 1 for group in held])
                yield from ((held[part], rows) for part in blocks(sizes, _WORK_ENTRIES))

        with start_workers() as workers:
            yield from chain.from_iterable(workers.map(work, calls()))

    def _counts(self, groups: list[list[int]], rows: dict[int, Row]) -> Rows:
        """The sum of each group's rows, by context. Its own stem tells nothing, and counts 0."""
        heads = np.array([group[0] for group in groups])
        ids, counts = map(np.concatenate, zip(*(rows[word] for group in groups for word in group), strict=True))
        sizes = [sum(len(rows[word].ids) for word in group) for group in groups]
        contexts = self.contexts.take(ids)
        counts *= contexts != np.repeat(self.contexts[heads], sizes)
        return summed(heads, np.repeat(np.arange(len(groups)), sizes), contexts, counts)

    def _information(self, counts: Rows, frequency: Array) -> tuple[Rows, Array, Array]:
        """Shifted PMI where it is above 0, the counts there, and each row's total."""
        totals = np.maximum(counts.sums(counts.values), 1)
        shifts = _SHIFT * np.minimum(np.log(self._tokens / frequency) / _FULL_SHIFT_RARITY, 1)
        with np.errstate(divide="ignore"):
            excess = np.log(counts.values)
        excess += self._rarity.take(counts.ids)
        excess -= np.repeat(np.log(totals) + shifts, np.diff(counts.bounds))
        kept = np.flatnonzero(excess > 0)
        positive = Rows(counts.words, np.searchsorted(kept, counts.bounds), counts.ids.take(kept), excess.take(kept))
        return positive, counts.values.take(kept), totals

    def _profiles(self, groups: list[list[int]], rows: dict[int, Row]) -> list[tuple[Row, float]]:
        positive, n, _ = self._information(self._counts(groups, rows), self._frequencies(groups))
        weights = _weight(positive.values, n)
        lengths = np.sqrt(positive.sums(weights**2))
        scaled = positive._replace(values=weights / np.repeat(lengths, np.diff(positive.bounds)))
        return [(row, length) for (_, row), length in zip(scaled.items(), lengths.tolist(), strict=True)]

    def _frequencies(self, groups: list[list[int]]) -> Array:
        tokens = self.forms.frequency[list(chain.from_iterable(groups))]
        return np.diff(bounds_of(tokens)[bounds_of(list(map(len, groups)))])

    def _split(self, words: dict[int, str], classes: list[list[int]], rows: dict[int, Row]) -> list[Pool]:
        frequency = self.forms.frequency
        tested = [[word for word in members if frequency[word] >= _MIN_TESTED] or members[:1] for members in classes]
        witnesses = self._witnesses([[word] for members in tested if len(members) > 1 for word in members], rows)
        found = []
        for members, left in zip(classes, tested, strict=True):
            groups = self._group(left, witnesses)
            heads = [words[next(iter(group))] for group in groups]
            for word in members[len(left) :]:
                groups[closest_spelling(words[word], heads)][word] = _PRIOR
            found += groups
        ids = list(map(list, found))
        return [
            Pool(np.array(own), [words[word] for word in own], np.array(list(group.values())), tokens, *profile)
            for own, group, tokens, profile in zip(
                ids, found, self._frequencies(ids).tolist(), self._profiles(ids, rows), strict=True
            )
        ]

    def _witnesses(self, forms: list[list[int]], rows: dict[int, Row]) -> dict[int, _Witness]:
        if not forms:
            return {}
        counts = self._counts(forms, rows)
        positive, n, totals = self._information(counts, self._frequencies(forms))
        weights = positive._replace(values=_weight(positive.values, n))
        left_out = _weight(np.maximum(positive.values + np.log(np.maximum(n - 1, 1) / n), 0), n - 1)
        chance = positive.sums(weights.values * self.totals.take(positive.ids)) / self._tokens
        figures = zip(
            totals.tolist(), chance.tolist(), (positive.sums(left_out * n) / totals - chance).tolist(), strict=True
        )
        return {
            word: _Witness(row, total, weighted, by_chance, own)
            for (word, row), (_, weighted), (total, by_chance, own) in zip(
                counts.items(), weights.items(), figures, strict=True
            )
        }

    def _group(self, left: list[int], witnesses: dict[int, _Witness]) -> list[dict[int, float]]:
        """The most frequent form takes those that are like it, and the rest start again."""
        groups = []
        while left:
            head, *left = left
            likeness = self._likeness(head, left, witnesses) if left else {}
            groups.append({head: 1.0} | {word: like for word, like in likeness.items() if like >= _LEAST_LIKENESS})
            left = [word for word in left if word not in groups[-1]]
        return groups

    def _likeness(self, first: int, words: list[int], witnesses: dict[int, _Witness]) -> dict[int, float]:
        """How well each of two forms' weights fit the other's contexts, as a share of how they fit its own.

        Unlike a cosine, a mean weight does not fall with frequency, so a rare form is not taken for a different one.
        """

        def fit(judge: _Witness, mean_weight: float, tokens: int) -> float:
            share = min(max(mean_weight - judge.chance, 0) / judge.own, 1) if judge.own > 1e-9 else _PRIOR
            return (share * tokens + _PRIOR * _PRIOR_TOKENS) / (tokens + _PRIOR_TOKENS)

        head, others = witnesses[first], [witnesses[word] for word in words]
        there = self.dots(head.weights, [other.counts for other in others])
        back = self.dots(head.counts, [other.weights for other in others])
        return {
            word: math.sqrt(fit(head, a / other.total, tokens) * fit(other, b / head.total, tokens))
            for word, other, a, b, tokens in zip(
                words, others, there, back, self.forms.frequency[words].tolist(), strict=True
            )
        }


def _weight(information: Array, n: Array) -> Array:
    """A context seen once or twice is discounted, as in Pantel and Lin (2002)."""
    return information * n / (n + 1)
