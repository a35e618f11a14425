"""Stored stems, and the conflations that they give. A word is stemmed once, and never by two versions of a stemmer."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array
from morphindex.stemmers.base import Stemmer, rules_of
from morphindex.store.connection import Store
from morphindex.store.database import Column

_BLOCK_WORDS = 500_000


class Conflation(NamedTuple):
    """A mapping of words to classes. No stemming, a stemmer and a share of its rules are all one."""

    classes: Array  # for each word id, its class
    labels: list[str]  # for each class, its name; some classes may have no word

    @classmethod
    def identity(cls, words: list[str]) -> Conflation:
        return cls(np.arange(len(words), dtype=np.int32), words)


class Stemming:
    """A stemmer's work on a vocabulary, from which any share of its rules gives a conflation."""

    def __init__(self, words: list[str], stems: list[str], rules: list[str]) -> None:
        """All three lists go by word id. A word that is its own stem has an empty rule."""
        self.words, self.stems, self.rules = words, stems, rules
        # Words and stems share one numbering, since a stem that is spelled like a word joins its class.
        self.numbers = {word: at for at, word in enumerate(words)}
        unseen = [stem for stem in dict.fromkeys(stems) if stem not in self.numbers]
        self.numbers.update(zip(unseen, range(len(words), len(words) + len(unseen)), strict=True))
        self.labels = words + unseen
        self._stemmed = np.array([self.numbers[stem] for stem in stems], np.int32)

    def conflation(self, applied: Collection[str] | None = None) -> Conflation:
        """The classes under the `applied` rules, or under all."""
        if applied is None:
            return Conflation(self._stemmed, self.labels)
        changed = np.fromiter(map(frozenset(applied).__contains__, self.rules), bool, len(self.rules))
        return Conflation(np.where(changed, self._stemmed, np.arange(len(changed), dtype=np.int32)), self.labels)


class StoredStemmer(NamedTuple):
    id: int
    version: str
    next_word: int


def stored_stemmers(store: Store) -> dict[str, StoredStemmer]:
    return {name: StoredStemmer(*rest) for name, *rest in store.rows("stems.stemmers")}


def stem_columns(stemmer: Stemmer, ids: Array, words: list[str], lang: str) -> dict[str, Column]:
    """Stem words for `add_stems`. This does not touch the index."""
    stems = stemmer.stem(words)
    firsts: dict[str, int] = {}
    classes = np.fromiter(map(firsts.setdefault, stems, ids.tolist(), strict=True), np.int32, len(ids))
    return {"word_id": ids, "class_id": classes, "stem": stems, "rule": rules_of(words, stems, lang)}


def add_stems(store: Store, name: str, columns: dict[str, Column]) -> None:
    store.run("stems.add", id=stored_stemmers(store)[name].id, batch=columns, next_word=store.header.next_word)


def is_current(store: Store, stemmer: Stemmer) -> bool:
    stored = stored_stemmers(store).get(stemmer.name)
    return stored is not None and stored[1:] == (stemmer.version, store.header.next_word)


def update_stems(store: Store, stemmer: Stemmer) -> None:
    """Stem the words that this version of the stemmer has not seen. Call it within a transaction."""
    store.staleness.adopt(stemmer)
    stored = stored_stemmers(store).get(stemmer.name)
    if stored is None or stored.version != stemmer.version:
        store.run("stems.forget", name=stemmer.name)
        store.run("stems.start", name=stemmer.name, version=stemmer.version)
    first = stored_stemmers(store)[stemmer.name].next_word
    if first < store.header.next_word:
        new = store.arrays("words.from_id", first=first)
        for start in range(0, max(len(new["id"]), 1), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            columns = stem_columns(stemmer, new["id"][block], new["word"][block].tolist(), store.header.language)
            add_stems(store, stemmer.name, columns)


def read_stems(store: Store, stemmer: StoredStemmer) -> tuple[list[str], list[str]]:
    """The stem and the rule of each word id."""
    stored = store.arrays("stems.all", id=stemmer.id)
    columns = np.full((2, store.header.next_word), "", object)
    columns[:, stored["word_id"]] = stored["stem"], stored["rule"]
    return columns[0].tolist(), columns[1].tolist()


def read_classes(store: Store, stemmer: StoredStemmer | None) -> Array:
    """For each word id, a number that it shares with the words of the same stem."""
    classes = np.arange(store.header.next_word, dtype=np.int32)
    if stemmer:
        stored = store.arrays("stems.classes", id=stemmer.id)
        classes[stored["word_id"]] = stored["class_id"]
    return classes


def forms_of(store: Store, stemmer: StoredStemmer, stems: list[str]) -> dict[str, dict[str, int]]:
    """The words of each of these stems, with their ids, most frequent first."""
    forms: dict[str, dict[str, int]] = {}
    for stem, word, word_id in store.rows("stems.forms", id=stemmer.id, wanted={"stem": stems}):
        forms.setdefault(stem, {})[word] = word_id
    return forms
