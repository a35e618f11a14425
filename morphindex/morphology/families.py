"""Families: the lemmas that are derived from one another, and keep their meaning in this corpus."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

import numpy as np

from morphindex.morphology.alternations import alternations
from morphindex.morphology.derivation import (
    BY_RULE,
    BY_STEM,
    KIN,
    SHORTEST_SHARED,
    DerivationRule,
    Kin,
    Signs,
    affix_of,
    bare,
    figures,
    kin_by_rule,
    privatives,
    signs_of,
)
from morphindex.morphology.evidence import Witness
from morphindex.runtime.arrays import Array, chance

_FEWEST_PAIRS, _LONGEST_PREFIX = 4, 5
# A change that has shown nothing yet starts out with this agreement, and that weighs as much as two pairs.
_SUSPICION = -0.5
# A family goes by its shortest lemma among those with this share of the tokens of its most frequent one.
_LABEL_SHARE = 0.05
# Where this share of the tokens has a capital, nouns have one, and so it marks no name.
_CAPITALISED_NOUNS = 0.25


class Links(NamedTuple):
    """Pairs of lemmas, of which the first is the rarer."""

    first: Array
    second: Array
    rule: Array  # its number
    shared: Array


class Kinship:
    """The rules of derivation that a corpus shows. The witness's words are lemmas."""

    def __init__(self, witness: Witness) -> None:
        self.witness, sample = witness, witness.sample
        self.spellings = bare(sample.words[: witness.examined], sample.lang)
        self.frequent = {spelling: at for at, spelling in reversed(list(enumerate(self.spellings)))}
        capitalised = sample.capitals > 0.5
        self._names = sample.capitals * (
            sample.frequency[capitalised].sum() < _CAPITALISED_NOUNS * sample.frequency.sum()
        )
        self.rules: list[DerivationRule] = []
        self.links = Links(*map(np.concatenate, zip(self._links(False), self._links(True), strict=True)))

    def _links(self, prefix: bool) -> Links:
        """Those whose rule recurs. The rules are added to the others."""
        pairs = alternations(self.spellings, prefix)
        lengths = np.array(list(map(len, pairs.affixes)))
        ranks = np.lexsort((np.array(pairs.affixes), lengths)).argsort()
        short, long = np.take_along_axis(pairs.swapped, ranks[pairs.swapped].argsort(axis=0), 0)
        kept = (pairs.base >= SHORTEST_SHARED) & (long > 0)
        if prefix:
            kept &= (short == 0) & (lengths[long] <= _LONGEST_PREFIX) & (lengths[long] > 1)
        keys = short << 32 | long
        changes, sizes = np.unique(keys[kept], return_counts=True)
        changes, sizes = changes[sizes >= _FEWEST_PAIRS], sizes[sizes >= _FEWEST_PAIRS]
        kept = np.flatnonzero(kept & np.isin(keys, changes))
        second, first = np.sort([pairs.first[kept], pairs.second[kept]], axis=0)
        rule, order = changes.searchsorted(keys[kept]), np.argsort(first, kind="stable")
        links = Links(first[order], second[order], rule[order] + len(self.rules), pairs.base[kept][order])
        _, weight, likeness = self.witness.about(links.first, links.second)
        likeness, weight = (np.bincount(rule[order], own, len(changes)) for own in (likeness, weight))
        agreement = np.round((likeness + 2 * _SUSPICION) / (weight + 2), 4).tolist()
        self.rules += [
            DerivationRule(prefix, pairs.affixes[key >> 32], pairs.affixes[key & 0xFFFFFFFF], *rest)
            for key, *rest in zip(changes.tolist(), agreement, self._share(sizes).tolist(), strict=True)
        ]
        return links

    def _share(self, pairs: Array) -> Array:
        return np.round(np.log(pairs / max(len(self.spellings), 2000)), 4)

    def _signs(self, first: Array, second: Array, rules: Array, shared: Array) -> Signs:
        names = (self._names[first] + self._names[second]) / 2
        return signs_of(rules, shared, self.witness.about(first, second).likeness, names)

    def of_links(self) -> Signs:
        first, second, rule, shared = self.links
        return self._signs(first, second, figures(self.rules)[rule], shared)

    def of_pairs(self, first: Array, second: Array) -> Signs:
        """Of any lemmas, by how their ends differ."""
        words, lang = self.witness.sample.words, self.witness.sample.lang
        known, used, shared = {rule[1:3]: rule for rule in self.rules if not rule.prefix}, [], []
        unknown = _SUSPICION, float(self._share(np.array(1)))
        for pair in zip(*(bare([words[at] for at in own.tolist()], lang) for own in (first, second)), strict=True):
            shared.append(size := sum(takewhile(bool, map(eq, *pair, strict=False))))
            short, long = sorted((word[size:] for word in pair), key=lambda affix: (len(affix), affix))
            used.append(known.get((short, long)) or DerivationRule(False, short, long, *unknown))
        return self._signs(first, second, figures(used), np.array(shared, int))

    def unrelated(self, first: Array, second: Array) -> Array:
        """The chance of that, for lemmas that look related."""
        return chance(-self.of_pairs(first, second).odds(BY_STEM))


def learn_families(kinship: Kinship, parts: Array, apart: Sequence[tuple[str, str]] = ()) -> list[Kin]:
    """For each lemma, given its number of parts, and the pairs that must stay `apart`.

    A lemma joins a more frequent one, so that no rare one can tie two others together.
    """
    (words, _, frequency, *_, lang), spellings = kinship.witness.sample, kinship.spellings
    (first, second, rule, shared), odds = kinship.links, kinship.of_links().odds(BY_RULE)
    order = np.lexsort((second, -odds))[: (odds > KIN).sum()]
    order = order[parts[first[order]] == parts[second[order]]]
    affixes, denials = [""] * len(spellings), privatives(spellings, lang)
    for at in order[::-1].tolist():
        used = kinship.rules[rule[at]]
        affixes[first[at] if len(spellings[first[at]]) - shared[at] == len(used.long) else second[at]] = affix_of(used)
    is_prefix = np.array([own.prefix for own in kinship.rules], bool)
    order = order[~is_prefix[rule[order]] & (denials[first[order]] == denials[second[order]])]
    best = order[np.unique(first[order], return_index=True)[1]]
    parents, confidence = np.arange(len(spellings)), np.zeros(len(spellings))
    parents[first[best]], confidence[first[best]] = second[best], chance(odds[best]).round(2)
    named = {word for pair in apart for word in pair}
    numbers = {word: at for at, word in enumerate(words[: len(parents)]) if word in named}
    heads = _heads(kinship, parents)
    for pair in (sorted(map(numbers.__getitem__, pair)) for pair in apart if numbers.keys() >= set(pair)):
        if heads[pair[0]] == heads[pair[1]]:
            parents[pair[1]] = pair[1]
            heads = _heads(kinship, parents)
    labels: dict[int, str] = {}
    for at in np.flatnonzero(frequency[: len(heads)] >= _LABEL_SHARE * frequency[heads]).tolist():
        labels[heads[at]] = min(labels.get(heads[at], words[at]), words[at], key=lambda word: (len(word), word))
    found = [
        Kin(labels[heads[at]], words[parent] * (parent != at), confidence[at].item(), affixes[at])
        for at, parent in enumerate(parents.tolist())
    ]
    frequent, rare = {own: (words[at], found[at].family) for own, at in kinship.frequent.items()}, words[len(found) :]
    ruled = kin_by_rule(rare, kinship.rules, lambda _: frequent, lang)
    return found + [Kin(word) if word in named else own for word, own in zip(rare, ruled, strict=True)]


def _heads(kinship: Kinship, parents: Array) -> Array:
    """Each lemma's most frequent kin. One that has drifted too far from that loses its parent."""
    heads, settled = parents.copy(), parents == np.arange(len(parents))
    while len(ready := np.flatnonzero(~settled & settled[parents])):
        heads[ready] = heads[parents[ready]]
        far = ready[heads[ready] != parents[ready]]
        far = far[kinship.unrelated(far, heads[far]) > 0.5]
        heads[far] = parents[far] = far
        settled[ready] = True
    return heads
