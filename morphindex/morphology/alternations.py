"""Pairs of words that differ in one affix, and the figures that tell inflection from derivation and accident."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morphindex.morphology.analogy import LONGEST_AFFIX, SHORTEST_BASE, has_affixes
from morphindex.morphology.evidence import Witness
from morphindex.morphology.hashing import LONGEST_HASHED, Hashed
from morphindex.runtime.arrays import Array, numbered, ranges

# A word is set against this many words with its base: the base itself, and the most frequent ones.
_PARTNERS = 12
_FEWEST_PAIRS = 3
# A change is no inflection, however regular, if its words overlap as little as strangers do, on this much evidence.
_STRANGERS, _TELLING = 0.07, 10
# Where prefixes carry grammar, one of them marks this share of the words. Elsewhere they change the meaning (un-).
_GRAMMATICAL_PREFIX = 0.03


class Alternations(NamedTuple):
    """One value for each pair. Its words are a common base with two affixes, either of which may be empty."""

    first: Array
    second: Array
    swapped: Array  # two rows: the affix of the first word, and of the second
    base: Array  # its length
    affixes: list[str]  # by number, from the empty one
    takers: Array  # how many words could be read as having each affix


def alternations(words: list[str], prefix: bool) -> Alternations:
    """The words come by falling frequency. A base is as long as it can be, so a pair is found once."""
    words = [word[::-1] for word in words] if prefix else words
    hashed = Hashed([word if len(word) <= LONGEST_HASHED and has_affixes(word) else "" for word in words])
    shortest = np.maximum(hashed.lengths - LONGEST_AFFIX, SHORTEST_BASE)
    counts = np.maximum(hashed.lengths + 1 - shortest, 0)
    owners, cuts = np.repeat(np.arange(len(words)), counts), ranges(shortest, counts)
    bases, ends = hashed.cut(owners, cuts)
    # The hash of the empty affix is 0.
    _, affixes, takers = np.unique(ends, return_inverse=True, return_counts=True)
    recurs = takers >= _FEWEST_PAIRS
    order = np.flatnonzero(recurs[affixes])
    order = order[np.lexsort((affixes[order] > 0, bases[order]))]
    owners, cuts, bases, affixes = owners[order], cuts[order], bases[order], (recurs.cumsum() - 1)[affixes[order]]
    examples = np.zeros(recurs.sum(), int)
    examples[affixes] = np.arange(len(affixes))
    spellings = [words[at][cut:] for at, cut in zip(owners[examples].tolist(), cuts[examples].tolist(), strict=True)]
    starts = np.searchsorted(bases, bases)
    partners = np.minimum(np.arange(len(bases)) - starts, _PARTNERS)
    one, other = np.repeat(np.arange(len(bases)), partners), ranges(starts, partners)
    joints = numbered([affix[:1] for affix in spellings], {})[affixes]
    kept = (joints[one] != joints[other]) | (affixes[one] == 0)
    one, other = one[kept], other[kept]
    spellings = [affix[::-1] for affix in spellings] if prefix else spellings
    return Alternations(owners[one], owners[other], affixes[[one, other]], cuts[one], spellings, takers[recurs])


def has_prefixes(words: list[str]) -> bool:
    """Whether the language inflects at the start of its words."""
    known = set(words)
    marked = [word[:size] for word in words for size in (1, 2, 3) if word[size + 2 :] and word[size:] in known]
    return max(Counter(marked).values(), default=0) >= max(_GRAMMATICAL_PREFIX * len(words), 20)


class FormPairs(NamedTuple):
    """One value for each pair of words whose change of affix recurs."""

    first: Array
    second: Array
    changes: Array  # a number for each change, which is odd for one of prefixes
    features: Array


def form_pairs(witness: Witness, bare: list[str], entries: Array, prefix: bool, most: int | None = None) -> FormPairs:
    """`bare` has the words without their accents, and `entries` numbers their lemmas in the lexicon, or is -1.

    Of more than `most` pairs, those of the rarest words are dropped.
    """
    sample, found = witness.sample, alternations(bare, prefix)
    spelled = (word[::-1] if prefix else word for word in sample.words[: len(bare)])
    written = Hashed([word[:LONGEST_HASHED] for word in spelled])
    accent = np.not_equal(
        *(written.starts(own, np.minimum(found.base, written.lengths[own])) for own in (found.first, found.second))
    )
    low, high = np.sort(found.swapped, axis=0)
    _, changes, sizes = np.unique((low << 32 | high) * 2 + accent, return_inverse=True, return_counts=True)
    kept = np.flatnonzero(sizes[changes] >= _FEWEST_PAIRS)
    if most is not None and len(kept) > most:
        rarer = np.maximum(found.first[kept], found.second[kept])
        kept = kept[rarer < np.partition(rarer, most)[most]]
    kept = kept[np.argsort(found.first[kept], kind="stable")]
    first, second, base, changes, accent = (
        each[kept] for each in (found.first, found.second, found.base, changes, accent)
    )
    swapped, ones, affixes, takers = found.swapped[:, kept], np.ones(len(kept)), found.affixes, found.takers
    del found, low, high

    def total(values: Array) -> Array:
        return np.bincount(changes, values)[changes]

    def mean(values: Array, weights: Array, usual: float = 0) -> Array:
        """Over all pairs with the same change, and as if two more had the usual value."""
        return (total(values * weights) + 2 * usual) / (total(weights) + 2)

    evidence, adjacent = witness.about(first, second), witness.about(first, second, adjacent=True)
    solid = np.clip(base - 2, 0.3, 3) / 3  # short bases meet by chance
    count, overlap = total(solid), mean(evidence.overlap, evidence.weight * solid, 0.1)
    # A derivation keeps its base's topics, but mostly takes another place in the sentence.
    in_place = mean(adjacent.overlap, adjacent.weight, 0.1)
    commonest = np.zeros(len(affixes))
    np.maximum.at(commonest, swapped.ravel(), np.tile(count, 2))
    # The forms of an inflection keep about the same ratio of frequencies from word to word. Derivations do not.
    frequency = np.log(sample.frequency[[first, second]] + 1)
    by_affix = np.where(swapped[0] > swapped[1], frequency, frequency[::-1])
    gap = by_affix[0] - by_affix[1]
    surprise = np.abs(gap - mean(gap, ones))
    own, other = (each - total(each) / total(ones) for each in by_affix)
    correlation = total(own * other) / (np.sqrt(total(own**2) * total(other**2)) + 5)
    capitals = sample.capitals[[first, second]]
    unlike = np.abs(capitals[0] - capitals[1])
    listed = np.minimum(entries[first], entries[second]) >= 0
    agreed = mean(entries[first] == entries[second], listed)
    letters = np.sort(np.array(list(map(len, affixes)), int)[swapped], axis=0)
    likely = (overlap > _STRANGERS) | (total(evidence.weight) < _TELLING)

    def columns() -> Iterator[Array]:
        """Those of the change, then those of the pair. Each is narrowed before the next is made."""
        yield np.log(count)
        yield np.log(count / max(len(bare), 1))
        yield from np.log(count / np.sort(takers[swapped], axis=0))
        yield overlap
        yield overlap - (overlap * count).sum() / (count.sum() + 1)  # corpora differ in how topical they are
        yield mean(surprise, ones, 1.5)
        yield mean(unlike, ones, 0.2)
        yield np.log(total(base) / total(ones))
        yield from (agreed, np.log(agreed + 0.01))
        yield from (mean(listed, ones), np.log1p(total(listed)))
        yield from (letters[0] == 0, *letters, accent)
        yield from (in_place, in_place - in_place.sum() / (len(kept) + 1))
        yield np.log(in_place / (overlap + 0.02))
        yield from np.log(count / np.sort(commonest[swapped], axis=0))
        yield correlation
        yield np.log(base)
        yield from (evidence.weight, evidence.weight * evidence.overlap, evidence.likeness)
        yield from (adjacent.weight, adjacent.weight * adjacent.overlap)
        yield frequency.min(axis=0)
        yield frequency.max(axis=0) - np.log(sample.frequency.sum() + 1)
        yield from (surprise, unlike, capitals.min(axis=0))

    features = np.stack([column[likely].astype(np.float32) for column in columns()], axis=1)
    return FormPairs(first[likely], second[likely], 2 * changes[likely] + prefix, features)
