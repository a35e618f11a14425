"""Stored stems: each distinct word is stemmed once, and never by two versions of a stemmer."""

from typing import NamedTuple

import numpy as np

from morphindex.arrays import Array
from morphindex.stemmers.base import Stemmer
from morphindex.store.columns import Column
from morphindex.store.connection import Store

_BLOCK_WORDS = 500_000


class StoredStemmer(NamedTuple):
    id: int
    version: str
    next_word: int


def stored_stemmers(store: Store) -> dict[str, StoredStemmer]:
    return {name: StoredStemmer(*rest) for name, *rest in store.rows("stems.stemmers")}


def stem_columns(stemmer: Stemmer, ids: Array, words: list[str], lang: str) -> dict[str, Column]:
    """Stem words for `add_stems`. This does not touch the index."""
    from morphindex.stemmers.rules import rules_of

    stems = stemmer.stem(words)
    firsts: dict[str, int] = {}
    classes = np.fromiter(map(firsts.setdefault, stems, ids.tolist()), np.int32, len(ids))
    return {"word_id": ids, "class_id": classes, "stem": stems, "rule": rules_of(words, stems, lang)}


def add_stems(store: Store, name: str, columns: dict[str, Column]) -> None:
    store.run("stems.add", id=stored_stemmers(store)[name].id, batch=columns, next_word=store.header.next_word)


def forget_stems(store: Store, name: str) -> None:
    store.run("stems.forget", name=name)


def is_current(store: Store, stemmer: Stemmer) -> bool:
    stored = stored_stemmers(store).get(stemmer.name)
    return stored is not None and stored[1:] == (stemmer.version, store.header.next_word)


def update_stems(store: Store, stemmer: Stemmer) -> None:
    """Stem the words that this version of the stemmer has not seen. Call it within a transaction."""
    store.staleness.adopt(stemmer)
    stored = stored_stemmers(store).get(stemmer.name)
    if stored is None or stored.version != stemmer.version:
        forget_stems(store, stemmer.name)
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
