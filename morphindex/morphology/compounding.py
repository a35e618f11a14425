"""How a corpus forms compounds: its joints, and how each word and string behaves at the ends of others."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from morphindex.morphology.compounds import Division, divide
from morphindex.morphology.cuts import (
    SHORTEST_STEM,
    Cuts,
    Inventory,
    Joint,
    Modifiers,
    Pieces,
    key_of,
    modifiers_of,
    values,
)
from morphindex.morphology.doubts import likely
from morphindex.runtime.arrays import Array, numbered
from morphindex.text.normalisation import is_plain
lazy from morphindex.morphology.evidence import Sample

# A clear compound has a head and a modifier that are this long and this frequent.
_CLEAR_HEAD, _CLEAR_MODIFIER, _CLEAR_TOKENS = 5, 4, 5
_LONGEST_CHANGE, _ROUNDS = 3, 20
# A joint serves this many modifiers at least, and this share of them.
_FEWEST_MODIFIERS, _RAREST_JOINT = 5, 0.008
_CAPITALISED_NOUNS = 0.25


class Compounding(NamedTuple):
    divisions: list[Division]  # one for each word of the sample
    pieces: Pieces
    joints: list[Joint]


def learn_compounds(sample: Sample, lemmas: Sequence[str], known: Sequence[bool] | Array | None = None) -> Compounding:
    """Given each word's lemma, and whether a lexicon knows the word, if there is one."""
    cuts = Cuts(list(dict.fromkeys(lemmas)), Inventory(_word_pieces(sample, lemmas, known)))
    joints = _learn_joints(cuts)
    modifiers = modifiers_of(cuts, joints)
    inventory = cuts.inventory = Inventory(_tallied(cuts, modifiers))
    divisions = divide(cuts, modifiers, joints, lambda _: inventory)
    return Compounding(list(map(divisions.__getitem__, lemmas)), inventory.pieces, joints)


def _word_pieces(sample: Sample, lemmas: Sequence[str], known: Sequence[bool] | Array | None) -> Pieces:
    """A row for each word and lemma. Of those that share a spelling, a lemma wins, and then the more frequent."""
    numbers: dict[str, int] = {}
    lemma = numbered(lemmas, numbers)
    labels = list(numbers)
    frequency = np.bincount(lemma, sample.frequency, len(labels))
    share = frequency / max(frequency.sum(), 1)
    capitals = np.bincount(lemma, sample.frequency * sample.capitals, len(labels)) / np.maximum(frequency, 1)
    name = (capitals > 0.5) * (share[capitals > 0.5].sum() < _CAPITALISED_NOUNS)
    listed = np.zeros(len(labels)) if known is None else np.bincount(lemma, known, len(labels))
    listed = np.where(listed > 0, 1, -share[listed > 0].sum())
    owners = dict(zip(map(key_of, reversed(sample.words)), lemma[::-1].tolist(), strict=True))
    owners.update(zip(map(key_of, reversed(labels)), reversed(range(len(labels))), strict=True))
    spellings = list(filter(is_plain, owners))
    own = np.fromiter(map(owners.__getitem__, spellings), np.int32, len(spellings))
    columns = (
        column[own]
        for column in (frequency, share, np.bincount(lemma), capitals, name, listed, np.full(len(labels), len(labels)))
    )
    return Pieces(spellings, list(map(labels.__getitem__, own.tolist())), *columns, *repeat(np.zeros(0), 5))


def _learn_joints(cuts: Cuts) -> list[Joint]:
    """The few changes that best explain the left sides of clear heads as lemmas, by expectation maximisation."""
    pieces = cuts.inventory.pieces
    frequent = pieces.frequency >= _CLEAR_TOKENS
    clear = np.flatnonzero(frequent[cuts.head] & (cuts.head_length >= _CLEAR_HEAD) & (cuts.at >= _CLEAR_MODIFIER))
    # Only a word's longest head counts, or the prefixes of heads would pass for joints.
    clear = clear[np.unique(cuts.word[clear], return_index=True)[1]]
    uses = np.bincount(cuts.left[clear], minlength=len(cuts.lefts))
    stems = defaultdict(list)
    for row in np.flatnonzero(frequent & cuts.inventory.is_lemma).tolist():
        for stem, dropped in _endings(pieces.spelling[row]):
            stems[stem].append((row, dropped))
    changes: dict[tuple[str, str], int] = {("", ""): 0}
    readings = [
        (left, row, changes.setdefault((dropped, added), len(changes)))
        for left in np.flatnonzero(uses >= 2).tolist()
        for stem, added in _endings(cuts.lefts[left])
        for row, dropped in stems.get(stem, ())
        if not added or dropped[:1] != added[0]
    ]
    left, row, change = np.array(readings, int).reshape(-1, 3).T
    counts, prior = np.ones(len(changes)), np.sqrt(pieces.frequency[row])
    for _ in range(_ROUNDS):
        weights = counts[change] * prior
        counts = np.bincount(change, weights / np.bincount(left, weights)[left], len(changes))
    kept = counts >= max(_FEWEST_MODIFIERS, _RAREST_JOINT * counts.sum())
    explained = values(frequent, cuts.left_rows)
    explained[left[kept[change]]] = True
    rate = uses[explained].sum() / max(np.count_nonzero(cuts.lengths), 1)
    shares = (rate * counts[kept] / counts[kept].sum()).tolist()
    return sorted(Joint(*pair, share) for pair, share in zip(compress(changes, kept), shares, strict=True))


def _endings(word: str) -> list[tuple[str, str]]:
    return [(word[:at], word[at:]) for at in range(max(SHORTEST_STEM, len(word) - _LONGEST_CHANGE), len(word) + 1)]


def _tallied(cuts: Cuts, modifiers: Modifiers) -> Pieces:
    """The words' pieces with their counts, and after them the left sides that are no words."""
    pieces, counted = cuts.inventory.pieces, cuts.own >= 0
    modifier, head = likely(cuts, modifiers)
    ordered = sorted(compress(pieces.spelling, cuts.inventory.is_lemma.tolist()))
    rows = cuts.left_rows
    bound = np.flatnonzero((rows < 0) & (np.bincount(cuts.left, minlength=len(rows)) > 1))
    rows[bound] = len(pieces.spelling) + np.arange(len(bound))
    spellings = pieces.spelling + [cuts.lefts[at] for at in bound.tolist()]
    listed = rows[cuts.left] >= 0
    starts = [bisect_left(ordered, key + "\U0010ffff") - bisect_left(ordered, key + "\0") for key in spellings]
    return Pieces(
        spellings,
        pieces.lemma + [""] * len(bound),
        *(np.pad(column, (0, len(bound))) for column in pieces[2:9]),
        *(
            np.bincount(cuts.head, counted * each, len(spellings))
            for each in (1, modifier, modifier * values(pieces.capitals, cuts.own))
        ),
        np.array(starts),
        np.bincount(rows[cuts.left][listed], (counted * head)[listed], len(spellings)),
    )
