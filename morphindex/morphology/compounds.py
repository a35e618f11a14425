"""Whether a word is a compound, and of what. The corpus's lemmas and unseen ones are judged alike."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from morphindex.morphology.cuts import (
    Cuts,
    Inventory,
    Joint,
    Modifiers,
    Pieces,
    bases_of,
    modifiers_of,
    spellings_asked,
)
from morphindex.morphology.doubts import UNDOUBTED, VETO, WEIGHTS, Doubt, doubts_about
from morphindex.runtime.arrays import chance

# A cut that was not made is explained if it is this likely, or its sides are this long.
_PLAUSIBLE, _PLAUSIBLE_SIDE = 0.1, 4


class Division(NamedTuple):
    """A lemma's parts, and the best of its cuts, whether or not that was made."""

    lemma: str
    at: int = 0
    confidence: float = 0.0
    doubt: Doubt | None = None  # the gravest
    parts: tuple[str, ...] = ()  # lemmas; none for a simple word
    head: str = ""  # the lemma of the right side, which may be a compound too

    @property
    def evidence(self) -> str:
        """Empty for a word that nobody would cut."""
        left, right = self.lemma[: self.at], self.lemma[self.at :]
        if self.parts:
            return f"cut as {left}|{right}, {self.confidence:.0%} sure"
        if not self.doubt or (min(len(left), len(right)) < _PLAUSIBLE_SIDE and self.confidence < _PLAUSIBLE):
            return ""
        return f"not cut as {left}|{right}: {self.doubt.format(left=left, right=right)}"


def divide_unseen(
    lemmas: Sequence[str], joints: Sequence[Joint], lookup: Callable[[list[str]], Iterable[Sequence[Any]]]
) -> dict[str, Division]:
    """From the stored model. A lemma of the corpus gets the division that it got in learning.

    `lookup` returns the rows of `Pieces` that have one of the given spellings, in any order. It is called once for
    each level of nesting.
    """

    def inventory_for(words: list[str]) -> Inventory:
        return Inventory(Pieces.of(lookup(spellings_asked(words, joints))))

    words = list(dict.fromkeys(lemmas))
    cuts = Cuts(words, inventory_for(words))
    return divide(cuts, modifiers_of(cuts, joints), joints, inventory_for)


def divide(
    cuts: Cuts, modifiers: Modifiers, joints: Sequence[Joint], inventory_for: Callable[[list[str]], Inventory]
) -> dict[str, Division]:
    """Cut each word in two at most, then each side in turn. The sides get divisions too."""
    divisions: dict[str, Division] = {}
    sides: dict[str, tuple[list[str], str]] = {}
    while True:
        judged, made = _best_cuts(cuts, modifiers, joints)
        divisions.update(zip(cuts.words, judged, strict=True))
        sides |= made
        words = list({side for lefts, head in made.values() for side in (*lefts, head) if side not in divisions})
        if not words:
            break
        cuts = Cuts(words, inventory_for(words))
        modifiers = modifiers_of(cuts, joints)

    for word in sorted(sides, key=len):
        lefts, head = sides[word]
        left = max(lefts, key=lambda side: divisions[side].confidence * (side in sides)) if lefts[1:] else lefts[0]
        parts = (divisions[left].parts or (left,)) + (divisions[head].parts or (head,))
        divisions[word] = Division(*divisions[word][:-2], parts, head)
    return divisions


def _best_cuts(
    cuts: Cuts, modifiers: Modifiers, joints: Sequence[Joint]
) -> tuple[list[Division], dict[str, tuple[list[str], str]]]:
    """Each word's division without its parts; and for a compound, what its modifier can be, and its head."""
    helped = int(cuts.inventory.pieces.helped.any())
    odds, gravest = np.full(len(cuts.word), UNDOUBTED[helped]), np.zeros(len(cuts.word))
    reasons, doubts = np.zeros(len(cuts.word), np.int8), [None, *Doubt]
    for doubt, amount in doubts_about(cuts, modifiers, joints):
        cost = (WEIGHTS[doubt][helped] if doubt in WEIGHTS else VETO) * amount
        odds -= cost
        reasons[cost >= gravest] = doubts.index(doubt)
        np.maximum(gravest, cost, out=gravest)
    highest = np.full(len(cuts.words), -np.inf)
    np.maximum.at(highest, cuts.word, odds)
    best = np.flatnonzero(odds == highest[cuts.word])
    best = best[np.unique(cuts.word[best], return_index=True)[1]]
    (at, reason), row = np.zeros((2, len(cuts.words)), int), np.full(len(cuts.words), -1)
    at[cuts.word[best]], reason[cuts.word[best]], row[cuts.word[best]] = cuts.at[best], reasons[best], cuts.head[best]
    confidence, lemmas = chance(highest).round(3), cuts.inventory.pieces.lemma
    columns = cuts.words, at.tolist(), confidence.tolist(), map(doubts.__getitem__, reason.tolist())
    heads = [lemmas[head] if head >= 0 else "" for head in row.tolist()]
    divisions = list(map(Division, *columns, repeat(()), heads, strict=False))

    made, sides = best[odds[best] > 0], {}
    for number, modifier, head in zip(*np.array([cuts.word, modifiers.row, cuts.head])[:, made].tolist(), strict=True):
        word, place = divisions[number][:2]
        # A left side that the corpus lacks stays as it is written, unless it is a compound and a joint.
        lefts = [lemmas[modifier]] if modifier >= 0 else bases_of(word[:place], joints)
        # A lemma can be longer than its form, and so lead back to the word.
        lefts = [left for left in lefts if len(left) < len(word)] or [word[:place]]
        sides[word] = lefts, lemmas[head] if len(lemmas[head]) < len(word) else word[place:]
    return divisions, sides
