"""The learned morphology of an open index: stored for its words, and worked out from stored rules for any other."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import StemmerError
from morphindex.files.lists import read_stem_table
from morphindex.morphology.scope import Scope, stored_scope, word_blocks
from morphindex.morphology.sizing import scope_of
from morphindex.runtime.arrays import Array, Texts
from morphindex.runtime.fingerprints import Inputs, digest, inputs_of
from morphindex.settings import LEARNED, NO_STEMMER
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import release_of
from morphindex.store.connection import Store
from morphindex.store.database import Column, Tables
from morphindex.store.lexicon import known_ids
from morphindex.store.staleness import corpus_print, overrides_of, overrides_print
from morphindex.store.stems import is_current, stored_stemmers
lazy from morphindex.morphology.analogy import Analogy
lazy from morphindex.morphology.compounds import Division, divide_unseen
lazy from morphindex.morphology.learning import Learned, Lemmatised, learn, read_sample
lazy from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon, simplemma_lexicon, table_lexicon
lazy from morphindex.morphology.stored_rules import MorphologyRules, lemma_evidence
lazy from morphindex.morphology.unseen import Unseen
lazy from morphindex.stemmers.external import table_inputs

# What a word's rows take until they are stored.
_LEARNED_BYTES = 200


class LexiconChoice(NamedTuple):
    name: str  # of the stemmer that learns with it
    version: str
    inputs: Inputs
    load: Callable[[bool], LemmaLexicon]  # told whether to unpack it

    @classmethod
    def of(cls, lexicon: str, lang: str) -> LexiconChoice:
        """By what follows `learned:`."""
        kind, colon, path = lexicon.partition(":")
        if not lexicon:
            return cls(LEARNED, *release_of("simplemma"), partial(simplemma_lexicon, lang))
        if lexicon.lower() == NO_STEMMER:
            return cls(f"{LEARNED}:{NO_STEMMER}", "no lexicon", {}, lambda _: NO_LEXICON)
        if kind.lower() != "table" or not colon:
            raise StemmerError(f"Unknown lexicon '{kind}{colon}'. Use learned, learned:none or learned:table:FILE.")
        inputs, table = table_inputs(path), read_stem_table(path, lang)
        return cls(f"{LEARNED}:table:{path}", digest(sorted(table.items())), inputs, lambda _: table_lexicon(table))


class LemmaFacts(NamedTuple):
    family: str
    parts: tuple[str, ...]
    via: str


class Morphology:
    """It serves for as long as the store is open. All but its `stemmer` needs that stemmer's stems to be current."""

    def __init__(self, store: Store, lexicon: LexiconChoice) -> None:
        self.store, self.overrides, self.lexicon = store, overrides_of(store), lexicon
        own = {"corpus": corpus_print(store), "overrides": overrides_print(self.overrides)}
        own |= {key: str(value) for key, value in inputs_of("method:morphology").items()}
        self._version = "{}, morphology {} of corpus {corpus}, overrides {overrides}".format(
            lexicon.version, own["method:morphology"], **own
        )
        self._inputs, self._held = own | lexicon.inputs, ExitStack()
        self._divisions: dict[str, Division] = {}  # an unseen word is divided for its lemma, and again for its parts

    @property
    def is_stored(self) -> bool:
        """And current, and as good as the budget allows."""
        return bool(stored_scope(self.store, self.lexicon.name, self._version)) and is_current(self.store, self.stemmer)

    @cached_property
    def _scope(self) -> Scope:
        return stored_scope(self.store, self.lexicon.name, self._version) or scope_of(self.store)

    @cached_property
    def stemmer(self) -> Stemmer:
        return Stemmer(self.lexicon.name, self._scope.marked(self._version), self._stem, self._inputs, self._tables)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._scope.notes("The morphology")

    @cached_property
    def _learned(self) -> Learned:
        scope = scope_of(self.store)
        learned = learn(self.store, scope, self.lexicon.load(scope.roomy), self.overrides)
        self._held.enter_context(self.store.holding(len(learned.lemmas) * _LEARNED_BYTES))
        return learned

    def _stem(self, words: list[str]) -> list[str]:
        if is_current(self.store, self.stemmer):
            return [lemma for lemma, _ in self.lemmas(words)]
        return self._learned.lemmas[known_ids(self.store, words)].tolist()

    def _tables(self, stemmer: int) -> Tables:
        tables = self._learned.tables
        del self._learned
        self._held.close()
        return [(table, _with_stemmer(stemmer, columns)) for table, columns in tables]

    def stems_at(self, stemmer: Stemmer, ids: Array) -> list[str]:
        """The stored stems of these words."""
        wanted, number = {"at_row": np.arange(len(ids)), "id": ids}, stored_stemmers(self.store)[stemmer.name].id
        return self.store.arrays("morphology.stems", id=number, wanted=wanted)["stem"].tolist()

    def sampled(self, scope: Scope, also: str | None = None) -> tuple[Lemmatised, Array]:
        """As `read_sample`, with the stored lemmas."""
        sample, ids = read_sample(self.store, scope, also)
        return Lemmatised(sample, self.stems_at(self.stemmer, ids)), ids

    @cached_property
    def lemmatised(self) -> Lemmatised:
        return self.sampled(scope_of(self.store))[0]

    @cached_property
    def id(self) -> int:
        return stored_stemmers(self.store)[self.stemmer.name].id

    def _rows(self, statement: str, words: list[str]) -> list[Any]:
        return self.store.rows(f"morphology.{statement}", id=self.id, wanted={"word": words}) if words else []

    @cached_property
    def rules(self) -> MorphologyRules:
        return MorphologyRules.loaded(self.store.rows("morphology.rules", id=self.id)[0][0])

    def lemmas(self, words: list[str]) -> list[tuple[str, str]]:
        """Each word's lemma, and the evidence for it."""
        found = {word: (lemma, via) for word, lemma, via in self._rows("words", words)}
        unseen = [word for word in dict.fromkeys(words) if word not in found]
        for block in word_blocks(self.store, len(unseen)):
            self._divisions = {}
            inferred = self._unseen.lemmas(unseen[block], self._analogy)
            found.update(zip(unseen[block], ((own.lemma, own.via) for own in inferred), strict=True))
        return [found[word] for word in words]

    def facts(self, lemmas: list[str]) -> dict[str, LemmaFacts]:
        found = {
            lemma: LemmaFacts(family, tuple(parts.split("\t")) if parts else (), via)
            for lemma, family, parts, via in self._rows("lemmas", lemmas)
        }
        unseen = [lemma for lemma in dict.fromkeys(lemmas) if lemma not in found]
        for block in word_blocks(self.store, len(unseen)):
            for lemma, kin, (parts, via) in zip(unseen[block], *self._unseen.facts(unseen[block]), strict=True):
                found[lemma] = LemmaFacts(kin.family, parts, lemma_evidence(kin, via))
            self._divisions = {}
        return found

    @cached_property
    def _analogy(self) -> Analogy:
        return Analogy(self.rules.lemmas, self.lexicon.load(False))

    @cached_property
    def _unseen(self) -> Unseen:
        def known(words: list[str]) -> dict[str, tuple[str, int]]:
            ordered = {word: (lemma, 1) for word, lemma in self.rules.relabelling.words.items()}
            return ordered | {word: (lemma, n) for word, lemma, n in self._rows("frequencies", words)}

        def frequent(spellings: list[str]) -> dict[str, tuple[str, str]]:
            return {bare: (lemma, family) for bare, lemma, family in self._rows("frequent", spellings)}

        return Unseen(self.rules, self.overrides, self.store.header.language, known, self._divide, frequent)

    def _divide(self, words: list[str]) -> dict[str, Division]:
        def pieces(spellings: list[str]) -> list[tuple[Any, ...]]:
            return [(spelling, lemma, *figures) for spelling, lemma, figures in self._rows("pieces", spellings)]

        new = [word for word in words if word not in self._divisions]
        self._divisions |= divide_unseen(new, self.rules.joints, pieces)
        return self._divisions

    @property
    def apart(self) -> list[tuple[str, str]]:
        """The lemmas of the `apart` lines."""
        return self.rules.relabelling.apart(self.overrides)

    @property
    def kept_apart(self) -> set[str]:
        return {lemma for pair in self.apart for lemma in pair}


def _with_stemmer(stemmer: int, columns: dict[str, Column]) -> dict[str, Column]:
    first = next(iter(columns.values()))
    rows = len(first.bounds) - 1 if isinstance(first, Texts) else len(first)
    return {"stemmer_id": np.full(rows, stemmer, np.int32), **columns}
