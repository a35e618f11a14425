"""From words as people type them to the words of an index."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morphindex.errors import UnknownWordError
from morphindex.files.lists import checked_words
from morphindex.results import Suggestion, Table
from morphindex.runtime.arrays import Array, Texts
from morphindex.settings import at_least
from morphindex.store.connection import Store
from morphindex.store.database import FORMS, Column
from morphindex.text.languages import VARIOUSLY_SPELLED
lazy from morphindex.text.tokeniser import tokenise

# Text without one of these is a single token, which spares loading the tokeniser.
_MAY_PART = re.compile("[\\W_\u3000-\U0010ffff]")


class Found(NamedTuple):
    """What a list of words is taken to be."""

    ids: Array  # -1 for an unknown word
    words: list[str]  # as the index would spell them
    stand_ins: list[str | None]  # for a word that the corpus lacks, what took its place

    @property
    def via(self) -> list[str | None]:
        return [other and f"{word}→{other}" for word, other in zip(self.words, self.stand_ins, strict=True)]

    @property
    def spellings(self) -> list[str]:
        return [other or word for word, other in zip(self.words, self.stand_ins, strict=True)]


class Phrase(NamedTuple):
    label: str  # as the index would spell it
    parts: list[str]
    words: Array  # the ids of the parts


class Lexicon:
    """The words of an open index, whatever the stemmer."""

    def __init__(self, store: Store, frequency: Array, name: str) -> None:
        self._store, self._frequency, self._name = store, frequency, name
        self._known: dict[str, tuple[int, str | None]] = {}  # each word's id, and any spelling that stood in

    def find(self, typed: Sequence[str]) -> Found:
        """Word ids. A word typed without accents finds the accented word, when there is only one.

        One that the corpus has only in another spelling finds the most frequent of those.
        """
        store, words, known = self._store, self.normalised(typed), self._known
        if new := [word for word in dict.fromkeys(words) if word not in known]:
            ids = dict(zip(new, known_ids(store, new).tolist(), strict=True))
            known.update((word, (at, None)) for word, at in ids.items())
            lacking = [word for word in new if ids[word] < 0]
            # The stored evaluations of an index under older text rules were made without these.
            for word, others in self.variants(lacking if store.header.has_current_text_rules else []).items():
                spelling, at = max(others.items(), key=lambda other: self._frequency[other[1]])
                known[word] = at, spelling
            for row, at, spelling in store.rows("words.accented", batch=_numbered(lacking)) if lacking else ():
                known[lacking[row]] = at, spelling
        return Found(np.array([known[word][0] for word in words], np.int32), words, [known[word][1] for word in words])

    def phrases(self, typed: Sequence[str]) -> dict[str, Phrase]:
        """By label, those that are no word of the corpus, but several. Nothing says that they stand together there."""
        ids, labels, _ = self.find(typed)
        texts = {label: text for text, label, at in zip(typed, labels, ids, strict=True) if at < 0}
        texts = {label: text for label, text in sorted(texts.items()) if _MAY_PART.search(label)}
        if not texts:
            return {}
        cut = tokenise(*Texts.of(list(texts.values())), self._store.header.language)
        found = self.find(cut.words.tolist())
        words, owners = found.spellings, np.repeat(cut.texts, cut.sentences.lengths)
        each = np.split(cut.sentences.tokens, np.searchsorted(owners, np.arange(1, len(texts))))
        return {
            label: Phrase(label, [words[at] for at in own], found.ids[own])
            for label, own in zip(texts, each, strict=True)
            if len(own) > 1 and (found.ids[own] >= 0).all()
        }

    def normalised(self, typed: Sequence[str]) -> list[str]:
        return [self._store.header.spelling(word) for word in checked_words(typed)]

    def variants(self, words: list[str]) -> dict[str, dict[str, int]]:
        """The corpus's other spellings of these words, with their ids, in a language that has such."""
        found: dict[str, dict[str, int]] = {}
        if words and self._store.header.language in VARIOUSLY_SPELLED:
            for at, word_id, word in self._store.rows("words.variants", batch=_numbered(words)):
                found.setdefault(words[at], {})[word] = word_id
        return found

    def unknown(self, typed: str) -> UnknownWordError:
        word = self.normalised([typed])[0].encode(errors="replace").decode()[:100]
        near = [other for other, _ in self._store.rows("words.near", word=word)]
        advice = f"Did you mean {', '.join(near)}?" if near else "Check its spelling, or ingest text that has it."
        problem = f"'{typed[:100]}' is not in {self._name}. {advice}"
        return UnknownWordError("\n".join([problem, *older_rules(self._store)]))


def suggestions(store: Store, typed: str, limit: int) -> Table[Suggestion]:
    at_least("--limit", limit, 1)
    word = store.header.spelling(*checked_words([typed])).encode(errors="replace").decode()[:100]
    rows = store.rows("words.starting", start=word, most=limit) or store.rows("words.near", word=word)[:limit]
    return Table.of(Suggestion, map(Suggestion._make, rows))


def older_rules(store: Store) -> list[str]:
    """A note, if the index is under them."""
    note = "This index was cut into words by older rules. `morphindex compact` brings it up to date."
    return [] if store.header.has_current_text_rules else [note]


def known_ids(store: Store, words: Texts | list[str], stemmer: int = FORMS) -> Array:
    """Each word's id or, with the id of a stemmer, each stem's class. It is -1 for one that is not stored."""
    batch = _numbered(words)
    ids = np.full(len(batch["at_row"]), -1, np.int32)
    if store.header.next_word:
        known = store.arrays("words.known" if stemmer == FORMS else "stems.known", id=stemmer, batch=batch)
        ids[known["at_row"]] = known["id"]
    return ids


def all_words(store: Store) -> list[str]:
    """The word of each id. The id of a removed word has an empty string."""
    stored = store.arrays("words.from_id", first=0)
    words = np.full(store.header.next_word, "", object)
    words[stored["id"]] = stored["word"]
    return words.tolist()


def _numbered(words: Texts | list[str]) -> dict[str, Column]:
    words = words if isinstance(words, Texts) else Texts.of(words)
    return {"at_row": np.arange(len(words.bounds) - 1), "word": words}
