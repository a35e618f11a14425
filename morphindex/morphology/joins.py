"""Missed merges: forms that look alike and behave alike, yet have different stems.

One pair proves little, since opposites share their contexts too. So each change of affix is judged by all the pairs
that show it, and a change that nearly always keeps the meaning also joins words too rare to speak for themselves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morphindex.morphology.evidence import Witness, chance
from morphindex.runtime.arrays import Array, bounds_of

_SHORTEST_BASE, _LONGEST_AFFIX = 3, 4
# Changes are learnt from this many words, each set against this many others with its base.
_TEACHERS, _PARTNERS = 40_000, 6
_FEWEST_PAIRS = 4
# Only this many classes, the most frequent, look for another to join.
MAX_JOINED = 500_000
# Where prefixes carry grammar, one of them marks this share of the words. Elsewhere they change the meaning (un-).
_GRAMMATICAL_PREFIX = 0.03
# A word this common, and with no topic of its own, is a grammar word. Those all look alike.
_GRAMMAR_SHARE, _GRAMMAR_FOCUS = 1 / 2000, 0.15
LIKELY, SURE = 0.5, 0.8
# A change with this overlap, shown by this share of the words, is as likely inflection as not.
_NEUTRAL_OVERLAP, _USUAL_PRODUCTIVITY = 0.33, 0.005


class Change(NamedTuple):
    """Two affixes, in code-point order, on the same side of a base."""

    prefix: bool
    one: str
    other: str

    def __str__(self) -> str:
        return "/".join((f"{affix}-" if self.prefix else f"-{affix}") for affix in (self.one, self.other) if affix)


class Link(NamedTuple):
    """The most frequent word of a class, and a word of another class that it seems to be a form of."""

    word: int
    partner: int
    change: Change
    confidence: float


def find_links(witness: Witness, parts: Array) -> list[Link]:
    """The best link of each part that has a likely one, surest first."""
    odds = _learn_changes(witness)
    swaps: dict[tuple[bool, str], list[tuple[str, Change]]] = defaultdict(list)
    for change in odds:
        swaps[change.prefix, change.one].append((change.other, change))
        swaps[change.prefix, change.other].append((change.one, change))
    words, classes, heads = witness.sample.words, witness.classes.tolist(), parts.tolist()
    numbers = {word: at for at, word in enumerate(words)}
    found = [
        (head, partner, change, len(base))
        for head in np.flatnonzero(parts == np.arange(len(parts)))[: MAX_JOINED if odds else 0].tolist()
        for prefix, affix, base in _cuts(words[head])
        for swapped, change in swaps.get((prefix, affix), ())
        if (partner := numbers.get(swapped + base if prefix else base + swapped)) is not None
        and heads[partner] < head
        and classes[partner] != classes[head]
    ]
    if not found:
        return []
    firsts, seconds, changes, bases = zip(*found, strict=True)
    first, second = np.array(firsts), np.array(seconds)
    shortness = np.maximum(5 - np.array(bases), 0) ** 2 / 3
    confidence = chance([odds[change] for change in changes] - shortness + 3 * witness.about(first, second).likeness)
    grammar = _grammar_words(witness)
    confidence[grammar[parts[first]] | grammar[parts[second]]] = 0
    best: dict[int, Link] = {}
    for at in np.lexsort((second, first, -confidence))[: (confidence >= LIKELY).sum()].tolist():
        best.setdefault(firsts[at], Link(firsts[at], seconds[at], changes[at], float(confidence[at])))
    return list(best.values())


def _cuts(word: str) -> Iterator[tuple[bool, str, str]]:
    """Each way to read a word as an affix and a base."""
    if word.isalpha() or not any(char.isdigit() for char in word):
        for size in range(min(_LONGEST_AFFIX, len(word) - _SHORTEST_BASE) + 1):
            yield True, word[:size], word[size:]
            yield False, word[len(word) - size :], word[: len(word) - size]


def _grammar_words(witness: Witness) -> Array:
    frequency = witness.sample.frequency
    grammar = frequency >= max(_GRAMMAR_SHARE * frequency.sum(), 100)
    grammar[: witness.examined] &= witness.topics.own[:-1] < _GRAMMAR_FOCUS
    return grammar


def _learn_changes(witness: Witness) -> dict[Change, float]:
    """For each promising change, the log odds that a pair which the stemmer missed is one word."""
    regular = _regular_changes(witness)
    if not regular:
        return {}
    first, second = np.array([pair for pairs in regular.values() for pair in pairs]).T
    sizes = np.array(list(map(len, regular.values())))
    kinds, starts = np.repeat(np.arange(len(sizes)), sizes), bounds_of(sizes)[:-1]
    # Strangers with the same affixes and like frequencies show what grammar and chance alone bring about.
    strangers = second[starts[kinds] + (np.arange(len(kinds)) - starts[kinds] + 1) % sizes[kinds]]
    cosine, focus, trust = witness.cosines(first, second)
    excess, focus = trust * (cosine - witness.cosines(first, strangers)[0]), trust * focus
    total = np.bincount(kinds, focus) + 0.1
    overlap = np.bincount(kinds, excess) / total
    error = np.sqrt(np.bincount(kinds, (excess - overlap[kinds] * focus) ** 2)) / total
    # Inflection keeps the contexts and applies to many words. Derivation does less of both.
    productivity = np.log(sizes / max(min(len(witness.classes), _TEACHERS), 2000) / _USUAL_PRODUCTIVITY)
    odds = np.minimum(20 * (overlap - 1.5 * error - _NEUTRAL_OVERLAP) + productivity, 2.5)
    return {change: value for change, value in zip(regular, odds.tolist(), strict=True) if value > -1.5}


def _regular_changes(witness: Witness) -> dict[Change, list[tuple[int, int]]]:
    """The changes that several pairs of frequent words with different stems show, and those pairs."""
    teachers, classes = witness.sample.words[:_TEACHERS], witness.classes.tolist()
    kin: dict[tuple[bool, str], list[tuple[int, str]]] = defaultdict(list)
    pairs: dict[tuple[bool, str, str], list[tuple[int, int]]] = defaultdict(list)
    known = set(teachers)
    marked = Counter(
        affix for word in teachers for prefix, affix, base in _cuts(word) if prefix and affix and base in known
    )
    prefixing = max(marked.values(), default=0) >= _GRAMMATICAL_PREFIX * len(teachers)
    for at, word in enumerate(teachers):
        for prefix, affix, base in _cuts(word):
            if prefix and not prefixing:
                continue
            earlier = kin[prefix, base]
            joint = slice(-1, None) if prefix else slice(1)
            for other, theirs in earlier:
                if classes[other] != classes[at] and affix[joint] != theirs[joint]:
                    key = (prefix, affix, theirs) if affix < theirs else (prefix, theirs, affix)
                    pairs[key].append((at, other) if affix < theirs else (other, at))
            if len(earlier) < _PARTNERS or not affix:
                earlier.append((at, affix))
    return {Change(*change): found for change, found in pairs.items() if len(found) >= _FEWEST_PAIRS}
