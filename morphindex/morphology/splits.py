"""Harmful merges: which words of a class belong together, and where it is safe to cut it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from morphindex.morphology.distortion import classmates
from morphindex.morphology.evidence import ENOUGH_EVIDENCE, PairEvidence, Witness, chance
from morphindex.runtime.arrays import Array, code_points
from morphindex.runtime.kernels import kernel
from morphindex.text.normalisation import closest_spelling, fold

# Of a larger class, only this many words are compared, which bounds the work at 780 pairs a class.
MAX_COMPARED = 40
# Words below this chance of being unrelated form a group. From the second on, groups are split.
ALIKE, SURE = 0.3, 0.65

# Comparing costs the product of the lengths, and nothing this long is a word.
_LONGEST = 60


class Suspect(NamedTuple):
    """Two groups of one class, each named by its most frequent word. `first` is the more frequent."""

    first: int
    second: int
    confidence: float  # that the groups are unrelated
    evidence: float
    tokens: int  # of the smaller group


class Splits(NamedTuple):
    groups: Array  # for each word, the most frequent word of its group
    parts: Array  # the same for its part: groups that are not surely unrelated stay in one
    findings: list[Suspect]  # for each group but the first of a class, the earlier group that it is least like


def harm(confidence: float, tokens: float) -> float:
    """Tokens count by their order of magnitude, or the doubts about a few common words would outweigh all else."""
    return confidence**4 * math.log10(1 + tokens)


def split_classes(witness: Witness, together: list[list[int]], apart: list[list[int]]) -> Splits:
    classes, frequency = witness.classes, witness.sample.frequency
    members = np.argsort(classes, kind="stable")
    starts = np.searchsorted(classes[members], np.arange(len(classes) + 1))
    compared = np.zeros(len(classes), bool)
    compared[members] = (np.arange(len(classes)) - starts[classes[members]] < MAX_COMPARED) & (
        members < witness.examined
    )
    orders = _orders(classes, together, apart)
    for head, ordered in orders.items():
        compared[[head, *(word for first, second, _ in ordered for word in (first, second))]] = True
    mates = classmates(classes, compared)
    once = mates.first < mates.second
    first, second = mates.words[mates.first[once]], mates.words[mates.second[once]]
    evidence = witness.about(first, second)
    unrelated = _unrelated(witness, first, second, evidence)
    table = np.zeros((len(once), 2))
    table[once] = table[mates.mirror[once]] = np.c_[unrelated, evidence.weight]

    splits = Splits(classes.copy(), classes.copy(), [])
    for head in sorted({*classes[first[unrelated >= ALIKE]].tolist(), *orders}):
        words = members[starts[head] : starts[head + 1]]
        seeds = words[compared[words]]
        cells = table[mates.bounds[np.searchsorted(mates.words, seeds), None] + np.arange(len(seeds))]
        bonds = np.zeros((len(seeds), len(seeds)))
        for a, b, bond in orders.get(head, ()):
            i, j = np.searchsorted(seeds, [a, b])
            bonds[i, j] = bonds[j, i] = bond
        linkage = _Linkage(cells, bonds)
        groups = linkage.merge_while(alike=True)
        heads = np.unique(groups)
        if len(heads) == 1:
            continue
        means = linkage.means()
        nearest = _nearest_seeds(witness.sample.words, words, seeds)
        splits.groups[words] = seeds[groups[nearest]]
        splits.parts[words] = seeds[linkage.merge_while(alike=False)[nearest]]
        tokens = np.bincount(groups[nearest], frequency[words]).astype(np.int64)
        splits.findings.extend(_findings(seeds, heads.tolist(), means, tokens))
    return splits


def _unrelated(witness: Witness, first: Array, second: Array, evidence: PairEvidence) -> Array:
    """The chance that two words with one stem are unrelated."""
    if not len(first):
        return np.zeros(0)
    sample = witness.sample
    alternations, shared, _ = Spellings(sample.words).compare(first, second)
    kinds = np.unique(alternations, return_inverse=True)[1]
    likeness, weight = (np.bincount(kinds, own)[kinds] - own for own in (evidence.likeness, evidence.weight))
    # An alternation that has shown nothing in other pairs starts out under some suspicion.
    others = (likeness - 1) / (weight + 2)
    # A short stem is easily shared by chance. Short is relative, since it differs by language and stemmer.
    length = np.log(np.maximum(shared, 3))
    names = (sample.capitals[first] + sample.capitals[second]) / 2
    # Logistic regression on model-labelled English and German pairs. It serves every language and stemmer.
    return chance(-3.4 - 4.3 * evidence.likeness - 1.7 * others - 1.1 * (length - np.median(length)) + 0.6 * names)


def _orders(classes: Array, together: list[list[int]], apart: list[list[int]]) -> dict[int, list[tuple[int, int, int]]]:
    """By class, the pairs that the user has bound (1) or parted (-1)."""
    orders: dict[int, list[tuple[int, int, int]]] = {}
    for sets, bond in (together, 1), (apart, -1):
        for words in sets:
            for a, b in pairwise(sorted(words, key=classes.__getitem__)):
                if classes[a] == classes[b]:
                    orders.setdefault(int(classes[a]), []).append((a, b, bond))
    return orders


class _Linkage:
    """Average-linkage clustering, in which each pair counts by its evidence."""

    def __init__(self, cells: Array, bonds: Array) -> None:
        weights = cells[..., 1] ** 2 + 1e-6
        self._sums = np.dstack([cells * weights[..., None], weights, bonds > 0, bonds < 0])
        self._clusters = np.arange(len(cells))
        self._open = np.triu(np.ones(bonds.shape, bool), 1)

    def means(self) -> Array:
        """Between every two clusters: the chance of being unrelated, and the evidence."""
        return self._sums[..., :2] / self._sums[..., 2:3]

    def merge_while(self, alike: bool) -> Array:
        """Merge the closest clusters while they are `alike`, or else not surely unrelated. Gives each word's first."""
        sums = self._sums
        while True:
            means = self.means()
            unrelated, bound = means[..., 0], sums[..., 3] > 0
            close = unrelated < ALIKE if alike else (unrelated < SURE) | (means[..., 1] < ENOUGH_EVIDENCE)
            allowed = self._open & (close | bound) & (sums[..., 4] == 0)
            if not allowed.any():
                return self._clusters.copy()
            i, j = divmod(int(np.where(allowed, unrelated - bound, np.inf).argmin()), len(sums))
            sums[i] += sums[j]
            sums[:, i] += sums[:, j]
            self._open[j] = self._open[:, j] = False
            self._clusters[self._clusters == j] = i


def _nearest_seeds(labels: list[str], words: Array, seeds: Array) -> Array:
    """A word that was not compared follows the one that is spelled most like it."""
    nearest, others = np.zeros(len(words), np.int64), [labels[seed] for seed in seeds.tolist()]
    rest = np.flatnonzero(~np.isin(words, seeds))
    nearest[rest] = [closest_spelling(labels[word], others) for word in words[rest].tolist()]
    nearest[np.searchsorted(words, seeds)] = np.arange(len(seeds))
    return nearest


def _findings(seeds: Array, heads: list[int], means: Array, tokens: Array) -> Iterator[Suspect]:
    confidence = means[..., 0]
    for at, later in enumerate(heads[1:], 1):
        earlier = max(heads[:at], key=lambda head: harm(confidence[head, later], min(tokens[[head, later]])))
        evidence = float(means[earlier, later, 1])
        smaller = int(min(tokens[[earlier, later]]))
        yield Suspect(int(seeds[earlier]), int(seeds[later]), float(confidence[earlier, later]), evidence, smaller)


class Differences(NamedTuple):
    alternation: Array  # a hash: equal for walk/walks and talks/talk
    shared: Array  # letters in the common part
    differing: Array  # letters outside it, in both words


class Spellings:
    """How two words differ. An alternation is the two pairs of affixes around their longest common part."""

    def __init__(self, words: list[str]) -> None:
        self._written = code_points([word[:_LONGEST] for word in words])
        self._folded = code_points([word[:_LONGEST] for word in fold("\0".join(words)).split("\0")])

    def compare(self, first: Array, second: Array) -> Differences:
        """An accent or umlaut that changes within the common part makes another alternation, but counts as shared."""
        alternation, shared, differing = _compare(*self._folded, first, second)
        return Differences(alternation + (_compare(*self._written, first, second)[1] < shared), shared, differing)


# scipy has nothing for strings, and difflib compares one pair at a time in Python.
@kernel
def _compare(letters: Array, bounds: Array, first: Array, second: Array) -> tuple[Array, Array, Array]:
    alternation = np.zeros(len(first), np.uint64)
    shared, differing = np.zeros(len(first), np.int64), np.zeros(len(first), np.int64)
    for pair in range(len(first)):
        a, a_stop, b, b_stop = (
            bounds[first[pair]],
            bounds[first[pair] + 1],
            bounds[second[pair]],
            bounds[second[pair] + 1],
        )
        best, a_best, b_best = 0, a, b
        for i in range(a, a_stop):
            for j in range(b, b_stop - best):
                run = 0
                while i + run < a_stop and j + run < b_stop and letters[i + run] == letters[j + run]:
                    run += 1
                if run > best:
                    best, a_best, b_best = run, i, j
        for start, common, stop in (a, a_best, a_stop), (b, b_best, b_stop):
            code = np.uint64(1)
            for at in range(start, stop - best + 1):
                letter = letters[at] if at < common else 0 if at == common else letters[at + best - 1]
                code = (code ^ np.uint64(letter)) * np.uint64(0x9E3779B97F4A7C15)
                code ^= code >> np.uint64(32)
            alternation[pair] += code
        shared[pair], differing[pair] = best, a_stop - a + b_stop - b - 2 * best
    return alternation, shared, differing
