"""The rules that are learned along with a morphology, as they are stored, and the evidence as it is shown."""

import json
from typing import NamedTuple

from morphindex.morphology.analogy import AffixRule, LemmaModel
from morphindex.morphology.cuts import Joint
from morphindex.morphology.derivation import DerivationRule, Kin
from morphindex.morphology.overruling import Parts, Relabelling


class MorphologyRules(NamedTuple):
    lemmas: LemmaModel
    joints: list[Joint]
    derivations: list[DerivationRule]
    relabelling: Relabelling
    resplit: list[tuple[str, Parts, Parts]]

    def dumped(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @classmethod
    def loaded(cls, text: str) -> MorphologyRules:
        (rules, *labels), joints, derivations, relabelling, resplit = json.loads(text)
        return cls(
            LemmaModel(list(map(AffixRule._make, rules)), *labels),
            list(map(Joint._make, joints)),
            list(map(DerivationRule._make, derivations)),
            Relabelling(*relabelling),
            resplit,
        )


def lemma_evidence(kin: Kin, division: str) -> str:
    """For a lemma's family and its parts, where there is something to tell."""
    family = f"; family: like {kin.partner}, {kin.confidence:.0%} sure" if kin.partner else ""
    return f"{family}; parts: {division}" if division else family
