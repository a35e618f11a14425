"""Learning a corpus's morphology: its lemmas, then their parts, then their families."""

from collections.abc import Container
from functools import cached_property

import numpy as np

from morphindex.files.overrides import Overrides
from morphindex.morphology.analogy import Analogy, Lemma
from morphindex.morphology.compounding import Compounding
from morphindex.morphology.evidence import Sample, Witness
from morphindex.morphology.families import Kinship, learn_families
from morphindex.morphology.headed import by_heads, unseen_lemmas
from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon
from morphindex.morphology.lemmas import LearnedLemmas, known_words, learn_lemmas
from morphindex.morphology.overruling import Relabelling, Resplitting
from morphindex.morphology.stored_rules import MorphologyRules, lemma_evidence
from morphindex.runtime.arrays import Array, Sentences, bounds_of, frequencies, numbered, renumber
from morphindex.store.connection import Store
from morphindex.store.database import Column, Lists, Tables, lists_from
from morphindex.store.lexicon import known_ids
from morphindex.text.normalisation import normalise_all
from morphindex.text.packed import PackedWords

SAMPLE_TOKENS = 40_000_000
_ALL = 65_536


def read_sample(store: Store) -> tuple[Sample, Array]:
    """With each word as its own stem; and the words' ids."""
    stored = store.arrays("morphology.vocabulary")
    words, frequency = stored["word"].tolist(), stored["frequency"].astype(np.int64)
    share = int(_ALL * SAMPLE_TOKENS / max(int(frequency.sum()), SAMPLE_TOKENS))
    text = Sentences(*lists_from(store.arrow("morphology.sentences", share=share)["words"]))
    ranks = np.zeros(store.header.next_word, np.int32)
    ranks[stored["id"]] = np.arange(len(words))
    renumber(text.tokens, ranks)
    capitals = _capitals(store, stored["id"], text, share)
    return Sample(words, words, frequency, text, capitals, store.header.language), stored["id"]


def _capitals(store: Store, word_ids: Array, text: Sentences, share: int) -> Array:
    stored = store.arrow("morphology.capitalised", share=share)
    ids = known_ids(store, normalise_all(PackedWords.of(stored["word"].to_pylist()), store.header.language).texts())
    capitalised = np.bincount(ids + 1, stored["tokens"].to_numpy(), store.header.next_word + 1)[word_ids + 1]
    first = frequencies(text.tokens[text.bounds[:-1]], len(word_ids))
    return np.clip((capitalised - first) / (frequencies(text.tokens, len(word_ids)) - first + 0.5), 0, 1)


class Lemmatised:
    """A sample with each word replaced by its lemma."""

    def __init__(self, forms: Sample, lemmas: list[str]) -> None:
        numbers: dict[str, int] = {}
        own = numbered(lemmas, numbers)
        labels = list(numbers)
        frequency = np.bincount(own, forms.frequency, len(labels)).astype(np.int64)
        order = np.argsort(-frequency, kind="stable")
        self.forms, self.owners = forms, order.argsort().astype(np.int32)[own]  # each form's lemma
        self.words, self.frequency = [labels[at] for at in order.tolist()], frequency[order]
        self.capitals = np.bincount(self.owners, forms.capitals * forms.frequency, len(labels)) / self.frequency

    @cached_property
    def kinship(self) -> Kinship:
        text = Sentences(self.forms.text.tokens.copy(), self.forms.text.bounds)
        renumber(text.tokens, self.owners)
        return Kinship(Witness(Sample(self.words, self.words, self.frequency, text, self.capitals, self.forms.lang)))


def lemmas_and_compounds(
    sample: Sample, learned: LearnedLemmas, lexicon: LemmaLexicon, whole: Container[str] = ()
) -> tuple[list[Lemma], Compounding]:
    """Compounds are learned from the lemmas, and then mend those."""
    listed = [own.listed for own in learned.found]
    compounding = Compounding(sample, [own.lemma for own in learned.found], listed, lexicon)
    return by_heads(sample.words, learned.found, compounding.divide, lexicon, whole), compounding


class Learning:
    def __init__(self, sample: Sample, lexicon: LemmaLexicon, overrides: Overrides) -> None:
        learned = learn_lemmas(sample, lexicon)
        self._overrides, self._model, self._lexicon = overrides, learned.model, lexicon
        found, self._compounding = lemmas_and_compounds(sample, learned, lexicon, overrides.whole)
        self.lemmas, self._via = [own.lemma for own in found], [own.via for own in found]
        self._listed = np.array([own.listed for own in found], bool) | (lexicon is NO_LEXICON)
        self._relabelling = self._relabelled(known_words(sample, found)) if overrides.words else Relabelling({}, {})
        for at, word in enumerate(sample.words if overrides.words else ()):
            self.lemmas[at], self._via[at] = self._relabelling.applied(word, self.lemmas[at], self._via[at])
        self.lemmatised = Lemmatised(sample, self.lemmas)

    def tables(self, word_ids: Array, stemmer: int) -> Tables:
        lemmatised, compounding, relabelling = self.lemmatised, self._compounding, self._relabelling
        ordered = {relabelling.words[word]: parts for word, parts in self._overrides.parts}
        divisions = compounding.divide([*lemmatised.words, *ordered])
        resplitting = Resplitting([(lemma, divisions[lemma].parts, new) for lemma, new in ordered.items()])
        parts, kinship = [resplitting.applied(divisions[lemma]) for lemma in lemmatised.words], lemmatised.kinship
        kin, derivations = learn_families(kinship, [own for own, _ in parts], relabelling.apart(self._overrides))
        bare = [""] * len(kin)
        for spelling, at in kinship.frequent.items():
            bare[at] = spelling
        listed = np.bincount(lemmatised.owners, self._listed, len(kin)) > 0
        spellings, lemmas, *numbers = compounding.pieces
        figures = Lists(np.array(numbers, float).T.ravel(), bounds_of(np.full(len(spellings), len(numbers))))
        rules = MorphologyRules(self._model, compounding.joints, derivations, relabelling, resplitting.changes)
        tables: dict[str, dict[str, Column]] = {
            "_lemma_evidence": {"word_id": word_ids, "via": self._via},
            "_lemmas": {
                "lemma": lemmatised.words,
                "bare": bare,
                "listed": listed.view(np.int8),
                "family": [own.family for own in kin],
                "affix": [own.affix for own in kin],
                "parts": ["\t".join(own) for own, _ in parts],
                "via": [lemma_evidence(own, via) for own, (_, via) in zip(kin, parts, strict=True)],
            },
            "_pieces": {"spelling": spellings, "lemma": lemmas, "figures": figures},
            "_morphology_rules": {"rules": [rules.dumped()]},
        }
        return [
            (table, {"stemmer_id": np.full(len(next(iter(columns.values()))), stemmer, np.int32), **columns})
            for table, columns in tables.items()
        ]

    def _relabelled(self, known: dict[str, tuple[str, int]]) -> Relabelling:
        words, analogy = self._overrides.words, Analogy(self._model, self._lexicon)
        unseen, tokens = [word for word in words if word not in known], dict.fromkeys(self.lemmas, 0)
        for lemma, frequency in known.values():
            tokens[lemma] += frequency
        found = unseen_lemmas(unseen, analogy, lambda _: known, self._compounding.divide, self._overrides.whole)
        lemmas = dict(zip(unseen, found, strict=True))
        return Relabelling.of(self._overrides, {word: (lemmas.get(word) or known[word])[0] for word in words}, tokens)
