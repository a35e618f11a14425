"""The default score: the share of two sentences that is linked, less what they say differently."""

from itertools import pairwise

import numpy as np

from morphindex.files.tables import TOP_SCORE
from morphindex.results import Cost, Match
from morphindex.runtime.arrays import Array, ratio
from morphindex.sts.likeness import VIAS, Likeness
from morphindex.sts.links import Conflict, Links
from morphindex.sts.negation import negation_conflicts
from morphindex.sts.quantities import number_conflicts
from morphindex.sts.roles import role_conflicts
from morphindex.sts.tuning import Tuning
from morphindex.sts.weights import weights_of
from morphindex.sts.wording import Wording

# The weight of two sentences of about eight words each.
_TYPICAL_WEIGHT = 8


class Alignment:
    def __init__(self, wording: Wording, likeness: Likeness, links: Links, shares: Array, tuning: Tuning) -> None:
        self._wording, self._links = wording, links
        self._matched = np.zeros(len(wording.tokens))
        self._matched[links.left] = self._matched[links.right] = links.similarity
        weights, firm = weights_of(wording, shares, tuning), links.firm()
        self._by_words = TOP_SCORE * self._shared(weights, tuning)
        self.scores = self._by_words.copy()
        self._conflicts: list[tuple[int, str, list[int], float]] = []
        self._charge("numbers", tuning.numbers, number_conflicts(wording, firm))
        self._charge("negation", tuning.negation, negation_conflicts(wording, likeness, firm, weights))
        self._charge("roles", tuning.roles, role_conflicts(wording, firm))

    def _shared(self, weights: Array, tuning: Tuning) -> Array:
        """From 0 to 1, by the harmonic mean of the shares of the two sentences' weights that are matched."""
        owners, size = self._wording.sentences, 2 * self._wording.terms.pairs
        totals = np.bincount(owners, weights, size)
        shares = ratio(np.bincount(owners, weights * self._matched, size), totals)
        shared = ratio(2 * shares[::2] * shares[1::2], shares[::2] + shares[1::2]) ** tuning.power
        # Long sentences that say the same thing differ in a greater share of their words than short ones do.
        heft = np.maximum(totals[::2] + totals[1::2], 1) / _TYPICAL_WEIGHT
        return shared / (shared + tuning.difference / heft**tuning.length * (1 - shared))

    def _charge(self, reason: str, share: float, conflicts: list[Conflict]) -> None:
        """A pair pays once for each reason, by its strongest conflict."""
        by_pair: dict[int, list[Conflict]] = {}
        for conflict in conflicts:
            by_pair.setdefault(int(self._wording.sentences[conflict.places[0]]) // 2, []).append(conflict)
        for pair, own in by_pair.items():
            if points := float(self.scores[pair] * share * max(conflict.strength for conflict in own)):
                self.scores[pair] -= points
                self._conflicts.append((pair, reason, sorted({at for each in own for at in each.places}), points))

    def matches(self) -> list[tuple[Match, ...]]:
        """For each pair, in the order of its first sentence."""
        (labels, text), (left, right, similarity, via) = self._wording.terms, self._links
        first, second = np.array(labels, object)[text.tokens[np.array([left, right])]].tolist()
        found = list(map(Match, first, second, similarity.tolist(), np.array(VIAS, object)[via].tolist(), strict=True))
        return [tuple(found[start:stop]) for start, stop in pairwise(np.searchsorted(left, text.bounds[::2]).tolist())]

    def costs(self) -> list[tuple[Cost, ...]]:
        """For each pair: the words that are not fully matched, and then the conflicts."""
        wording, places = self._wording, np.flatnonzero(self._matched < 1)
        words = np.array(wording.labels, object)[wording.tokens[places]].tolist()
        sides = [" ".join(words[a:b]) for a, b in pairwise(np.searchsorted(places, wording.bounds).tolist())]
        lost = np.where(wording.terms.worded, TOP_SCORE - self._by_words, 0).tolist()
        costs: list[tuple[Cost, ...]] = [
            (Cost("words", first, second, points),) if points else ()
            for first, second, points in zip(sides[::2], sides[1::2], lost, strict=True)
        ]
        for pair, reason, shown, points in self._conflicts:
            middle = wording.bounds[2 * pair + 1]
            first, second = (" ".join(wording.word(at) for at in shown if (at < middle) == side) for side in (1, 0))
            costs[pair] += (Cost(reason, first, second, points),)
        return costs
