"""Stored stems, and the conflations that they give. A word is stemmed once, and never by two versions of a stemmer."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

import numpy as np

from morphindex.runtime.arrays import Array, Texts, marks, renumber
from morphindex.runtime.workers import start_workers
from morphindex.stemmers.base import Stemmer, rules_of
from morphindex.store.connection import Store
from morphindex.store.database import FORMS
from morphindex.store.lexicon import known_ids
from morphindex.store.segments import Classes, catch_up
from morphindex.text.packed import PackedWords
lazy from morphindex.text.interner import first_seen


class Conflation(NamedTuple):
    """A mapping of words to classes. No stemming, a stemmer and a share of its rules are all one."""

    classes: Array  # for each word id, its class
    size: int  # above every class; some may have no word
    labels: Callable[[Array], list[str]]  # the names of classes
    numbers: Callable[[list[str]], Array]  # the classes of these names, or -1
    stemmer: int | None = None  # the id under which the index has counts of these classes

    def of(self, words: Array) -> Array:
        if self.stemmer != FORMS:
            renumber(words := words.astype(np.int32), self.classes)  # `take` would first widen them to 64 bits
        return words

    def totals(self, counts: Array) -> Array:
        """Each class's sum, of a count for each word."""
        return counts if self.stemmer == FORMS else np.bincount(self.classes, counts, self.size).astype(np.int64)

    def members(self, classes: Array) -> Array:
        return np.flatnonzero(marks(classes, self.size).take(self.classes)).astype(np.int32)


class Stemming:
    """A stemmer's work on a vocabulary, from which any share of its rules gives a conflation."""

    def __init__(self, words: list[str], stems: list[str], rules: list[str]) -> None:
        """All three lists go by word id. A word that is its own stem has an empty rule."""
        self.words, self.stems, self.rules = words, stems, rules
        # Words and stems share one numbering, since a stem that is spelled like a word joins its class.
        self._numbers = {word: at for at, word in enumerate(words)}
        unseen = [stem for stem in dict.fromkeys(stems) if stem not in self._numbers]
        self._numbers.update(zip(unseen, range(len(words), len(words) + len(unseen)), strict=True))
        self.labels = words + unseen
        self._stemmed = np.array([self._numbers[stem] for stem in stems], np.int32)

    def conflation(self, applied: Collection[str] | None = None) -> Conflation:
        """The classes under the `applied` rules, or under all."""
        classes = self._stemmed
        if applied is not None:
            changed = np.fromiter(map(frozenset(applied).__contains__, self.rules), bool, len(self.rules))
            classes = np.where(changed, classes, np.arange(len(changed), dtype=np.int32))
        return Conflation(
            classes,
            len(self.labels),
            lambda ids: [self.labels[at] for at in ids.tolist()],
            lambda names: np.array([self._numbers.get(name, -1) for name in names], np.int32),
        )


class StoredStemmer(NamedTuple):
    id: int
    version: str
    next_word: int
    next_sentence: int


def stored_stemmers(store: Store) -> dict[str, StoredStemmer]:
    return {name: StoredStemmer(*rest) for name, *rest in store.rows("stems.stemmers")}


def stored_conflation(store: Store, stemmer: StoredStemmer | None) -> Conflation:
    """The classes of a whole stemmer, or word forms. Names are looked up when they are needed."""
    number = stemmer.id if stemmer else FORMS

    def labels(ids: Array) -> list[str]:
        stored = store.arrays(
            "stems.labels" if stemmer else "words.labels", id=number, wanted={"id": ids.astype(np.int32)}
        )
        return stored["word"][np.searchsorted(stored["id"], ids)].tolist()

    numbers = partial(known_ids, store, stemmer=number)
    return Conflation(read_classes(store, stemmer), store.header.next_word, labels, numbers, number)


class NewStems(NamedTuple):
    """The stems of words, before they are stored. A class goes by the id of its first word."""

    word_id: Array
    class_id: Array
    words: list[str]
    stems: list[str]
    packed: Texts  # the stems

    @classmethod
    def of(cls, stemmer: Stemmer, ids: Array, packed: PackedWords) -> NewStems:
        stems = stemmer.stem(words := packed.tolist())
        numbers, firsts = first_seen(texts := Texts.of(stems))
        return cls(ids, ids[firsts][numbers], words, stems, texts)

    def rules(self, lang: str) -> Texts:
        return Texts.of(rules_of(self.words, self.stems, lang))

    def join(self, store: Store, stored: StoredStemmer | None, size: int) -> Array:
        """Give the words the stored classes of their stems. Returns the class of every word below `size`."""
        classes = read_classes(store, stored, size)
        if stored and stored.next_word and len(self.word_id):
            known = known_ids(store, self.packed, stored.id)
            self.class_id[known >= 0] = known[known >= 0]
        classes[self.word_id] = self.class_id
        return classes

    def add(self, store: Store, stemmer: int, rules: Texts) -> None:
        columns = {"word_id": self.word_id, "class_id": self.class_id, "stem": self.packed, "rule": rules}
        store.run("stems.add", id=stemmer, batch=columns)


def is_current(store: Store, stemmer: Stemmer) -> bool:
    stored = stored_stemmers(store).get(stemmer.name)
    return stored is not None and (stored.version, stored.next_word) == (stemmer.version, store.header.next_word)


def complete_classes(store: Store) -> Classes:
    """Those of the stemmers that have seen every word. Their counts follow each change to the corpus."""
    stemmers = stored_stemmers(store).values()
    return {own.id: read_classes(store, own) for own in stemmers if own.next_word == store.header.next_word}


def update_stems(store: Store, stemmer: Stemmer, writing: Callable[[], AbstractContextManager[object]]) -> None:
    """Stem the words that this version of the stemmer has not seen, count its classes, and add both while `writing`.

    That is a transaction of a command that has the turn, or follows `stems.shadow`.
    """
    store.staleness.adopt(stemmer)
    if is_current(store, stemmer):
        return
    stemmers = stored_stemmers(store)
    old = stemmers.get(stemmer.name)
    stored = old if old and old.version == stemmer.version else None
    number = old.id if old else max((other.id for other in stemmers.values()), default=FORMS) + 1
    first_word, first = (stored.next_word, stored.next_sentence) if stored else (0, 0)
    new = store.arrays("words.from_id", first=first_word)
    stems = NewStems.of(stemmer, new["id"], PackedWords.of(new["word"].tolist()))
    rules = stems.rules(store.header.language)
    with start_workers() as workers:
        tables = catch_up(store, workers, number, stems.join(store, stored, store.header.next_word), first)
    tables += stemmer.learned(number)
    with writing():
        if not stored:
            store.run("stems.forget", name=stemmer.name)
            store.run("stems.start", id=number, name=stemmer.name, version=stemmer.version)
        stems.add(store, number, rules)
        store.run("stems.uncount", id=number, first=first)
        for table, columns in tables:
            store.append(table, columns)
        store.run("stems.caught_up", id=number)
    store.staleness = store.staleness.after_commit()


def read_stems(store: Store, stemmer: StoredStemmer) -> tuple[list[str], list[str]]:
    """The stem and the rule of each word id."""
    stored = store.arrays("stems.all", id=stemmer.id)
    columns = np.full((2, store.header.next_word), "", object)
    columns[:, stored["word_id"]] = stored["stem"], stored["rule"]
    return columns[0].tolist(), columns[1].tolist()


def read_classes(store: Store, stemmer: StoredStemmer | None, size: int | None = None) -> Array:
    """For each word id, a number that it shares with the words of the same stem."""
    classes = np.arange(size or store.header.next_word, dtype=np.int32)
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
