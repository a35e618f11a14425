"""Learning a corpus's morphology: its lemmas, then their parts, then their families."""

from collections.abc import Container
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morphindex.files.overrides import Overrides
from morphindex.morphology.analogy import Analogy, Lemma
from morphindex.morphology.compounding import Compounding
from morphindex.morphology.derivation import Kin
from morphindex.morphology.evidence import Sample, Witness
from morphindex.morphology.families import Kinship, learn_families
from morphindex.morphology.headed import by_heads, unseen_lemmas
from morphindex.morphology.lemma_lexicon import NO_LEXICON, LemmaLexicon
from morphindex.morphology.lemmas import LearnedLemmas, known_words, learn_lemmas, reach_among
from morphindex.morphology.overruling import Parts, Relabelling, Resplitting
from morphindex.morphology.scope import Scope, word_blocks
from morphindex.morphology.stored_rules import MorphologyRules, lemma_evidence
from morphindex.morphology.unseen import Unseen
from morphindex.runtime.arrays import Array, Sentences, Texts, bounds_of, frequencies, numbered, renumber
from morphindex.store.connection import Store
from morphindex.store.database import Column, Lists, Tables, lists_from, numbers_from
from morphindex.store.lexicon import known_ids
from morphindex.text.normalisation import normalise_all
from morphindex.text.packed import PackedWords

SAMPLE_TOKENS = 40_000_000
_ALL = 65_536


def read_sample(store: Store, scope: Scope | None = None, also: str | None = None) -> tuple[Sample, Array]:
    """With each word as its own stem; and the words' ids.

    It keeps the words in scope, by default all, and `also` one more. The others are dropped from the text.
    """
    stored = store.arrays("morphology.vocabulary", most=scope.words if scope else None)
    if also is not None and also not in stored["word"]:
        stored = {
            name: np.append(stored[name], own) for name, own in store.arrays("morphology.word", word=also).items()
        }
    words, frequency = stored["word"].tolist(), stored["frequency"].astype(np.int64)
    ((size, total),), tokens = store.rows("morphology.size"), scope.tokens if scope else SAMPLE_TOKENS
    share = max(int(_ALL * tokens / max(total, tokens)), 1)
    text = Sentences(*lists_from(store.arrow("morphology.sentences", share=share)["words"]))
    capitals = _capitals(store, text, share)[stored["id"]]
    ranks = np.full(store.header.next_word, -1, np.int32)
    ranks[stored["id"]] = np.arange(len(words))
    renumber(text.tokens, ranks)
    if len(words) < size:
        dropped = np.flatnonzero(text.tokens < 0)
        text = Sentences(text.tokens[text.tokens >= 0], text.bounds - dropped.searchsorted(text.bounds))
    return Sample(words, words, frequency, text, capitals, store.header.language), stored["id"]


def _capitals(store: Store, text: Sentences, share: int) -> Array:
    """By word id."""
    stored, size = store.arrow("morphology.capitalised", share=share), store.header.next_word
    ids = known_ids(store, normalise_all(PackedWords.of(stored["word"].to_pylist()), store.header.language).texts())
    capitalised = np.bincount(ids + 1, numbers_from(stored["tokens"]), size + 1)[1:]
    first = frequencies(text.tokens[text.bounds[:-1]], size)
    return np.clip((capitalised - first) / (frequencies(text.tokens, size) - first + 0.5), 0, 1)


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


class Learned(NamedTuple):
    lemmas: Array  # by word id
    tables: Tables  # blocks of rows, without the id of their stemmer


def learn(store: Store, scope: Scope, lexicon: LemmaLexicon, overrides: Overrides) -> Learned:
    """From the words in scope. The others are then analysed in blocks, as unseen words are."""
    sample, ids = read_sample(store, scope)
    learning, lemmas = _Learning(sample, lexicon, overrides, scope.pairs), np.full(store.header.next_word, "", object)
    lemmas[ids] = learning.lemmas
    tables = [_evidence_rows(ids, learning.via), *learning.tables()]
    if not len(others := store.arrays("morphology.other_ids", wanted={"id": ids})["id"]):
        return Learned(lemmas, tables)
    unseen, compounding, seen = learning.unseen(sample), learning.compounding, set(learning.lemmas)
    analogy = Analogy(unseen.rules.lemmas, lexicon, reach=reach_among([*sample.words, *overrides.words]))
    del sample, learning
    for block in word_blocks(store, len(others)):
        compounding.forget()
        found = unseen.lemmas(store.arrays("words.labels", wanted={"id": others[block]})["word"].tolist(), analogy)
        lemmas[others[block]] = [own.lemma for own in found]
        new = list(dict.fromkeys(own.lemma for own in found if own.lemma not in seen))
        seen.update(new)
        listed = {own.lemma for own in found if own.listed or lexicon is NO_LEXICON}
        tables.append(_evidence_rows(others[block], [own.via for own in found]))
        tables.append(_lemma_rows(new, [""] * len(new), np.array([own in listed for own in new]), *unseen.facts(new)))
    return Learned(lemmas, tables)


def _evidence_rows(ids: Array, via: list[str]) -> tuple[str, dict[str, Column]]:
    return "_lemma_evidence", {"word_id": ids, "via": Texts.of(via)}


def _lemma_rows(
    lemmas: list[str], bare: list[str], listed: Array, kin: list[Kin], parts: list[tuple[Parts, str]]
) -> tuple[str, dict[str, Column]]:
    return "_lemmas", {
        "lemma": Texts.of(lemmas),
        "bare": Texts.of(bare),
        "listed": listed.astype(np.int8),
        "family": Texts.of([own.family for own in kin]),
        "affix": Texts.of([own.affix for own in kin]),
        "parts": Texts.of(["\t".join(own) for own, _ in parts]),
        "via": Texts.of([lemma_evidence(own, via) for own, (_, via) in zip(kin, parts, strict=True)]),
    }


class _Learning:
    def __init__(self, sample: Sample, lexicon: LemmaLexicon, overrides: Overrides, most_pairs: int | None) -> None:
        learned = learn_lemmas(sample, lexicon, most_pairs)
        self._overrides, self._model, self._lexicon = overrides, learned.model, lexicon
        found, self.compounding = lemmas_and_compounds(sample, learned, lexicon, overrides.whole)
        self.lemmas, self.via = [own.lemma for own in found], [own.via for own in found]
        listed = np.array([own.listed for own in found], bool) | (lexicon is NO_LEXICON)
        relabelling = self._relabelled(known_words(sample, found)) if overrides.words else Relabelling({}, {})
        del learned, found
        for at, word in enumerate(sample.words if overrides.words else ()):
            self.lemmas[at], self.via[at] = relabelling.applied(word, self.lemmas[at], self.via[at])
        lemmatised = Lemmatised(sample, self.lemmas)
        self._labels, self._listed = lemmatised.words, np.bincount(lemmatised.owners, listed, len(lemmatised.words)) > 0
        self._parts, resplit = self._divided(relabelling)
        kinship = lemmatised.kinship
        self._kin, derivations = learn_families(kinship, [own for own, _ in self._parts], relabelling.apart(overrides))
        self._frequent = kinship.frequent
        self._rules = MorphologyRules(self._model, self.compounding.joints, derivations, relabelling, resplit.changes)

    def _divided(self, relabelling: Relabelling) -> tuple[list[tuple[Parts, str]], Resplitting]:
        ordered = {relabelling.words[word]: parts for word, parts in self._overrides.parts}
        divisions = self.compounding.divide([*self._labels, *ordered])
        self.compounding.forget()
        resplitting = Resplitting([(lemma, divisions[lemma].parts, new) for lemma, new in ordered.items()])
        return [resplitting.applied(divisions[lemma]) for lemma in self._labels], resplitting

    def tables(self) -> Tables:
        bare = [""] * len(self._labels)
        for spelling, at in self._frequent.items():
            bare[at] = spelling
        spellings, lemmas, *numbers = self.compounding.pieces
        figures = Lists(np.stack(numbers, 1, dtype=float).ravel(), bounds_of(np.full(len(spellings), len(numbers))))
        return [
            _lemma_rows(self._labels, bare, self._listed, self._kin, self._parts),
            ("_pieces", {"spelling": Texts.of(spellings), "lemma": Texts.of(lemmas), "figures": figures}),
            ("_morphology_rules", {"rules": [self._rules.dumped()]}),
        ]

    def unseen(self, sample: Sample) -> Unseen:
        known = {word: (lemma, 1) for word, lemma in self._rules.relabelling.words.items()}
        known.update(zip(sample.words, zip(self.lemmas, sample.frequency.tolist(), strict=True), strict=True))
        frequent = {bare: (self._labels[at], self._kin[at].family) for bare, at in self._frequent.items()}
        divide = self.compounding.divide
        return Unseen(self._rules, self._overrides, sample.lang, lambda _: known, divide, lambda _: frequent)

    def _relabelled(self, known: dict[str, tuple[str, int]]) -> Relabelling:
        words, analogy = self._overrides.words, Analogy(self._model, self._lexicon)
        unseen, tokens = [word for word in words if word not in known], dict.fromkeys(self.lemmas, 0)
        for lemma, frequency in known.values():
            tokens[lemma] += frequency
        found = unseen_lemmas(unseen, analogy, lambda _: known, self.compounding.divide, self._overrides.whole)
        lemmas = dict(zip(unseen, found, strict=True))
        return Relabelling.of(self._overrides, {word: (lemmas.get(word) or known[word])[0] for word in words}, tokens)
