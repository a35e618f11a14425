"""`affixes`: the prefixes and suffixes of the learned morphology, as inflection or derivation."""

from array import array
from collections import defaultdict

import numpy as np

from morphindex.morphology.derivation import SHORTEST_SHARED
from morphindex.morphology.distortion import kept_meaning, lost_meaning
from morphindex.morphology.learned import Morphology
from morphindex.results import Affix, Table
from morphindex.settings import Default
from morphindex.stemmers.base import rules_of, suffix_rule
from morphindex.store.corpus import Corpus
from morphindex.store.stems import read_classes
from morphindex.text.normalisation import bare, shared_start

INFLECTION, DERIVATION = "inflection", "derivation"
# Fewer lemmas than this make an irregular form, or a mistake.
_FEWEST_LEMMAS = 3
_LEMMA_ENDING = 3
_BLOCK_WORDS = 20_000


def inflections(words: list[str], lemmas: list[str], lang: str) -> list[str]:
    """As `rules_of`, but an ending is replaced whole, as `-te→en`, though it may share letters with the lemma's."""
    found, others = list[str](), []
    for word, lemma in zip(bare(words, lang), bare(lemmas, lang), strict=True):
        size = shared_start(word, lemma)
        if word == lemma or size < max(len(lemma) - _LEMMA_ENDING, SHORTEST_SHARED):
            others.append(len(found))
        found.append(suffix_rule(word[size:], lemma[size:]))
    rules = rules_of([words[at] for at in others], [lemmas[at] for at in others], lang)
    for at, rule in zip(others, rules, strict=True):
        found[at] = rule
    return found


def affixes(corpus: Corpus, morphology: Morphology) -> Table[Affix]:
    """Those with most words first. A word has the derivational affix of its lemma too."""
    store, frequency, used = corpus.store, corpus.forms.frequency, corpus.ranking_settings(Default.scale)
    lemmas, families = read_classes(store, corpus.stored_stemmer), np.arange(len(frequency), dtype=np.int32)
    stored = store.arrays("morphology.families", id=morphology.id)
    families[stored["word_id"]] = stored["class_id"]
    classes, members = {INFLECTION: lemmas, DERIVATION: families}, _words_by_affix(morphology)
    kept = {kind: kept_meaning(corpus, own, used) for kind, own in classes.items()}
    rows = []
    for (affix, kind), found in members.items():
        words = np.sort(found)
        if len(set(lemmas[words].tolist())) >= _FEWEST_LEMMAS:
            hapaxes = int((frequency[words] == 1).sum())
            # A prefix of derivation joins no family, so there is no merge to judge.
            distortion = (
                None if kind == DERIVATION and affix.endswith("-") else lost_meaning(words, frequency, kept[kind])
            )
            rows.append(Affix(affix, kind, len(words), hapaxes, hapaxes / int(frequency[words].sum()), distortion))
    return Table.of(Affix, sorted(rows, key=lambda row: (-row.words, row.affix, row.kind)), morphology.notes)


def _words_by_affix(morphology: Morphology) -> dict[tuple[str, str], array[int]]:
    store, members = morphology.store, defaultdict[tuple[str, str], "array[int]"](lambda: array("i"))
    result = store.run("morphology.affixed", id=morphology.id)
    while rows := result.fetchmany(_BLOCK_WORDS):
        ids, words, lemmas, derived = map(list, zip(*rows, strict=True))
        for word, rule, own in zip(ids, inflections(words, lemmas, store.header.language), derived, strict=True):
            for edit in rule.split():
                if (affix := edit.partition("→")[0]).startswith("-") != affix.endswith("-"):
                    members[affix, INFLECTION].append(word)
            if own:
                members[own, DERIVATION].append(word)
    return members
