"""Learning a corpus's morphology: its lemmas, then their parts, then their families."""

from functools import cached_property

import numpy as np

from morphindex.files.lists import Overrides
from morphindex.morphology.analogy import LEXICON, LemmaModel, unseen_lemmas
from morphindex.morphology.compounding import Compounding, learn_compounds
from morphindex.morphology.compounds import divide_unseen
from morphindex.morphology.evidence import Sample, Witness
from morphindex.morphology.families import Kinship, learn_families
from morphindex.morphology.lemma_lexicon import LemmaLexicon
from morphindex.morphology.lemmas import learn_lemmas
from morphindex.morphology.overruling import Parts, Relabelling, Resplitting
from morphindex.morphology.stored_rules import MorphologyRules, lemma_evidence
from morphindex.runtime.arrays import Array, Sentences, bounds_of, frequencies, numbered, renumber
from morphindex.store.connection import Store
from morphindex.store.database import Column, Lists, Tables, lists_from
from morphindex.text.normalisation import normalise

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
    capitals = _capitals(store, words, text, share)
    return Sample(words, words, frequency, text, capitals, store.header.language), stored["id"]


def _capitals(store: Store, words: list[str], text: Sentences, share: int) -> Array:
    stored = store.arrays("morphology.capitalised", share=share)
    counts: dict[str, int] = {}
    spellings = normalise("\n".join(stored["word"].tolist()), store.header.language).splitlines()
    for word, tokens in zip(spellings, stored["tokens"].tolist(), strict=True):
        counts[word] = counts.get(word, 0) + tokens
    first = frequencies(text.tokens[text.bounds[:-1]], len(words))
    capitalised = np.array([counts.get(word, 0) for word in words], np.int64)
    return np.clip((capitalised - first) / (frequencies(text.tokens, len(words)) - first + 0.5), 0, 1)


class Lemmatised:
    """A sample with each word replaced by its lemma."""

    def __init__(self, forms: Sample, lemmas: list[str]) -> None:
        labels = sorted(set(lemmas))
        own = numbered(lemmas, {label: at for at, label in enumerate(labels)})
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


class Learning:
    def __init__(self, sample: Sample, lexicon: LemmaLexicon | None, overrides: Overrides) -> None:
        self._overrides = overrides
        self.lemmas, vias, self._model = learn_lemmas(sample, lexicon)
        self._via = vias.copy()
        self._relabelling = _relabelling(sample, self.lemmas, self._model, lexicon, overrides)
        for at, word in enumerate(sample.words if overrides.words else ()):
            self.lemmas[at], self._via[at] = self._relabelling.applied(word, self.lemmas[at], self._via[at])
        self.lemmatised = Lemmatised(sample, self.lemmas)
        self._listed = np.array([via.startswith(LEXICON) for via in vias], bool) if lexicon else None

    def tables(self, word_ids: Array, stemmer: int) -> Tables:
        lemmatised, sample, relabelling = self.lemmatised, self.lemmatised.forms, self._relabelling
        compounding, kinship = learn_compounds(sample, self.lemmas, self._listed), lemmatised.kinship
        resplitting = Resplitting(self._resplit(compounding))
        firsts = np.unique(lemmatised.owners, return_index=True)[1].tolist()
        divisions = (compounding.divisions[at] for at in firsts)
        parts = [resplitting.applied(own.lemma, own.parts, own.evidence) for own in divisions]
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

    def _resplit(self, compounding: Compounding) -> list[tuple[str, Parts, Parts]]:
        if not (ordered := {self._relabelling.words[word]: parts for word, parts in self._overrides.parts}):
            return []
        pieces = compounding.pieces
        rows = {spelling: at for at, spelling in enumerate(pieces.spelling)}

        def lookup(spellings: list[str]) -> list[list[object]]:
            return [[column[rows[own]] for column in pieces] for own in set(spellings) if own in rows]

        learned = divide_unseen(list(ordered), compounding.joints, lookup)
        return [(lemma, old.parts, new) for (lemma, new), old in zip(ordered.items(), learned, strict=True)]


def _relabelling(
    sample: Sample, lemmas: list[str], model: LemmaModel, lexicon: LemmaLexicon | None, overrides: Overrides
) -> Relabelling:
    if not overrides.words:
        return Relabelling({}, {})
    known = dict(zip(sample.words, zip(lemmas, sample.frequency.tolist(), strict=True), strict=True))
    unseen, tokens = [word for word in overrides.words if word not in known], dict.fromkeys(lemmas, 0)
    for lemma, frequency in known.values():
        tokens[lemma] += frequency
    found = dict(zip(unseen, unseen_lemmas(unseen, model, lexicon, lambda _: known), strict=True))
    return Relabelling.of(overrides, {word: (found.get(word) or known[word])[0] for word in overrides.words}, tokens)
