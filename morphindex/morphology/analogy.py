"""Lemmas for rare and unseen words: from the lexicon, or by analogy with the words that were learned from."""

from collections.abc import Callable, Mapping
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from morphindex.morphology.lemma_judges import Judge, fitted_judges
from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon
from morphindex.runtime.arrays import Array, numbered

SHORTEST_BASE, LONGEST_AFFIX = 2, 7
GUESSED, ALONE = "the lexicon's rules", "no other form found"
# The log odds that a word needs to join a paradigm. What a lexicon lacks may be a name, above all with a capital.
_NEEDED, _NEEDED_UNLISTED, _NEEDED_CAPITAL = -0.7, -0.4, 0.5

# Of some words, those that the corpus has, each with its lemma and its frequency.
Known = Callable[[list[str]], Mapping[str, tuple[str, int]]]


class AffixRule(NamedTuple):
    """A word with the affix `old` is often a form of the same lemma as the word with `new` in its place."""

    prefix: bool
    old: str
    new: str
    words: int  # for which that holds
    tried: int  # for which both words occur

    def evidence(self, partner: str) -> str:
        """Why a word goes with the `partner` that this rule leads to."""
        old, new = (affix and (f"{affix}-" if self.prefix else f"-{affix}") for affix in (self.old, self.new))
        change = f"with {old} for {new}" if old and new else f"with {old}" if old else f"without {new}"
        return f"{partner} {change if old or new else 'spelled otherwise'}, as in {self.words:,} words"


class LemmaModel(NamedTuple):
    """All that unseen words need."""

    rules: list[AffixRule]
    renamed: dict[str, str]  # the lexicon's lemmas that turned out to be forms of others
    kept: list[str]  # rare or unseen lemmas of frequent words, which the lexicon lacks or takes for forms of others


class Lemma(NamedTuple):
    lemma: str
    via: str
    listed: bool = False  # whether the lexicon has the word


def has_affixes(word: str) -> bool:
    """A number or a code has none."""
    return word.isalpha() or not any(map(str.isdigit, word))


class Offers(NamedTuple):
    """A row for each word and each lemma that it may have."""

    words: Array
    lemmas: list[str]
    rules: Array  # the best one that leads there, or -1 for the lexicon's guess
    partners: list[str]  # the word that it leads to
    guessed: Array  # whether the lexicon's guess leads there
    features: Array


class Analogy:
    def __init__(
        self, model: LemmaModel, lexicon: LemmaLexicon, judge: Judge | None = None, reach: Callable[[str], int] = len
    ) -> None:
        """No known word shares more of a word's first letters than its `reach`, which spares most of the lookups."""
        self._reach, self._kept, self._judge = reach, set(model.kept), judge or fitted_judges().analogies
        self._rules, self._renamed, self.lexicon = sorted(model.rules), model.renamed, lexicon
        self._prefixes: dict[str, dict[str, int]] = {}  # each rule's number, by its old and its new affix
        self._suffixes: dict[str, dict[str, int]] = {}
        for at, rule in enumerate(self._rules):
            (self._prefixes if rule.prefix else self._suffixes).setdefault(rule.old, {})[rule.new] = at
        # The last row stands for the lexicon's guess.
        rows = [(rule.words, rule.tried, len(rule.old), len(rule.new)) for rule in self._rules]
        self._figures = np.array([*rows, (0, 0, 0, 0)]).T

    def listed(self, word: str, capitals: float = 0) -> Lemma | None:
        if word in self._kept:
            return Lemma(word, "the lemma of other words")
        entry = self.lexicon.readings(word, capitals)[0]
        if entry and (lemma := self._renamed.get(entry)):
            return Lemma(lemma, f"lexicon has {entry}, which the corpus joins to {lemma}", True)
        return Lemma(entry, "lexicon", True) if entry else None

    def lemmas(self, words: list[str], known: Known) -> list[Lemma]:
        """One for each word, whatever the others are. `known` is called once."""
        listed = list(map(self.listed, words))
        inferred = iter(self.inferred([word for word, own in zip(words, listed, strict=True) if not own], known))
        return [own or next(inferred) for own in listed]

    def inferred(self, words: list[str], known: Known, capitals: Array | None = None) -> list[Lemma]:
        """For words that the lexicon lacks."""
        offers, found = self.offers(words, known), [Lemma(word, ALONE) for word in words]
        needed = np.where(capitals is not None and capitals[offers.words] > 0.5, _NEEDED_CAPITAL, _NEEDED_UNLISTED)
        odds = self._judge(offers.features) - (_NEEDED if self.lexicon is NO_LEXICON else needed)
        odds[offers.guessed] = np.maximum(odds[offers.guessed], 0)  # only a better offer overrules the lexicon
        order = np.argsort(-odds, kind="stable")[: (odds >= 0).sum()]
        for at in order[np.unique(offers.words[order], return_index=True)[1]].tolist():
            rule = offers.rules[at]
            via = self._rules[rule].evidence(offers.partners[at]) if rule >= 0 else GUESSED
            found[offers.words[at]] = Lemma(offers.lemmas[at], via)
        return found

    def offers(self, words: list[str], known: Known) -> Offers:
        owners, rules, partners, lemmas, frequency = self._leads(words, known)
        right, tried, old, new = self._figures[:, rules]
        share, lengths = right / (tried + 2), np.array(list(map(len, words)), np.int64)[owners]
        groups = np.unique(owners << 32 | numbered(lemmas, {}), return_inverse=True)[1]
        order = np.lexsort((-share, groups))
        best = order[np.unique(groups[order], return_index=True)[1]]
        # Rows come in the order of their best rules, so that the other words of a batch settle no tie.
        rows = np.lexsort((rules[best], owners[best]))
        best, groups = best[rows], rows.argsort()[groups]
        total, guessed = np.bincount(groups, share), np.bincount(groups, rules < 0)
        lemmas, partners = ([each[at] for at in best.tolist()] for each in (lemmas, partners))
        columns = [
            share[best],
            np.log1p(right[best]),
            old[best],
            new[best],
            np.log(lengths[best] - old[best]),
            np.log1p(total),
            total / (np.bincount(owners, share)[owners[best]] + 0.1),
            np.log1p(np.bincount(groups, frequency)),
            guessed,
            np.bincount(owners, rules < 0)[owners[best]] - guessed,
            rules[best] < 0,
            np.log(np.array(list(map(len, lemmas))) / lengths[best]),
        ]
        return Offers(owners[best], lemmas, rules[best], partners, guessed > 0, np.array(columns, np.float32).T)

    def _leads(self, words: list[str], known: Known) -> tuple[Array, Array, list[str], list[str], Array]:
        """A row for each rule or guess that leads somewhere: word, rule, the word reached, its lemma and frequency."""
        tried, numbers, ends = self._steps(words)
        guesses = {at: guess for at, word in enumerate(words) if (guess := self.lexicon.guess(word))}
        stored = known([*tried, *guesses.values()])
        hits = list(compress(count(), map(stored.__contains__, tried)))
        owners = np.searchsorted(ends, hits, side="right").tolist()
        leads = [(at, numbers[hit], tried[hit], *stored[tried[hit]]) for at, hit in zip(owners, hits, strict=True)]
        for at, guess in guesses.items():
            lemma, frequency = stored.get(guess, (guess, 0))
            # The corpus may read the spelling of a lemma as a form of another.
            if guess in self._renamed or any(self.lexicon.entries(guess)):
                lemma = self._renamed.get(guess, guess)
            leads.append((at, -1, guess, lemma, frequency))
        places, rules, counts = (np.array([lead[k] for lead in leads], np.int64) for k in (0, 1, 4))
        return places, rules, [lead[2] for lead in leads], [lead[3] for lead in leads], counts

    def _steps(self, words: list[str]) -> tuple[list[str], list[int], list[int]]:
        """All that the rules make of the words, the rule's number for each, and where each word's share ends."""
        tried: list[str] = []
        numbers: list[int] = []
        ends = []
        for word, reach in zip(words, map(self._reach, words), strict=True):
            for size in range(min(LONGEST_AFFIX, len(word) - SHORTEST_BASE) + 1 if has_affixes(word) else 0):
                cut = len(word) - size
                if cut <= reach and (rules := self._suffixes.get(word[cut:])):
                    tried += map(word[:cut].__add__, rules)
                    numbers += rules.values()
                if self._prefixes and (rules := self._prefixes.get(word[:size])):
                    tried += [new + word[size:] for new in rules]
                    numbers += rules.values()
            ends.append(len(tried))
        return tried, numbers, ends
