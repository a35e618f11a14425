"""One audit of a stemmer: its classes split and joined, as far as the corpus and the user's overrides allow."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from morphindex.files.lists import Overrides
from morphindex.morphology.evidence import Sample, Witness
from morphindex.morphology.joins import SURE, Link, find_links
from morphindex.morphology.splits import Splits, split_classes
from morphindex.runtime.arrays import Array, Sentences, frequencies, renumber
from morphindex.stemmers.base import Stemmer
from morphindex.store.connection import Store
from morphindex.store.database import lists_from
from morphindex.store.stems import StoredStemmer, stored_stemmers
from morphindex.text.normalisation import normalise

# Ends the stem of a part whose own word is taken as a stem already.
MARK = "~"

SAMPLE_TOKENS = 40_000_000
_ALL = 65_536


class Repair:
    def __init__(self, sample: Sample, overrides: Overrides) -> None:
        """The corpus lists every word of the overrides, if only with a frequency of 0."""
        self.sample = sample
        wanted = set(overrides.words)
        numbers = {word: at for at, word in enumerate(sample.words) if word in wanted}
        self.together = [[numbers[word] for word in words] for words in overrides.together]
        self.apart = [[numbers[word] for word in words] for words in overrides.apart]

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.sample)

    @cached_property
    def splits(self) -> Splits:
        return split_classes(self.witness, self.together, self.apart)

    @cached_property
    def links(self) -> list[Link]:
        return find_links(self.witness, self.splits.parts)

    @cached_property
    def classes(self) -> Array:
        """For each word, the most frequent word of its repaired class."""
        parts = self.splits.parts.copy()
        unions = _Unions(parts, self.apart)
        for words in self.together:
            if not unions.unite(words):
                # Uniting their whole classes would break an `apart`, so the words move alone.
                parts = _withdrawn(unions.flattened(), words)
                unions = _Unions(parts, self.apart)
        for head in np.flatnonzero(self.splits.parts == np.arange(len(parts))).tolist():
            if head != self.witness.classes[head]:
                unions.separate(head, int(self.witness.classes[head]))
        for link in self.links:
            if link.confidence >= SURE:
                unions.unite([link.word, link.partner])
        return unions.flattened()

    @cached_property
    def stems(self) -> list[str]:
        """A class keeps its base stem. A part that was split off goes by its most frequent word."""
        words, stems, classes = self.sample.words, self.sample.stems, self.classes
        labels, taken = list(stems), set(stems)
        own = np.arange(len(words))
        for head in np.flatnonzero((classes == own) & (self.witness.classes != own)).tolist():
            labels[head] = words[head]
            while labels[head] in taken:
                labels[head] += MARK
            taken.add(labels[head])
        return [labels[head] for head in classes.tolist()]


def _withdrawn(classes: Array, words: list[int]) -> Array:
    """The same classes, with some words taken out into one of their own."""
    classes[words] = -1
    _, heads, inverse = np.unique(classes, return_index=True, return_inverse=True)
    return heads[inverse]


class _Unions:
    """Disjoint sets under their lowest number, some of which must never meet."""

    def __init__(self, parts: Array, apart: list[list[int]]) -> None:
        self._parents: list[int] = parts.tolist()
        self._shunned: defaultdict[int, list[int]] = defaultdict(list)
        for first, second in apart:
            self.separate(first, second)

    def separate(self, first: int, second: int) -> None:
        """Keep two sets apart from now on, unless they are one already."""
        if self._root(first) != self._root(second):
            self._shunned[self._root(first)].append(second)
            self._shunned[self._root(second)].append(first)

    def unite(self, words: list[int]) -> bool:
        roots = set(map(self._root, words))
        if len(roots) == 1:
            return True
        shunned = [word for root in roots for word in self._shunned.get(root, ())]
        if any(self._root(word) in roots for word in shunned):
            return False
        for root in roots:
            self._parents[root] = min(roots)
        if shunned:
            self._shunned[min(roots)] = shunned
        return True

    def flattened(self) -> Array:
        return np.array(list(map(self._root, range(len(self._parents)))), np.int32)

    def _root(self, word: int) -> int:
        while self._parents[word] != word:
            word = self._parents[word]
        return word


def start_repair(store: Store, base: Stemmer, overrides: Overrides) -> Repair:
    """Read all that an audit needs, so that the store can close before the work."""
    sample = _read_sample(store, stored_stemmers(store)[base.name])
    unseen = sorted(set(overrides.words).difference(sample.words))
    return Repair(sample.extended(unseen, base.stem(unseen)), overrides)


def _read_sample(store: Store, stemmer: StoredStemmer) -> Sample:
    stored = store.arrays("audit.vocabulary", stemmer=stemmer.id)
    words, frequency = stored["word"].tolist(), stored["frequency"].astype(np.int64)
    share = int(_ALL * SAMPLE_TOKENS / max(int(frequency.sum()), SAMPLE_TOKENS))
    text = Sentences(*lists_from(store.arrow("audit.sentences", share=share)["words"]))
    ranks = np.zeros(store.header.next_word, np.int32)
    ranks[stored["id"]] = np.arange(len(words))
    renumber(text.tokens, ranks)
    return Sample(
        words, stored["stem"].tolist(), frequency, text, _capitals(store, words, text, share), store.header.language
    )


def _capitals(store: Store, words: list[str], text: Sentences, share: int) -> Array:
    stored = store.arrays("audit.capitalised", share=share)
    counts: dict[str, int] = {}
    spellings = normalise("\n".join(stored["word"].tolist()), store.header.language).splitlines()
    for word, tokens in zip(spellings, stored["tokens"].tolist(), strict=True):
        counts[word] = counts.get(word, 0) + tokens
    first = frequencies(text.tokens[text.bounds[:-1]], len(words))
    capitalised = np.array([counts.get(word, 0) for word in words], np.int64)
    return np.clip((capitalised - first) / (frequencies(text.tokens, len(words)) - first + 0.5), 0, 1)
