"""Rules of derivation, the odds that two lemmas are kin, and the kin of rare and unseen lemmas."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, chance
from morphindex.text.languages import PRIVATIVES
from morphindex.text.normalisation import bare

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

    @property
    def kinship(self) -> Array:
        """The log odds of belonging to one family."""
        return np.minimum(self.odds(BY_RULE), self.odds(BY_STEM))


# benchmarks/family_fit.py fits these. One tells that lemmas are derived from each other, where a rule relates them.
BY_RULE = Signs(0.96, 0.83, 1.65, 0.54, -0.08, 2.45, -3.38)
# The other tells that they keep their meaning, where they look related enough to share a stem.
BY_STEM = Signs(-0.8, 4.49, 2.37, 0.08, -0.62, 3.11, -1.06)
# The log odds that make a family. The weights know only listed words, so a rare one, often a name, needs more.
KIN, RARE_KIN = 0.5, 2.0
# The fit has met no rule with a higher agreement. In a narrow corpus, one would outweigh a pair's own contexts.
_BEST_AGREEMENT = 0.3


class DerivationRule(NamedTuple):
    """Two affixes that many pairs of lemmas differ in. `short` may be empty."""

    prefix: bool
    short: str
    long: str
    agreement: float
    pairs: float
    affix: str = ""  # `long` as it is shown, with the letters that nearly always come before it


class Kin(NamedTuple):
    """A lemma's place among the others."""

    family: str
    partner: str = ""  # the more frequent lemma that it joined the family through
    confidence: float = 0.0
    affix: str = ""  # that it seems to be derived with, even if that changes its meaning


# Of some `bare` spellings, those that a frequent lemma has: that lemma, and its family.
Frequent = Callable[[list[str]], Mapping[str, tuple[str, str]]]


def privatives(lemmas: list[str], lang: str) -> Array:
    """How often each has a suffix like -less. Contexts cannot tell such an opposite from its base."""
    return np.array(list(map(len, map(re.compile(_privative(lang)).findall, lemmas))), int)


def are_privatives(lemmas: list[str], lang: str) -> Array:
    """Marks those that are such a suffix themselves, with a letter more at most."""
    return np.fromiter(map(re.compile(f"(?:{_privative(lang)}).?").fullmatch, lemmas), bool, len(lemmas))


def _privative(lang: str) -> str:
    return "|".join(sorted(PRIVATIVES.get(lang, ["(?!)"])))


def signs_of(rules: Array, shared: Array, likeness: Array | float = 0, names: Array | float = 0) -> Signs:
    """`rules` has each pair's `figures`."""
    return Signs(1, likeness, *rules.T, np.log(np.clip(shared, 2, 8)), names)  # type: ignore[call-arg]


def figures(rules: list[DerivationRule]) -> Array:
    rows = [(min(rule.agreement, _BEST_AGREEMENT), rule.pairs, not rule.short) for rule in rules]
    return np.array(rows, float).reshape(-1, 3)


def least_shared(lemmas: list[str], parts: Sequence[tuple[str, ...]]) -> Array:
    """How many of its first letters a lemma has in common with any kin. For a compound, those reach into its head."""
    modifiers = [len(lemma) - len(own[-1]) if own else 0 for lemma, own in zip(lemmas, parts, strict=True)]
    return np.array(modifiers, int) + SHORTEST_SHARED


def kin_by_rule(
    lemmas: list[str], least: Array, names: Array, rules: list[DerivationRule], frequent: Frequent, lang: str
) -> list[Kin]:
    """For lemmas that have too few contexts to speak for themselves, given their `least_shared`."""
    spellings, swaps = bare(lemmas, lang), dict[tuple[bool, str], list[tuple[str, int]]]()
    for at, (prefix, short, long, *_) in enumerate(rules):
        for old, new in (long, short), (short, long):
            swaps.setdefault((prefix, old), []).append((new, at))
    # A lemma that only lacks an affix is seldom rarer than the derived one, and each would have to try them all.
    sizes, tries = sorted({(prefix, len(old)) for prefix, old in swaps if old}), list[tuple[int, str, int, int]]()
    lengths = np.array(list(map(len, spellings)), int)
    for prefix, size in sizes:
        for at in np.flatnonzero(lengths - size >= (SHORTEST_SHARED if prefix else least)).tolist():
            word = spellings[at]
            if fitting := swaps.get((prefix, word[:size] if prefix else word[-size:])):
                rest = word[size:] if prefix else word[:-size]
                tries += [(at, new + rest if prefix else rest + new, rule, len(rest)) for new, rule in fitting]
    stored, found = frequent([spelling for _, spelling, _, _ in tries]), list(map(Kin, lemmas))
    if not (hits := [step for step in tries if step[1] in stored]):
        return found
    owners, partners, used, shared = map(list, zip(*hits, strict=True))
    signs = signs_of(figures(rules)[used], np.array(shared), names=names[owners])
    opposed = privatives([lemmas[at] for at in owners], lang) != privatives([stored[own][0] for own in partners], lang)
    order = np.lexsort((used, -(odds := signs.kinship)))
    order = order[signs.odds(BY_RULE)[order] > RARE_KIN]
    for at, confidence in zip(order.tolist(), chance(odds[order]).tolist(), strict=True):
        own, rule, (partner, family) = found[owners[at]], rules[used[at]], stored[partners[at]]
        if not own.affix and lengths[owners[at]] - shared[at] == len(rule.long):
            own = own._replace(affix=rule.affix)
        if not (own.partner or rule.prefix or opposed[at]) and odds[at] > RARE_KIN:
            own = Kin(family, partner, round(confidence, 2), own.affix)
        found[owners[at]] = own
    return found
