"""`affixes`: the prefixes and suffixes of the learned morphology, as inflection or derivation."""

from collections import defaultdict

import numpy as np

from morphindex.morphology.derivation import SHORTEST_SHARED
from morphindex.morphology.distortion import kept_meaning, lost_meaning
from morphindex.morphology.learned import Morphology
from morphindex.results import Affix, Table
from morphindex.runtime.arrays import numbered
from morphindex.settings import Default
from morphindex.stemmers.base import rules_of, suffix_rule
from morphindex.store.corpus import Corpus
from morphindex.text.normalisation import bare, shared_start

INFLECTION, DERIVATION = "inflection", "derivation"
# Fewer lemmas than this make an irregular form, or a mistake.
_FEWEST_LEMMAS = 3
_LEMMA_ENDING = 3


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
    stemming, frequency = corpus.stemming, corpus.forms.frequency
    stored = corpus.store.arrays("morphology.all_lemmas", id=morphology.id)
    derived, families = (dict(zip(stored["lemma"], stored[name], strict=True)) for name in ("affix", "family"))
    members: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for word, (rule, lemma) in enumerate(
        zip(inflections(stemming.words, stemming.stems, corpus.lang), stemming.stems, strict=True)
    ):
        for edit in rule.split():
            if (affix := edit.partition("→")[0]).startswith("-") != affix.endswith("-"):
                members[affix, INFLECTION].append(word)
        if derived.get(lemma):
            members[derived[lemma], DERIVATION].append(word)
    lemmas, used = stemming.conflation().classes, corpus.ranking_settings(Default.scale)
    classes = {INFLECTION: lemmas, DERIVATION: numbered([families.get(lemma, "") for lemma in stemming.stems], {})}
    kept = {kind: kept_meaning(corpus, own, used) for kind, own in classes.items()}
    rows = []
    for (affix, kind), found in members.items():
        words = np.array(found)
        if len(set(lemmas[words].tolist())) >= _FEWEST_LEMMAS:
            hapaxes = int((frequency[words] == 1).sum())
            # A prefix of derivation joins no family, so there is no merge to judge.
            distortion = (
                None if kind == DERIVATION and affix.endswith("-") else lost_meaning(words, frequency, kept[kind])
            )
            rows.append(Affix(affix, kind, len(words), hapaxes, hapaxes / int(frequency[words].sum()), distortion))
    return Table.of(Affix, sorted(rows, key=lambda row: (-row.words, row.affix, row.kind)))
