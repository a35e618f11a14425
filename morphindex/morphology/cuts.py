"""What is learned about compounds, as two tables, and the cuts that those allow in a word."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat
from operator import itemgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, numbered
from morphindex.text.normalisation import is_plain

SHORTEST_PART, SHORTEST_STEM = 2, 3
# The work grows with the square of the length, and what is longer is hardly a word.
_SHORTEST_WORD, _LONGEST_WORD = 5, 70
# A modifier can be any form of a word. Where no joint gives that form, it counts as one that is used this often.
_ODD_FORM = 0.003
_UNSTRESSED = str.maketrans("άέήίόύώΐΰ", "αεηιουωϊϋ")


class Joint(NamedTuple):
    """A linking element: how a lemma's end changes in front of a head."""

    dropped: str
    added: str
    share: float  # of the corpus's lemmas, those that are clear compounds with this joint


class Pieces(NamedTuple):
    """Columns, with a row for each word and lemma, and for each other string that starts several lemmas."""

    spelling: list[str]  # distinct
    lemma: list[str]  # empty if it is no word. The next six columns are the lemma's
    frequency: Array
    share: Array  # of all tokens
    forms: Array
    capitals: Array
    name: Array  # 1 or 0
    listed: Array  # 1 if the lexicon knows it; else below 0, by the share of all tokens that the lexicon knows
    lemmas: Array  # how many the corpus has
    ends: Array  # how many lemmas end with it
    ends_well: Array  # of those, how many have a likely modifier before it
    ends_capitals: Array  # the sum of their capitals
    starts: Array
    starts_well: Array

    @classmethod
    def of(cls, rows: Iterable[Sequence[Any]]) -> Pieces:
        spelling, lemma, *numbers = list(zip(*rows, strict=True)) or [()] * len(cls._fields)
        return cls(list(spelling), list(lemma), *(np.array(column, float) for column in numbers))


class Inventory:
    """Pieces by their spelling. Row -1 stands for a string without one."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self._rows = dict(zip(pieces.spelling, range(len(pieces.spelling)), strict=True))

    def rows(self, spellings: Iterable[str]) -> Array:
        return np.fromiter(map(self._rows.get, spellings, repeat(-1)), np.int32)

    @cached_property
    def is_lemma(self) -> Array:
        return np.fromiter(map(str.__eq__, self.pieces.spelling, map(key_of, self.pieces.lemma), strict=True), bool)


class Cuts:
    """Each way to cut some words in front of a known word, which is the head. What goes before is the left side."""

    def __init__(self, words: list[str], inventory: Inventory) -> None:
        self.words, self.inventory = words, inventory
        keys = list(map(key_of, words))
        self.lengths = np.fromiter((len(key) * can_be_cut(key) for key in keys), np.int32, len(keys))
        numbers: dict[str, int] = {}
        found = [np.empty((4, 0), np.int32)]
        places, longer = np.arange(len(keys), dtype=np.int32), keys
        for at in range(SHORTEST_PART, self.lengths.max(initial=0) - SHORTEST_PART + 1):
            kept = self.lengths[places] >= at + SHORTEST_PART
            places, longer = places[kept], list(compress(longer, kept.tolist()))
            heads = inventory.rows(map(itemgetter(slice(at, None)), longer))
            hit = values(inventory.pieces.frequency, heads) > 0
            lefts = numbered(list(map(itemgetter(slice(at)), compress(longer, hit.tolist()))), numbers)
            found.append(np.array([places[hit], np.full(len(lefts), at, np.int32), lefts, heads[hit]]))
        self.lefts = list(numbers)
        self.word, self.at, self.left, self.head = np.concatenate(found, axis=1)
        self.head_length = self.lengths[self.word] - self.at
        own = inventory.rows(keys)
        self.own = np.where(values(inventory.is_lemma, own), own, -1)[self.word]  # its row, if the word is a lemma
        self.left_rows = inventory.rows(self.lefts)


class Modifiers(NamedTuple):
    """For each cut, the likeliest lemma behind its left side."""

    row: Array  # or -1
    usage: Array  # the share of compounds with that joint


def modifiers_of(cuts: Cuts, joints: Sequence[Joint]) -> Modifiers:
    inventory, lefts, total = cuts.inventory, cuts.lefts, sum(joint.share for joint in joints)
    frequency = inventory.pieces.frequency
    rows = np.where(values(frequency, cuts.left_rows) > 0, cuts.left_rows, -1)
    usage = np.where(rows < 0, 0, _ODD_FORM)
    for joint in sorted(joints):
        fitting, bases = undone(lefts, joint)
        others = inventory.rows(bases)
        weight = joint.share / total * values(frequency * inventory.is_lemma, others)
        better = weight > usage[fitting] * values(frequency, rows[fitting])
        rows[fitting[better]], usage[fitting[better]] = others[better], joint.share / total
    return Modifiers(rows[cuts.left], usage[cuts.left])


def undone(lefts: list[str], joint: Joint) -> tuple[Array, list[str]]:
    """The places of the left sides that this joint can have made, and what it made them from."""
    dropped, added, _ = joint
    if not dropped + added:
        return np.arange(len(lefts)), lefts
    ending = np.flatnonzero(list(map(methodcaller("endswith", added), lefts))).tolist() if added else range(len(lefts))
    fitting = [at for at in ending if len(lefts[at]) - len(added) >= SHORTEST_STEM]
    return np.array(fitting, int), [lefts[at].removesuffix(added) + dropped for at in fitting]


def spellings_asked(words: list[str], joints: Sequence[Joint]) -> list[str]:
    """All that cutting these words can look up."""
    keys = list(filter(can_be_cut, map(key_of, words)))
    lefts = [key[:at] for key in keys for at in range(SHORTEST_PART, len(key) + 1)]
    heads = [key[at:] for key in keys for at in range(SHORTEST_PART, len(key) - SHORTEST_PART + 1)]
    return sorted({*lefts, *heads}.union(*(undone(lefts, joint)[1] for joint in joints)))


def can_be_cut(word: str) -> bool:
    return _SHORTEST_WORD <= len(word) <= _LONGEST_WORD and is_plain(word)


def key_of(word: str) -> str:
    """The Greek script marks the stress, which moves in a compound."""
    return word.translate(_UNSTRESSED) if "ΐ" <= word[:1] <= "ώ" else word


def values(column: Array, rows: Array) -> Array:
    """With 0 for row -1."""
    return np.append(column, column.dtype.type(0))[rows]
