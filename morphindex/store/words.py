"""Looking words up."""

import numpy as np

from morphindex.arrays import Array
from morphindex.store.columns import Column
from morphindex.store.connection import Store
from morphindex.text.languages import VARIOUSLY_SPELLED


def known_ids(store: Store, words: list[str]) -> Array:
    """Each word's id, or -1."""
    ids = np.full(len(words), -1, np.int32)
    if store.header.next_word:
        known = store.arrays("words.known", batch=_numbered(words))
        ids[known["at_row"]] = known["id"]
    return ids


def accented(store: Store, words: list[str]) -> dict[str, tuple[int, str]]:
    """For words typed without accents, the id and spelling of the only word that they can mean."""
    found = store.rows("words.accented", batch=_numbered(words)) if words else []
    return {words[at]: (word_id, word) for at, word_id, word in found}


def variants(store: Store, words: list[str]) -> dict[str, dict[str, int]]:
    """The corpus's other spellings of these words, with their ids, in a language that has such."""
    found: dict[str, dict[str, int]] = {}
    if words and store.header.language in VARIOUSLY_SPELLED:
        for at, word_id, word in store.rows("words.variants", batch=_numbered(words)):
            found.setdefault(words[at], {})[word] = word_id
    return found


def near_spellings(store: Store, word: str) -> list[str]:
    return [near for (near,) in store.rows("words.near", word=word)]


def all_words(store: Store) -> list[str]:
    """The word of each id. The id of a removed word has an empty string."""
    stored = store.arrays("words.from_id", first=0)
    words = np.full(store.header.next_word, "", object)
    words[stored["id"]] = stored["word"]
    return words.tolist()


def _numbered(words: list[str]) -> dict[str, Column]:
    return {"at_row": np.arange(len(words)), "word": words}


def snippets_with(store: Store, first: Array, second: Array, limit: int) -> list[tuple[int, str]]:
    """The earliest snippets in which one sentence has a word of each list."""
    return store.rows("words.snippets_with", first=first.tolist(), second=second.tolist(), limit=limit)
