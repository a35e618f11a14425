"""The learned morphology of an open index: stored for its words, and worked out from stored rules for any other."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from morphindex.errors import StemmerError
from morphindex.files.lists import read_stem_table
from morphindex.runtime.arrays import Array
from morphindex.runtime.fingerprints import Inputs, digest, inputs_of
from morphindex.settings import LEARNED, NO_STEMMER
from morphindex.stemmers.base import Stemmer
from morphindex.stemmers.packaged import release_of
from morphindex.store.connection import Store
from morphindex.store.database import Tables
from morphindex.store.staleness import corpus_print, overrides_of, overrides_print
from morphindex.store.stems import is_current, read_stems, stored_stemmers
lazy from morphindex.morphology.analogy import Analogy
lazy from morphindex.morphology.compounds import Division, divide_unseen
lazy from morphindex.morphology.derivation import Kin, kin_by_rule, least_shared
lazy from morphindex.morphology.evidence import Sample
lazy from morphindex.morphology.headed import unseen_lemmas
lazy from morphindex.morphology.learning import Learning, Lemmatised, read_sample
lazy from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon, simplemma_lexicon, table_lexicon
lazy from morphindex.morphology.overruling import Resplitting
lazy from morphindex.morphology.stored_rules import MorphologyRules, lemma_evidence
lazy from morphindex.stemmers.external import table_inputs


class LexiconChoice(NamedTuple):
    name: str  # of the stemmer that learns with it
    version: str
    inputs: Inputs
    load: Callable[[bool], LemmaLexicon]  # told whether it is for learning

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
        version = "{}, morphology {} of corpus {corpus}, overrides {overrides}".format(
            lexicon.version, own["method:morphology"], **own
        )
        self.stemmer = Stemmer(lexicon.name, version, self._stem, own | lexicon.inputs, self._tables)
        self._divisions: dict[str, Division] = {}  # an unseen word is divided for its lemma, and again for its parts

    @cached_property
    def _sample(self) -> tuple[Sample, Array]:
        return read_sample(self.store)

    @cached_property
    def _learning(self) -> Learning:
        return Learning(self._sample[0], self.lexicon.load(True), self.overrides)

    def _stem(self, words: list[str]) -> list[str]:
        if is_current(self.store, self.stemmer):
            return [lemma for lemma, _ in self.lemmas(words)]
        learned = dict(zip(self._sample[0].words, self._learning.lemmas, strict=True))
        return [learned[word] for word in words]

    def _tables(self, stemmer: int) -> Tables:
        return self._learning.tables(self._sample[1], stemmer)

    def in_order(self, stemmer: Stemmer) -> list[str]:
        """The stored stems of the words of `lemmatised.forms`."""
        stems, _ = read_stems(self.store, stored_stemmers(self.store)[stemmer.name])
        return [stems[at] for at in self._sample[1].tolist()]

    @cached_property
    def lemmatised(self) -> Lemmatised:
        if "_learning" in vars(self):
            return self._learning.lemmatised
        return Lemmatised(self._sample[0], self.in_order(self.stemmer))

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
        if unseen := [word for word in dict.fromkeys(words) if word not in found]:
            relabelling = self.rules.relabelling

            def known(others: list[str]) -> dict[str, tuple[str, int]]:
                ordered = {word: (lemma, 1) for word, lemma in relabelling.words.items()}
                return ordered | {word: (lemma, n) for word, lemma, n in self._rows("frequencies", others)}

            analogy = Analogy(self.rules.lemmas, self.lexicon.load(False))
            inferred = unseen_lemmas(unseen, analogy, known, self._divide, self.overrides.whole)
            for word, own in zip(unseen, inferred, strict=True):
                found[word] = relabelling.applied(word, own.lemma, own.via)
        return [found[word] for word in words]

    def facts(self, lemmas: list[str]) -> dict[str, LemmaFacts]:
        found = {
            lemma: LemmaFacts(family, tuple(parts.split("\t")) if parts else (), via)
            for lemma, family, parts, via in self._rows("lemmas", lemmas)
        }
        if unseen := [lemma for lemma in dict.fromkeys(lemmas) if lemma not in found]:
            found.update(zip(unseen, self._unseen_facts(unseen), strict=True))
        return found

    def _divide(self, words: list[str]) -> dict[str, Division]:
        def pieces(spellings: list[str]) -> list[tuple[Any, ...]]:
            return [(spelling, lemma, *figures) for spelling, lemma, figures in self._rows("pieces", spellings)]

        new = [word for word in words if word not in self._divisions]
        self._divisions |= divide_unseen(new, self.rules.joints, pieces)
        return self._divisions

    def _unseen_facts(self, lemmas: list[str]) -> list[LemmaFacts]:
        def frequent(spellings: list[str]) -> dict[str, tuple[str, str]]:
            return {bare: (lemma, family) for bare, lemma, family in self._rows("frequent", spellings)}

        rules, apart = self.rules, self.kept_apart
        resplitting, divisions = Resplitting(rules.resplit), self._divide(lemmas)
        parts = [resplitting.applied(divisions[lemma]) for lemma in lemmas]
        least, names = least_shared(lemmas, [own for own, _ in parts]), np.zeros(len(lemmas))
        ruled = kin_by_rule(lemmas, least, names, rules.derivations, frequent, self.store.header.language)
        kin = (Kin(lemma) if lemma in apart else own for lemma, own in zip(lemmas, ruled, strict=True))
        return [
            LemmaFacts(own.family, split, lemma_evidence(own, via))
            for own, (split, via) in zip(kin, parts, strict=True)
        ]

    @property
    def apart(self) -> list[tuple[str, str]]:
        """The lemmas of the `apart` lines."""
        return self.rules.relabelling.apart(self.overrides)

    @property
    def kept_apart(self) -> set[str]:
        return {lemma for pair in self.apart for lemma in pair}
