"""Rules of derivation, the odds that two lemmas are kin, and the kin of rare and unseen lemmas."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, chance
from morphindex.text.languages import ACCENTS_MAKE_LETTERS, PRIVATIVES
from morphindex.text.normalisation import fold_all

SHORTEST_SHARED = 3


class Signs(NamedTuple):
    """What speaks for two lemmas being kin. The same fields hold the weights."""

    always: Array | float
    likeness: Array | float  # of their contexts
    agreement: Array | float  # the mean likeness of the pairs that differ in the same way
    pairs: Array | float  # the log of their share of the lemmas
    added: Array | float  # whether one lemma is the other and an affix
    shared: Array | float  # the log of the letters that they share
    names: Array | float

    def odds(self, weights: Signs) -> Array:
        return np.asarray(sum(map(np.multiply, self, weights, strict=True)))


# benchmarks/family_fit.py fits these: for lemmas that a rule relates, and for those that a stemmer merges.
BY_RULE = Signs(-3.0, 2.0, 2.0, 0.3, 0.5, 3.0, -1.0)
BY_STEM = Signs(3.4, 4.3, 1.7, 0.0, 0.0, 0.0, -0.6)
# The log odds that make a family.
KIN = 0.0


class DerivationRule(NamedTuple):
    """Two affixes that many pairs of lemmas differ in. `short` may be empty."""

    prefix: bool
    short: str
    long: str
    agreement: float
    pairs: float


class Kin(NamedTuple):
    """A lemma's place among the others."""

    family: str
    partner: str = ""  # the more frequent lemma that it joined the family through
    confidence: float = 0.0
    affix: str = ""  # that it seems to be derived with, even if that changes its meaning


# Of some `bare` spellings, those that a frequent lemma has: that lemma, and its family.
Frequent = Callable[[list[str]], Mapping[str, tuple[str, str]]]


def bare(lemmas: list[str], lang: str) -> list[str]:
    """Derivation moves accents and adds umlauts."""
    return lemmas if lang in ACCENTS_MAKE_LETTERS else fold_all(lemmas)


def privatives(spellings: list[str], lang: str) -> Array:
    """How often each has a suffix like -less. Contexts cannot tell such an opposite from its base."""
    found = re.compile("|".join(sorted(PRIVATIVES.get(lang, ["(?!)"])))).findall
    return np.array(list(map(len, map(found, spellings))), int)


def signs_of(rules: Array, shared: Array, likeness: Array | float = 0, names: Array | float = 0) -> Signs:
    """`rules` has each pair's `figures`."""
    return Signs(1, likeness, *rules.T, np.log(np.clip(shared, 2, 8)), names)  # type: ignore[call-arg]


def figures(rules: list[DerivationRule]) -> Array:
    return np.array([(rule.agreement, rule.pairs, not rule.short) for rule in rules], float).reshape(-1, 3)


def affix_of(rule: DerivationRule) -> str:
    return f"{rule.long}-" if rule.prefix else f"-{rule.long}"


def kin_by_rule(lemmas: list[str], rules: list[DerivationRule], frequent: Frequent, lang: str) -> list[Kin]:
    """For lemmas that have too few contexts to speak for themselves."""
    known, spellings = figures(rules), bare(lemmas, lang)
    swaps: dict[tuple[bool, str], list[tuple[str, int]]] = {}
    for at in np.flatnonzero(signs_of(known, np.full(len(rules), 99)).odds(BY_RULE) > KIN).tolist():
        prefix, short, long = rules[at][:3]
        for old, new in (long, short), (short, long):
            swaps.setdefault((prefix, old), []).append((new, at))
    # A lemma that only lacks an affix is seldom rarer than the derived one, and each would have to try them all.
    sizes = sorted({(prefix, len(old)) for prefix, old in swaps if old})
    tries = [
        (at, new + word[size:] if prefix else word[:-size] + new, rule, len(word) - size)
        for prefix, size in sizes
        for at, word in enumerate(spellings)
        if len(word) - size >= SHORTEST_SHARED
        for new, rule in swaps.get((prefix, word[:size] if prefix else word[-size:]), ())
    ]
    stored, found = frequent([spelling for _, spelling, _, _ in tries]), list(map(Kin, lemmas))
    if not (hits := [step for step in tries if step[1] in stored]):
        return found
    owners, partners, used, shared = map(list, zip(*hits, strict=True))
    odds = signs_of(known[used], np.array(shared)).odds(BY_RULE)
    opposed = privatives([spellings[at] for at in owners], lang) != privatives(partners, lang)
    order = np.lexsort((used, -odds))[: (odds > KIN).sum()]
    for at, confidence in zip(order.tolist(), chance(odds[order]).tolist(), strict=True):
        own, rule, (partner, family) = found[owners[at]], rules[used[at]], stored[partners[at]]
        if not own.affix and len(spellings[owners[at]]) - shared[at] == len(rule.long):
            own = own._replace(affix=affix_of(rule))
        if not (own.partner or rule.prefix or opposed[at]):
            own = Kin(family, partner, round(confidence, 2), own.affix)
        found[owners[at]] = own
    return found
