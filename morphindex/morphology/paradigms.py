"""Paradigms: sets of forms, which start as the lexicon's or as single words and merge while the evidence is good."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morphindex.morphology.alternations import FormPairs, form_pairs, has_prefixes
from morphindex.morphology.evidence import Witness
from morphindex.morphology.lemma_judges import Judge
from morphindex.morphology.lemma_lexicon import LemmaLexicon
from morphindex.runtime.arrays import Array, chance, first_equals, ratio
from morphindex.text.normalisation import bare

# The surest merges come first, so that doubtful ones are judged between larger paradigms.
_ROUNDS = (0.8, 0.7, 0.6, 0.5, 0.45, 0.4, 0.4, 0.4)
# The lexicon has told its paradigms apart, so they need more: most where it lists other forms of the smaller's lemma.
_OVERRULING, _OVERRULING_FORMS = 0.55, 0.7
# With no lemma of the lexicon to hold it, a paradigm that takes in loosely tied words can snowball. So this share of
# the pairs between two paradigms must be tied.
_LOOSEST = 0.03
# A pair with lower log odds is no reason to compare two paradigms.
FAINTEST = -3.0
# What ties two words: an affix; or the lexicon has one's lemma for the other with another case, or for its lemma.
_AFFIX, _OTHER_CASE, _CHAIN = range(3)


class Mergers(NamedTuple):
    """The pairs of paradigms that one round judges. A paradigm goes by its most frequent word."""

    heads: Array  # each word's paradigm before the round
    small: Array
    large: Array
    density: Array  # the share of the pairs between them that an affix ties
    features: Array


class Paradigms:
    """Of the words that are frequent enough to have a profile."""

    def __init__(self, witness: Witness, lexicon: LemmaLexicon, most_pairs: int | None = None) -> None:
        self.witness, self.lexicon, sample = witness, lexicon, witness.sample
        self.words = words = sample.words[: witness.examined]
        readings = list(map(lexicon.readings, words, sample.capitals.tolist(), strict=False))
        self.listed = np.array([bool(entry) for entry, _ in readings], bool)
        # The lexicon's entry or guess for each word, if it has either.
        self.given = [entry or lexicon.guess(word) for word, (entry, _) in zip(words, readings, strict=True)]
        lemmas = [lemma or word for word, lemma in zip(words, self.given, strict=True)]
        # A lexicon may spell the lemma of some forms as the corpus does not, with ß for ss.
        usual, frequent = {lemma.casefold(): lemma for lemma in reversed(words)}, set(words)
        lemmas = [lemma if lemma in frequent else usual.get(lemma.casefold(), lemma) for lemma in lemmas]
        self._inflected = np.array(list(map(str.__ne__, words, lemmas, strict=True)), bool)
        self._lengths = np.array(list(map(len, words)))
        firsts: dict[str | None, int] = {}
        self.start = np.array(list(map(firsts.setdefault, lemmas, range(len(words)), strict=True)), np.int64)
        hints = [(at, other, _OTHER_CASE) for at, (_, other) in enumerate(readings)]
        hints += [(at, lexicon.readings(lemmas[at])[0] or lexicon.guess(lemmas[at]), _CHAIN) for at in firsts.values()]
        found = [(at, firsts[lemma], kind) for at, lemma, kind in hints if lemma in firsts]
        self._hints = np.array(found, np.int64).reshape(-1, 3).T
        self.bare = bare(words, sample.lang)
        self.sides = [False, True] if has_prefixes(words) else [False]
        entries, most = np.where(self.listed, self.start, -1), most_pairs and most_pairs // len(self.sides)
        sides = [form_pairs(witness, self.bare, entries, side, most) for side in self.sides]
        self.pairs = FormPairs(*map(np.concatenate, zip(*sides, strict=True)))

    def merged(self, odds: Array, judge: Judge, watch: Callable[[Mergers], object] = id) -> Array:
        """Each word's paradigm, given the log odds of each of the `pairs`. `watch` sees what each round judges."""
        heads = self.start
        for needed in _ROUNDS:
            mergers = self._mergers(heads, odds)
            watch(mergers)
            sure, listed = chance(judge(mergers.features)), np.bincount(heads, self.listed, len(heads)) > 0
            sure[(mergers.density < _LOOSEST) & ~listed[mergers.large]] = 0
            has_forms = np.bincount(heads, self._inflected & self.listed, len(heads)) > 0
            overrules = sure >= np.where(has_forms[mergers.small], _OVERRULING_FORMS, _OVERRULING)
            columns = mergers.small, mergers.large, overrules & (not self.lexicon.binding)
            target, taking = np.arange(len(heads)), set()
            order = np.argsort(-sure, kind="stable")[: (sure >= needed).sum()]
            for small, large, free in zip(*(each[order].tolist() for each in columns), strict=True):
                # A paradigm either takes or is taken, so that no chain forms unjudged.
                if small in taking or target[small] != small or target[large] != large:
                    continue
                if free or not (listed[small] and listed[large]):
                    target[small] = large
                    listed[large] |= listed[small]
                    taking.add(large)
            heads = first_equals(target[heads])
        return heads

    def joined(self, heads: Array) -> tuple[Array, Array]:
        """For each of the `pairs`, how many with its change lie within a paradigm, and how many there are."""
        first, second, changes, _ = self.pairs
        return np.bincount(changes, heads[first] == heads[second])[changes], np.bincount(changes)[changes]

    def _mergers(self, heads: Array, odds: Array) -> Mergers:
        size, sample, kept, (right, tried) = len(heads), self.witness.sample, odds > FAINTEST, self.joined(heads)
        one, other = heads[np.hstack([[self.pairs.first[kept], self.pairs.second[kept]], self._hints[:2]])]
        kinds = np.append(np.full(kept.sum(), _AFFIX), self._hints[2])
        odds, settled = (np.pad(each[kept], (0, len(self._hints[2]))) for each in (odds, right / (tried + 2)))
        strength, apart = chance(odds) * (kinds == _AFFIX), one != other
        sizes, inner = np.bincount(heads, minlength=size), np.bincount(one, strength * ~apart, size)
        one, other, odds, kinds, strength, settled = (
            each[apart] for each in (one, other, odds, kinds, strength, settled)
        )
        outer = np.bincount(one, strength, size) + np.bincount(other, strength, size)
        swap = (sizes[one] > sizes[other]) | ((sizes[one] == sizes[other]) & (one < other))
        keys, links = np.unique(np.where(swap, other << 32 | one, one << 32 | other), return_inverse=True)
        small, large = keys >> 32, keys & 0xFFFFFFFF
        best, shortest = np.full(len(keys), FAINTEST), self._lengths.copy()
        np.maximum.at(best, links, np.where(kinds == _AFFIX, odds, FAINTEST))
        np.minimum.at(shortest, heads, self._lengths)
        total, settled, count = (np.bincount(links, each) for each in (strength, settled, kinds == _AFFIX))
        frequency, capitals, listed, inflected = (
            ratio(np.bincount(heads, each[:size], size), sizes)
            for each in (sample.frequency, sample.capitals, self.listed, self._inflected)
        )
        evidence, density = self.witness.about(small, large), total / sizes[small] / sizes[large]
        adjacent = self.witness.about(small, large, adjacent=True)
        columns = [
            best,
            ratio(total, count),
            np.log(total + 0.05),
            np.log(total / sizes[small] + 0.02),
            np.log(density + 0.002),
            evidence.weight,
            evidence.weight * evidence.overlap,
            evidence.likeness,
            adjacent.weight,
            adjacent.weight * adjacent.overlap,
            np.abs(capitals[small] - capitals[large]),
            *(np.bincount(links, kinds == kind) / sizes[small] for kind in (_OTHER_CASE, _CHAIN)),
            ratio(settled, count),
            np.log(settled / sizes[small] + 0.02),
        ]
        for side in small, large:
            columns += [
                np.log(sizes[side]),
                np.log(frequency[side]),
                np.log(shortest[side]),
                total / (outer[side] + 0.1),
                np.log(2 * inner[side] / sizes[side] + 0.1),
                listed[side],
                inflected[side],
            ]
        return Mergers(heads, small, large, density, np.array(columns, np.float32).T)
