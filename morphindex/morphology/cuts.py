"""The two tables that are learned about compounds, and the cuts that those allow in a word."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from morphindex.morphology.hashing import POWERS, Hashed
from morphindex.runtime.arrays import Array, ranges
from morphindex.text.normalisation import is_plain

SHORTEST_SIDE, SHORTEST_STEM = 2, 3
_SHORTEST_WORD, _LONGEST_WORD = 5, 80
# A modifier can be any form of a word. Where no joint gives that form, it counts as one that is used this often.
_ODD_FORM = 0.003

# The Greek script marks the stress, which moves in a compound.
_UNSTRESSED = str.maketrans("άέήίόύώΐΰ", "αεηιουωϊϋ")


class Joint(NamedTuple):
    """A linking element: how a lemma's end changes in front of a head."""

    dropped: str
    added: str
    share: float  # of the corpus's lemmas, those that are clear compounds with this joint


class Pieces(NamedTuple):
    """Columns, with a row for each word and lemma, and for each other string that comes before several heads."""

    spelling: list[str]  # distinct
    lemma: list[str]  # empty if it is no word
    is_lemma: Array
    frequency: Array  # this and the next six describe the lemma
    share: Array  # of all tokens
    forms: Array
    capitals: Array
    is_name: Array
    listed: Array  # 1 if the lexicon knows it; else the share of all tokens that the lexicon knows, negated
    lent: Array  # whether only the lexicon has it
    helped: Array  # whether the corpus is small, and the lexicon lends it words
    lemmas: Array  # how many the corpus has
    ends: Array  # how many lemmas end with it
    ends_well: Array  # how many of them have a likely modifier before it
    ends_capitals: Array  # the sum of the capitals of those
    starts: Array
    starts_well: Array

    @classmethod
    def of(cls, rows: Iterable[Sequence[Any]]) -> Pieces:
        spelling, lemma, *numbers = list(zip(*rows, strict=True)) or [()] * len(cls._fields)
        return cls(list(spelling), list(lemma), *(np.array(column, float) for column in numbers))


class Inventory:
    """Pieces by the hashes of their spellings."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        hashes = Hashed(pieces.spelling).whole
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]
        # Most strings that are asked for have no row, and a sieve tells that sooner than a search.
        bits = len(hashes).bit_length() + 3
        self._shift, self._sieve = 64 - bits, np.zeros(1 << bits, bool)
        self._sieve[hashes >> self._shift] = True

    def rows(self, hashes: Array) -> Array:
        """With -1 for a string that has none."""
        rows, asked = np.full(len(hashes), -1), np.flatnonzero(self._sieve[hashes >> self._shift])
        places = np.minimum(np.searchsorted(self._hashes, hashes[asked]), len(self._hashes) - 1)
        rows[asked] = np.where(self._hashes[places] == hashes[asked], self._order[places], -1)
        return rows


class Cuts:
    """Each way to cut some words in front of a known word, which is the head. They come by word, then by place."""

    def __init__(self, words: list[str], inventory: Inventory) -> None:
        self.words, self.inventory = words, inventory
        self.keys = [key if can_be_cut(key) else "" for key in keys_of(words)]
        self.hashed = Hashed(self.keys)
        word, at = self.places()
        left, right = self.hashed.cut(word, at)
        head = inventory.rows(right)
        kept = np.flatnonzero(values(inventory.pieces.frequency, head))
        self.word, self.at, self.left_hash, self.head = word[kept], at[kept], left[kept], head[kept]
        self.head_length = self.hashed.lengths[self.word] - self.at
        self.left = inventory.rows(self.left_hash)
        own = inventory.rows(self.hashed.whole)  # which counts if the word is a lemma of the corpus
        self.own = np.where(values(inventory.pieces.is_lemma > inventory.pieces.lent, own), own, -1)[self.word]

    def places(self) -> tuple[Array, Array]:
        """Every word and place that leaves two sides, be they words or not."""
        sizes = np.maximum(self.hashed.lengths - 2 * SHORTEST_SIDE + 1, 0)
        return np.repeat(np.arange(len(sizes)), sizes), ranges(np.full(len(sizes), SHORTEST_SIDE), sizes)

    def lefts(self, cuts: Array) -> list[str]:
        return [self.keys[word][:at] for word, at in zip(self.word[cuts].tolist(), self.at[cuts].tolist(), strict=True)]


class Modifiers(NamedTuple):
    """For each cut, the likeliest lemma behind its left side."""

    row: Array  # or -1
    usage: Array  # the share of compounds that have its joint


def modifiers_of(cuts: Cuts, joints: Sequence[Joint]) -> Modifiers:
    pieces, total = cuts.inventory.pieces, sum(joint.share for joint in sorted(joints))
    weights, of_lemmas = _ODD_FORM * values(pieces.frequency, cuts.left), pieces.frequency * pieces.is_lemma
    rows, usage = np.where(weights > 0, cuts.left, -1), _ODD_FORM * (weights > 0)
    for joint in sorted(joints):
        dropped, added = Hashed([joint.dropped, joint.added]).whole
        kept = np.maximum(cuts.at - len(joint.added), 0)
        stem = cuts.hashed.starts(cuts.word, kept)
        fits = (cuts.left_hash == stem + added * POWERS[kept]) & (kept >= _shortest_stem(joint))
        fitting = np.flatnonzero(fits)
        others = cuts.inventory.rows(stem[fitting] + dropped * POWERS[kept[fitting]])
        weight = joint.share / total * values(of_lemmas, others)
        better = weight > weights[fitting]
        changed = fitting[better]
        rows[changed], weights[changed], usage[changed] = others[better], weight[better], joint.share / total
    return Modifiers(rows, usage)


def bases_of(left: str, joints: Sequence[Joint]) -> list[str]:
    """A left side as it is, and all that the joints can have made it from."""
    fitting = [
        joint
        for joint in sorted(joints)
        if left.endswith(joint.added) and len(left) - len(joint.added) >= _shortest_stem(joint)
    ]
    return list(dict.fromkeys([left, *(left.removesuffix(joint.added) + joint.dropped for joint in fitting)]))


def spellings_asked(words: list[str], joints: Sequence[Joint]) -> list[str]:
    """All that cutting these words can look up."""
    asked = set()
    for key in filter(can_be_cut, keys_of(words)):
        for at in range(SHORTEST_SIDE, len(key) - SHORTEST_SIDE + 1):
            asked |= {key, key[at:], *bases_of(key[:at], joints)}
    return sorted(asked)


def can_be_cut(word: str) -> bool:
    return _SHORTEST_WORD <= len(word) <= _LONGEST_WORD and (word.isalpha() or is_plain(word))


def keys_of(words: Sequence[str]) -> list[str]:
    """How `Pieces` spells these words."""
    return [word.translate(_UNSTRESSED) if "ΐ" <= word < "Ϗ" else word for word in words]


def values(column: Array, rows: Array) -> Array:
    """With 0 for row -1."""
    return np.append(column, column.dtype.type(0))[rows]


def _shortest_stem(joint: Joint) -> int:
    return SHORTEST_STEM if joint.dropped or joint.added else SHORTEST_SIDE
