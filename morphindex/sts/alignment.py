"""The default score: the share of two sentences that is linked, less what they say differently."""

from collections.abc import Callable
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


type Conflicts = dict[str, list[Conflict]]


def conflicts_of(wording: Wording, likeness: Likeness, links: Links) -> Conflicts:
    firm = links.firm()
    return {
        "numbers": number_conflicts(wording, firm),
        "negation": negation_conflicts(wording, likeness, firm),
        "roles": role_conflicts(wording, likeness, firm),
    }


class Alignment:
    def __init__(self, wording: Wording, links: Links, conflicts: Conflicts, shares: Array, tuning: Tuning) -> None:
        self._wording, self._links = wording, links
        self._matched = np.zeros(len(wording.tokens))
        self._matched[links.left] = self._matched[links.right] = links.similarity
        weights = weights_of(wording, shares, tuning)
        is_linked = links.firm().partners(len(weights)) >= 0
        shared = self._shared(weights, tuning)
        self._by_words, self.scores = TOP_SCORE * shared, TOP_SCORE * shared
        self._charges: list[tuple[int, str, set[int], float]] = []

        # The more else two sentences or clauses differ in, the likelier that a conflict is a turn of phrase.
        said = weights * ~wording.is_negator[wording.tokens]
        clauses, belief = wording.clauses, shared**tuning.doubt
        linked = ratio(np.bincount(clauses, said * is_linked), np.bincount(clauses, said))[clauses]
        self._charge("numbers", conflicts, lambda *_: tuning.numbers)
        self._charge("negation", conflicts, lambda pair, at: tuning.negation * belief[pair] * linked[at].min())
        self._charge("roles", conflicts, lambda pair, at: tuning.roles * belief[pair] * linked[at].min())

    def _shared(self, weights: Array, tuning: Tuning) -> Array:
        """From 0 to 1, by the harmonic mean of the shares of the two sentences' weights that are matched."""
        owners, size = self._wording.sentences, 2 * self._wording.terms.pairs
        totals = np.bincount(owners, weights, size)
        shares = ratio(np.bincount(owners, weights * self._matched, size), totals)
        shared = ratio(2 * shares[::2] * shares[1::2], shares[::2] + shares[1::2]) ** tuning.power
        # Long sentences that say the same thing differ in a greater share of their words than short ones do.
        heft = np.maximum(totals[::2] + totals[1::2], 1) / _TYPICAL_WEIGHT
        return shared / (shared + tuning.difference / heft**tuning.length * (1 - shared))

    def _charge(self, reason: str, conflicts: Conflicts, share_of: Callable[[int, list[int]], float]) -> None:
        """A pair pays once for each reason: the greatest share of its score that any such conflict costs."""
        by_pair: dict[int, list[list[int]]] = {}
        for first, second in conflicts[reason]:
            by_pair.setdefault(int(self._wording.sentences[first[0]]) // 2, []).append(first + second)
        for pair, own in by_pair.items():
            if points := float(self.scores[pair] * max(share_of(pair, places) for places in own)):
                self.scores[pair] -= points
                self._charges.append((pair, reason, set().union(*own), points))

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
        for pair, reason, shown, points in self._charges:
            middle = wording.bounds[2 * pair + 1]
            first, second = (
                " ".join(wording.word(at) for at in sorted(shown) if (at < middle) == side) for side in (1, 0)
            )
            costs[pair] += (Cost(reason, first, second, points),)
        return costs
