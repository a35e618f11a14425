"""What the user's overrides change in a morphology. They act on lemmas, and so on all forms, seen or not."""

from collections.abc import Mapping
from typing import NamedTuple

from morphindex.files.overrides import Overrides
from morphindex.morphology.compounds import Division

# Ends a label whose own spelling is taken.
MARK = "~"
OVERRULED = "your overrides"

Parts = tuple[str, ...]


def unique(label: str, taken: set[str]) -> str:
    """The label, marked as often as it takes. It is then taken too."""
    while label in taken:
        label += MARK
    taken.add(label)
    return label


class _Union(NamedTuple):
    words: set[str]  # of the overrides
    lemmas: set[str]  # that come along


class Relabelling(NamedTuple):
    words: dict[str, str]  # each word of the overrides, with its lemma
    lemmas: dict[str, str]  # the learned lemmas that have become others

    @classmethod
    def of(cls, overrides: Overrides, learned: Mapping[str, str], tokens: Mapping[str, int]) -> Relabelling:
        """From the lemmas learned for the overrides' words, and the tokens of all lemmas.

        A word brings its lemma along, unless an earlier one that it must stay apart from has done so.
        """
        apart, grouped = set(overrides.apart), {word for words in overrides.together for word in words}
        sets = [*overrides.together, *((word,) for word in overrides.words if word not in grouped)]
        unions, holders = dict[int, _Union](), dict[str, int]()  # for each lemma, the union that has it
        sets.sort(key=lambda words: min((learned[word] != word, len(word), word) for word in words))
        for at, own in enumerate(sets):
            wanted = {learned[word] for word in own}
            union = _Union(set(own), {lemma for lemma in wanted if lemma not in holders})
            for earlier in sorted({holders[lemma] for lemma in wanted - union.lemmas}):
                if apart.isdisjoint((min(a, b), max(a, b)) for a in union.words for b in unions[earlier].words):
                    other = unions.pop(earlier)
                    union = _Union(union.words | other.words, union.lemmas | other.lemmas)
            unions[at] = union
            holders.update(dict.fromkeys(union.lemmas, at))
        found, taken = cls({}, {}), {*tokens, *learned.values()}
        for words, lemmas in unions.values():
            label = max(sorted(lemmas), key=lambda own: tokens.get(own, 0)) if lemmas else unique(min(words), taken)
            found.words.update(dict.fromkeys(words, label))
            found.lemmas.update(dict.fromkeys(lemmas - {label}, label))
        return found

    def applied(self, word: str, lemma: str, via: str) -> tuple[str, str]:
        ordered = self.words.get(word) or self.lemmas.get(lemma, lemma)
        return ordered, via if ordered == lemma else OVERRULED

    def apart(self, overrides: Overrides) -> list[tuple[str, str]]:
        return [(self.words[a], self.words[b]) for a, b in overrides.apart]


class Resplitting:
    """The parts that the user has set, in their lemma and in all compounds that hold it."""

    def __init__(self, changes: list[tuple[str, Parts, Parts]]) -> None:
        """Each is a lemma, the parts that were learned for it, and those that it is to have."""
        self.changes, self._own = changes, {lemma: tuple(new) for lemma, _, new in changes}
        self._by_first: dict[str, list[tuple[Parts, Parts]]] = {}
        for lemma, old, new in changes:
            self._by_first.setdefault(old[0] if old else lemma, []).append(
                (tuple(old or [lemma]), tuple(new or [lemma]))
            )

    def applied(self, division: Division) -> tuple[Parts, str]:
        """The parts, and the evidence for them."""
        if division.lemma in self._own:
            return self._own[division.lemma], OVERRULED
        if self._by_first.keys().isdisjoint(division.parts):
            return division.parts, division.evidence
        found, rest = Parts(), division.parts
        while rest:
            fitting = (change for change in self._by_first.get(rest[0], ()) if rest[: len(change[0])] == change[0])
            old, new = next(fitting, (rest[:1], rest[:1]))
            found, rest = found + new, rest[len(old) :]
        return (found, division.evidence) if found == division.parts else (found * (len(found) > 1), OVERRULED)
