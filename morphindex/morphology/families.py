"""Families: the lemmas that are derived from one another, and keep their meaning in this corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from morphindex.morphology.alternations import alternations
from morphindex.morphology.derivation import (
    BY_RULE,
    BY_STEM,
    KIN,
    RARE_KIN,
    SHORTEST_SHARED,
    DerivationRule,
    Kin,
    Signs,
    figures,
    kin_by_rule,
    least_shared,
    privatives,
    signs_of,
)
from morphindex.morphology.evidence import PairEvidence, Witness, name_shares
from morphindex.runtime.arrays import Array, chance
from morphindex.text.normalisation import bare, shared_start

_FEWEST_PAIRS, _LONGEST_PREFIX = 4, 5
# A change that has shown nothing yet starts out with this agreement, and that weighs as much as two pairs.
_SUSPICION = -0.5
# A rule forms compounds if this share of its pairs are known as such.
_COMPOUNDING = 0.3
# An affix takes in the letters that come before it in this share of its lemmas.
_CONSTANT = 0.8
# A family goes by its shortest lemma among those with this share of the tokens of its most frequent one.
_LABEL_SHARE = 0.05


class RuledPairs(NamedTuple):
    """Pairs of lemmas, of which the first is the rarer."""

    first: Array
    second: Array
    rule: Array  # its number
    shared: Array
    likeness: Array


class Kinship:
    """The rules of derivation that a corpus shows. The witness's words are lemmas."""

    def __init__(self, witness: Witness) -> None:
        self.witness, sample = witness, witness.sample
        self.spellings = bare(sample.words[: witness.examined], sample.lang)
        self.frequent = {spelling: at for at, spelling in reversed(list(enumerate(self.spellings)))}
        self.names = name_shares(sample.frequency, sample.capitals)
        self.rules: list[DerivationRule] = []
        self.links = RuledPairs(*map(np.concatenate, zip(self._links(False), self._links(True), strict=True)))

    def _links(self, prefix: bool) -> RuledPairs:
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
        first, second = first[order], second[order]
        _, weight, likeness = self.witness.about(first, second)
        links = RuledPairs(first, second, rule[order] + len(self.rules), pairs.base[kept][order], likeness)
        likeness, weight = (np.bincount(rule[order], own, len(changes)) for own in (likeness, weight))
        agreement = np.round((likeness + 2 * _SUSPICION) / (weight + 2), 4).tolist()
        self.rules += [
            DerivationRule(prefix, pairs.affixes[key >> 32], pairs.affixes[key & 0xFFFFFFFF], *rest)
            for key, *rest in zip(changes.tolist(), agreement, self._share(sizes).tolist(), strict=True)
        ]
        return links

    def _share(self, pairs: Array) -> Array:
        return np.round(np.log(pairs / max(len(self.spellings), 2000)), 4)

    def _signs(self, first: Array, second: Array, rules: Array, shared: Array, likeness: Array) -> Signs:
        return signs_of(rules, shared, likeness, (self.names[first] + self.names[second]) / 2)

    def of_links(self) -> Signs:
        first, second, rule, shared, likeness = self.links
        return self._signs(first, second, figures(self.rules)[rule], shared, likeness)

    def of_pairs(self, first: Array, second: Array, likeness: Array) -> Signs:
        """Of any lemmas, by how their ends differ."""
        words, lang = self.witness.sample.words, self.witness.sample.lang
        known, used, shared = {rule[1:3]: rule for rule in self.rules if not rule.prefix}, [], []
        unknown = _SUSPICION, float(self._share(np.array(1)))
        for pair in zip(*(bare([words[at] for at in own.tolist()], lang) for own in (first, second)), strict=True):
            shared.append(size := shared_start(*pair))
            short, long = sorted((word[size:] for word in pair), key=lambda affix: (len(affix), affix))
            used.append(known.get((short, long)) or DerivationRule(False, short, long, *unknown))
        return self._signs(first, second, figures(used), np.array(shared, int), likeness)

    def unrelated(self, first: Array, second: Array) -> tuple[Array, PairEvidence]:
        """The chance of that, for lemmas that look related; and what their contexts say."""
        evidence = self.witness.about(first, second)
        return chance(-self.of_pairs(first, second, evidence.likeness).odds(BY_STEM)), evidence


class Families(NamedTuple):
    kin: list[Kin]  # for each lemma
    rules: list[DerivationRule]  # those that need no contexts


def learn_families(kinship: Kinship, parts: Sequence[tuple[str, ...]], apart: Sequence[tuple[str, str]]) -> Families:
    """Given each lemma's parts, and the pairs that must stay `apart`.

    A lemma joins a more frequent one, so that no rare one can tie two others together.
    """
    (words, _, frequency, *_, lang), spellings = kinship.witness.sample, kinship.spellings
    (first, second, rule, *_), signs, least = kinship.links, kinship.of_links(), least_shared(words, parts)
    is_prefix = np.array([own.prefix for own in kinship.rules], bool)[rule]
    order = np.lexsort((second, -(odds := signs.kinship)))
    order = order[((signs.odds(BY_RULE) > KIN) & ~_compounding(kinship, least, is_prefix))[order]]
    affixes, rules = _affixes(kinship, order)
    denials = privatives(words[: len(spellings)], lang)
    order = order[((odds > KIN) & ~is_prefix & (denials[first] == denials[second]))[order]]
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
    sure = signs_of(figures(rules), np.full(len(rules), np.inf)).odds(BY_RULE) > RARE_KIN
    rules, rest = list(compress(rules, sure)), slice(len(found), None)
    ruled = kin_by_rule(rare, least[rest], kinship.names[rest], rules, lambda _: frequent, lang)
    found += [Kin(word) if word in named else own for word, own in zip(rare, ruled, strict=True)]
    return Families(found, rules)


def _compounding(kinship: Kinship, least: Array, is_prefix: Array) -> Array:
    """Marks the links whose affix is a part of a compound, or often is."""
    first, second, rule, shared, _ = kinship.links
    wider = least[first] != least[second]
    known = np.where(is_prefix, wider, shared < np.maximum(least[first], least[second]))
    return known | (np.bincount(rule, known) > _COMPOUNDING * np.bincount(rule))[rule]


def _affixes(kinship: Kinship, links: Array) -> tuple[list[str], list[DerivationRule]]:
    """From some links, best first: each lemma's affix, and the rules in use."""
    spellings, takers, rules = kinship.spellings, defaultdict(list), {}
    derived = []
    for first, second, rule, shared in zip(*(column[links].tolist() for column in kinship.links[:4]), strict=True):
        longer = first if len(spellings[first]) - shared == len(kinship.rules[rule].long) else second
        takers[rule].append(kinship.witness.sample.words[longer])
        derived.append((longer, rule))
    for rule, words in sorted(takers.items()):
        own = kinship.rules[rule]
        rules[rule] = own._replace(affix=f"{own.long}-" if own.prefix else f"-{_ending(words, len(own.long))}")
    affixes = [""] * len(spellings)
    for lemma, rule in reversed(derived):
        affixes[lemma] = rules[rule].affix
    return affixes, list(rules.values())


def _ending(words: list[str], size: int) -> str:
    """The commonest one of this size, with any letters that nearly all have before it: -er for the -r of driver."""
    for longer in range(size, size + 3):
        ((ending, count),) = Counter(word[-longer:] for word in words).most_common(1)
        if longer == size or count >= max(_CONSTANT * len(words), _FEWEST_PAIRS):
            found = ending
    return found


def _heads(kinship: Kinship, parents: Array) -> Array:
    """Each lemma's most frequent kin. One that has drifted too far from that loses its parent."""
    heads, settled = parents.copy(), parents == np.arange(len(parents))
    while len(ready := np.flatnonzero(~settled & settled[parents])):
        heads[ready] = heads[parents[ready]]
        far = ready[heads[ready] != parents[ready]]
        far = far[kinship.unrelated(far, heads[far])[0] > 0.5]
        heads[far] = parents[far] = far
        settled[ready] = True
    return heads
