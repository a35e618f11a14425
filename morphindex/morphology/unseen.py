"""The morphology of words that were not learned from: those that the corpus lacks, and those outside a sample."""

from typing import NamedTuple

import numpy as np

from morphindex.files.overrides import Overrides
from morphindex.morphology.analogy import Analogy, Known, Lemma
from morphindex.morphology.derivation import Frequent, Kin, kin_by_rule, least_shared
from morphindex.morphology.headed import Divide, unseen_lemmas
from morphindex.morphology.overruling import Parts, Resplitting
from morphindex.morphology.stored_rules import MorphologyRules


class Unseen(NamedTuple):
    """A word's answer does not depend on the others that are asked with it."""

    rules: MorphologyRules
    overrides: Overrides
    lang: str
    known: Known
    divide: Divide
    frequent: Frequent

    def lemmas(self, words: list[str], analogy: Analogy) -> list[Lemma]:
        inferred = unseen_lemmas(words, analogy, self.known, self.divide, self.overrides.whole)
        return [
            Lemma(*self.rules.relabelling.applied(word, own.lemma, own.via), own.listed)
            for word, own in zip(words, inferred, strict=True)
        ]

    def facts(self, lemmas: list[str]) -> tuple[list[Kin], list[tuple[Parts, str]]]:
        """Each lemma's kin; and its parts, with the evidence for them."""
        apart = {lemma for pair in self.rules.relabelling.apart(self.overrides) for lemma in pair}
        resplitting, divisions = Resplitting(self.rules.resplit), self.divide(lemmas)
        parts = [resplitting.applied(divisions[lemma]) for lemma in lemmas]
        least, names = least_shared(lemmas, [own for own, _ in parts]), np.zeros(len(lemmas))
        ruled = kin_by_rule(lemmas, least, names, self.rules.derivations, self.frequent, self.lang)
        return [Kin(lemma) if lemma in apart else own for lemma, own in zip(lemmas, ruled, strict=True)], parts
