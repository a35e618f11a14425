"""A stemmer's repair. All forms of a lemma get one stem, and the unrelated families that share a stem are parted."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morphindex.morphology.distortion import classmates
from morphindex.morphology.evidence import ENOUGH_EVIDENCE
from morphindex.morphology.learned import Morphology
from morphindex.morphology.overruling import unique
from morphindex.morphology.sizing import scope_of
from morphindex.runtime.arrays import Array, first_equals, marks, numbered
from morphindex.stemmers.base import Stemmer
from morphindex.text.normalisation import closest_spelling

# Of a larger class, only this many families are compared, which bounds the work at 780 pairs a class.
MAX_COMPARED = 40
# From this chance of being unrelated, two families are suspect. From the second on, they are parted.
SUSPECT, SURE = 0.3, 0.65


class Suspect(NamedTuple):
    """Two families of one class, each named by its most frequent lemma there. `first` is the more frequent."""

    first: int
    second: int
    confidence: float  # that they are unrelated
    evidence: float


class Parting(NamedTuple):
    parts: Array  # for each lemma, the most frequent one that keeps a stem with it
    suspects: list[Suspect]


class Repair:
    """Lemmas are numbered as in `lemmatised`. It reads all that it needs at once, so that the store can then close."""

    def __init__(self, morphology: Morphology, base: Stemmer, also: str | None = None) -> None:
        """Of the words that the budget has room for, and `also` of this one."""
        self.scope = scope_of(morphology.store)
        lemmatised, ids = morphology.sampled(self.scope, also)
        self.lemmatised, self.base_stems = lemmatised, morphology.stems_at(base, ids)  # of the forms
        wanted = {"at_row": np.arange(len(lemmatised.words)), "word": lemmatised.words}
        self.facts = morphology.store.arrays("morphology.lemmas_in_order", id=morphology.id, wanted=wanted)
        self.shown = self._shown(base.stem(lemmatised.words))
        self.homes = [self.base_stems[at] for at in self.shown.tolist()]
        self.classes = first_equals(numbered(self.homes, {}))
        families = numbered(self.facts.pop("family").tolist(), {})
        # A unit is a family, as far as it is in one class.
        self.units = first_equals(self.classes.astype(np.int64) << 32 | families)
        named = morphology.kept_apart
        numbers = {lemma: at for at, lemma in enumerate(lemmatised.words) if lemma in named}
        pairs = ([numbers[a], numbers[b]] for a, b in morphology.apart if a in numbers and b in numbers)
        self.apart = {frozenset(self.units[pair].tolist()) for pair in pairs}

    def _shown(self, wanted: list[str]) -> Array:
        """The form whose stem each lemma takes: itself, else one with its stem, else the most frequent."""
        owners, lemmas = self.lemmatised.owners, self.lemmatised.words
        forms = zip(self.lemmatised.forms.words, self.base_stems, owners.tolist(), strict=True)
        order = np.argsort([(word != lemmas[at]) + (stem != wanted[at]) for word, stem, at in forms], kind="stable")
        return order[np.unique(owners[order], return_index=True)[1]]

    @cached_property
    def parting(self) -> Parting:
        kinship, classes, size = self.lemmatised.kinship, self.classes, len(self.classes)
        units = np.flatnonzero(self.units == np.arange(size))
        units = units[np.argsort(classes[units], kind="stable")]
        seats = np.arange(len(units)) - classes[units].searchsorted(classes[units])
        ordered = [unit for pair in self.apart for unit in pair]
        compared = marks(units[(seats < MAX_COMPARED) & (units < kinship.witness.examined)], size)
        compared[ordered] = compared[classes[ordered]] = True
        mates = classmates(classes, compared)
        first, second = (mates.words[own[mates.first < mates.second]] for own in (mates.first, mates.second))
        unrelated, (_, weights, _) = kinship.unrelated(first, second)
        doubted = marks(np.append(classes[first[unrelated >= SUSPECT]], classes[ordered]), size)
        suspects = map(Suspect._make, zip(*(own.tolist() for own in (first, second, unrelated, weights)), strict=True))
        pairs, members = {own[:2]: own for own in suspects}, defaultdict(list)
        for unit in units[doubted[classes[units]]].tolist():
            members[classes[unit]].append(unit)
        parts, found, words = classes.copy(), list[Suspect](), self.lemmatised.words
        for own in members.values():
            groups, doubts = _grouped([unit for unit in own if compared[unit]], pairs, self.apart)
            found += doubts
            for group in groups:
                parts[group] = group[0]
            for unit in (unit for unit in own if not compared[unit]):
                parts[unit] = groups[closest_spelling(words[unit], [words[group[0]] for group in groups])][0]
        return Parting(parts[self.units], found)

    @cached_property
    def stems(self) -> list[str]:
        """Of the forms. A class keeps its base stem, and a part that was split off goes by its most frequent lemma."""
        parts, labels, taken = self.parting.parts, list(self.homes), set(self.base_stems)
        for head in np.flatnonzero((parts == np.arange(len(parts))) & (parts != self.classes)).tolist():
            labels[head] = unique(self.lemmatised.words[head], taken)
        return [labels[head] for head in parts[self.lemmatised.owners].tolist()]


def _grouped(
    units: list[int], pairs: dict[tuple[int, int], Suspect], apart: set[frozenset[int]]
) -> tuple[list[list[int]], list[Suspect]]:
    """In order of frequency, each joins the group that it is most like, unless it is surely unrelated to all."""

    def against(group: list[int], unit: int) -> Suspect:
        """Each pair counts by its evidence."""
        figures = np.array([pairs[other, unit][2:] for other in group])
        return Suspect(group[0], unit, *np.average(figures, 0, figures[:, 1] ** 2 + 1e-6).tolist())

    groups, suspects = list[list[int]](), list[Suspect]()
    for unit in units:
        found = [(against(group, unit), group) for group in groups]
        barred = [pairs[other, unit] for group in groups for other in group if frozenset((other, unit)) in apart]
        fitting = [
            (own, group)
            for own, group in found
            if (own.confidence < SURE or own.evidence < ENOUGH_EVIDENCE)
            and not any(pair.first in group for pair in barred)
        ]
        if fitting:
            best, group = min(fitting, key=lambda entry: entry[0].confidence)
            group.append(unit)
            suspects += barred or [best] * (best.confidence >= SUSPECT)
        else:
            groups.append([unit])
            suspects += barred or [own for own, _ in found[:1]]
    return groups, suspects
