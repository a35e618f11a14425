"""How a corpus forms compounds: its joints, and how each word and string behaves at the ends of others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, filterfalse, repeat

import numpy as np

from morphindex.morphology.compounds import Division, divide
from morphindex.morphology.cuts import (
    SHORTEST_STEM,
    Cuts,
    Inventory,
    Joint,
    Modifiers,
    Pieces,
    keys_of,
    modifiers_of,
    values,
)
from morphindex.morphology.derivation import are_privatives
from morphindex.morphology.doubts import likely
from morphindex.morphology.evidence import Sample, name_shares
from morphindex.morphology.hashing import Hashed
from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon
from morphindex.morphology.lending import ENOUGH_LEMMAS, lent_sides
from morphindex.runtime.arrays import Array, numbered
from morphindex.text.normalisation import is_plain

# A clear compound has a head and a modifier that are this long and this frequent.
_CLEAR_HEAD, _CLEAR_MODIFIER, _CLEAR_TOKENS = 5, 4, 5
_LONGEST_CHANGE, _ROUNDS = 3, 20
# A joint serves this many modifiers at least, and this share of them.
_FEWEST_MODIFIERS, _RAREST_JOINT = 5, 0.008
# A few words that look like compounds prove nothing about a language. So their share is of this many lemmas at least.
_FEWEST_LEMMAS = 100


class Compounding:
    def __init__(
        self,
        sample: Sample,
        lemmas: Sequence[str],
        known: Sequence[bool] = (),
        lexicon: LemmaLexicon = NO_LEXICON,
    ) -> None:
        """Given each word's lemma, and whether the lexicon knows it. The sample's stems and text are not read."""
        numbers: dict[str, int] = {}
        owners = numbered(lemmas, numbers)
        size, helped = len(numbers), lexicon is not NO_LEXICON and len(numbers) < ENOUGH_LEMMAS
        if helped:
            sample, lent = _with_lent(sample, known, lent_sides(sample.words, lemmas, lexicon))
            owners, known = np.append(owners, numbered(lent, numbers)), [*known, *repeat(True, len(lent))]
        labels = list(numbers)
        cuts = Cuts(labels[:size], Inventory(_word_pieces(sample, labels, owners, known, size, helped)))
        self.joints = _learn_joints(cuts, helped)
        modifiers = modifiers_of(cuts, self.joints)
        _tally(cuts, modifiers)
        self._inventory, self.pieces = cuts.inventory, cuts.inventory.pieces
        self._divisions = divide(cuts, modifiers, self.joints, lambda _: self._inventory)

    def divide(self, words: Iterable[str]) -> dict[str, Division]:
        """With those of all the lemmas."""
        cuts = Cuts(list(set(filterfalse(self._divisions.__contains__, words))), self._inventory)
        self._divisions |= divide(cuts, modifiers_of(cuts, self.joints), self.joints, lambda _: self._inventory)
        return self._divisions

    def forget(self) -> None:
        """Free the divisions so far. `divide` makes them again where they are asked for."""
        self._divisions = {}


def _with_lent(sample: Sample, known: Sequence[bool], lent: dict[str, tuple[str, float]]) -> tuple[Sample, list[str]]:
    """With the lent words at its end, and their lemmas. All that the lexicon knows then counts as frequent."""
    words = list(lent)
    frequency = np.append(sample.frequency + _CLEAR_TOKENS * np.array(known, int), np.full(len(words), _CLEAR_TOKENS))
    capitals = np.append(sample.capitals, [lent[word][1] for word in words])
    longer = sample._replace(words=sample.words + words, frequency=frequency, capitals=capitals)
    return longer, [lent[word][0] for word in words]


def _word_pieces(
    sample: Sample, labels: list[str], lemma: Array, known: Sequence[bool], seen: int, helped: bool
) -> Pieces:
    """A row for each word and lemma, without counts. Of those spelled alike, a lemma wins, then the more frequent.

    The corpus has the first `seen` labels.
    """
    size = len(labels)
    frequency, forms = np.bincount(lemma, sample.frequency, size), np.bincount(lemma, minlength=size)
    share = frequency / max(frequency.sum(), 1)
    capitals = np.bincount(lemma, sample.frequency * sample.capitals, size) / np.maximum(frequency, 1)
    is_name = name_shares(frequency, capitals) > 0.5
    in_lexicon = np.bincount(lemma, known or np.zeros(len(lemma)), size) > 0
    listed = np.where(in_lexicon, 1, -share[in_lexicon].sum())

    inflected = np.fromiter(map(str.__ne__, sample.words, _taken(labels, lemma), strict=True), bool, len(lemma))
    keys = keys_of([*labels, *compress(sample.words, inflected.tolist())])
    owners = np.append(np.arange(size), lemma[inflected])
    # As parts, these would let a query for child find childless.
    plain = np.flatnonzero(np.array(list(map(is_plain, keys)), bool) & ~are_privatives(labels, sample.lang)[owners])
    kept = plain[np.sort(np.unique(Hashed(_taken(keys, plain)).whole, return_index=True)[1])]
    own = owners[kept]
    columns = [kept < size, *(column[own] for column in (frequency, share, forms, capitals, is_name, listed))]
    columns += [own >= seen, np.full(len(own), helped)]
    return Pieces(_taken(keys, kept), _taken(labels, own), *columns, *repeat(np.zeros(0), 6))


def _learn_joints(cuts: Cuts, helped: bool) -> list[Joint]:
    """The few changes that best explain the left sides of clear heads as lemmas, by expectation maximisation."""
    pieces = cuts.inventory.pieces
    frequent = pieces.frequency >= _CLEAR_TOKENS
    clear = np.flatnonzero(frequent[cuts.head] & (cuts.head_length >= _CLEAR_HEAD) & (cuts.at >= _CLEAR_MODIFIER))
    # Only a word's longest head counts, or the prefixes of heads would pass for joints.
    clear = clear[np.unique(cuts.word[clear], return_index=True)[1]]
    _, first, uses = np.unique(cuts.left_hash[clear], return_index=True, return_counts=True)
    repeated = np.flatnonzero(uses >= (1 if helped else 2))
    stems = defaultdict(list)
    for lemma in np.flatnonzero(frequent & pieces.is_lemma).tolist():
        for stem, dropped in _endings(pieces.spelling[lemma]):
            stems[stem].append((lemma, dropped))
    changes: dict[tuple[str, str], int] = {}
    readings = [
        (number, lemma, changes.setdefault((dropped, added), len(changes)))
        for number, spelling in zip(repeated.tolist(), cuts.lefts(clear[first[repeated]]), strict=True)
        for stem, added in _endings(spelling)
        for lemma, dropped in stems.get(stem, ())
        if not added or dropped[:1] != added[0]
    ]
    left, row, change = np.array(readings, int).reshape(-1, 3).T
    counts, prior = np.ones(len(changes)), np.sqrt(pieces.frequency[row])
    for _ in range(_ROUNDS):
        weights = counts[change] * prior
        counts = np.bincount(change, weights / np.bincount(left, weights)[left], len(changes))
    kept = counts >= max(1 if helped else _FEWEST_MODIFIERS, _RAREST_JOINT * counts.sum())
    explained = values(frequent, cuts.left[clear[first]])
    explained[left[kept[change]]] = True
    rate = uses[explained].sum() / max(int(np.count_nonzero(cuts.hashed.lengths)), _FEWEST_LEMMAS if helped else 1)
    shares = (rate * counts[kept] / counts[kept].sum()).tolist()
    return sorted(Joint(*pair, share) for pair, share in zip(compress(changes, kept), shares, strict=True))


def _endings(word: str) -> list[tuple[str, str]]:
    return [(word[:at], word[at:]) for at in range(max(SHORTEST_STEM, len(word) - _LONGEST_CHANGE), len(word) + 1)]


def _tally(cuts: Cuts, modifiers: Modifiers) -> None:
    """Give the cuts an inventory with the counts, and with rows for the repeated left sides that are no words."""
    pieces, (modifier, head) = cuts.inventory.pieces, likely(cuts, modifiers)
    strangers = np.flatnonzero(cuts.left < 0)
    _, first, uses = np.unique(cuts.left_hash[strangers], return_index=True, return_counts=True)
    bound = cuts.lefts(strangers[first[uses > 1]])
    columns = (np.pad(column, (0, len(bound))) for column in pieces[2:])
    pieces = Pieces(pieces.spelling + bound, pieces.lemma + [""] * len(bound), *columns)
    cuts.inventory = Inventory(pieces)
    cuts.left[strangers] = cuts.inventory.rows(cuts.left_hash[strangers])

    def sums(rows: Array, weights: Array | None = None) -> Array:
        return np.bincount(rows + 1, weights, len(pieces.spelling) + 1)[1:]

    cuts.inventory.pieces = pieces._replace(
        lemmas=np.full(len(pieces.spelling), len(cuts.words)),
        ends=sums(cuts.head),
        ends_well=sums(cuts.head, modifier),
        ends_capitals=sums(cuts.head, modifier * values(pieces.capitals, cuts.own)),
        starts=sums(cuts.inventory.rows(cuts.hashed.starts(*cuts.places()))),
        starts_well=sums(cuts.left, head),
    )


def _taken(strings: list[str], places: Array) -> list[str]:
    return list(map(strings.__getitem__, places.tolist()))
